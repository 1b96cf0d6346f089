"""Plots of results. Each takes a Dataset from `sigsweep.open`, draws on `ax` or the current Axes, and returns that.

Most show one point, so choose it with `.sel` first. Of tiles, antennas and the like they show the first that is left.
They read only as much as can be seen.
"""

from .acquire import caf, delay_cut, doppler_cut, doppler_track, satellites
from .beam import beam_cut, jones_map, power_map, tile_peaks
from .channel import constellation, delay_profile, error_rates, spectrum
from .common import NothingToPlotError
from .detect import detection_curves, misses_by_elevation, sensitivity
from .fgn import autocovariance, paths
from .sobol import convergence, projection
from .sweep import summary

__all__ = [
    "NothingToPlotError",
    "autocovariance",
    "beam_cut",
    "caf",
    "constellation",
    "convergence",
    "delay_cut",
    "delay_profile",
    "detection_curves",
    "doppler_cut",
    "doppler_track",
    "error_rates",
    "jones_map",
    "misses_by_elevation",
    "paths",
    "power_map",
    "projection",
    "satellites",
    "sensitivity",
    "spectrum",
    "summary",
    "tile_peaks",
]
