"""The standard plots of sigsweep's results.

Each function takes a Dataset from `sigsweep.open` or `sigsweep.open_many`. It draws on the Matplotlib Axes `ax`, or on
the current Axes if there is none, and returns that Axes. It reads only the data that the plot can show.

Most plots show one point of a sweep, so select the point first with `.sel` or `.isel`. Where a plot shows one tile,
frequency, realization or antenna, it takes the first of those that you have selected.

A plot raises NothingToPlotError if the result lacks its data, and `sigsweep.ResultError` if it needs one point and is
given several, or if an index or a name is out of range.
"""

from .acquire import caf, delay_cut, doppler_cut, doppler_track, satellites, sky
from .beam import beam_cut, jones_map, power_map, tile_peaks
from .beam_image import image_map
from .beam_time import antenna_temperature, source_power, source_tracks
from .channel import constellation, delay_profile, error_rates, spectrum
from .common import NothingToPlotError
from .detect import detection_curves, misses_by_elevation, sensitivity
from .fgn import autocovariance, mean_square_displacement, paths
from .link import bler_curves, equalised_symbols, slot_response, throughput_curves
from .reduce import mean
from .sobol import convergence, estimate, projection
from .sweep import summary

__all__ = [
    "NothingToPlotError",
    "antenna_temperature",
    "autocovariance",
    "beam_cut",
    "bler_curves",
    "caf",
    "constellation",
    "convergence",
    "delay_cut",
    "delay_profile",
    "detection_curves",
    "doppler_cut",
    "doppler_track",
    "equalised_symbols",
    "error_rates",
    "estimate",
    "image_map",
    "jones_map",
    "mean",
    "mean_square_displacement",
    "misses_by_elevation",
    "paths",
    "power_map",
    "projection",
    "satellites",
    "sensitivity",
    "sky",
    "slot_response",
    "source_power",
    "source_tracks",
    "spectrum",
    "summary",
    "throughput_curves",
    "tile_peaks",
]
