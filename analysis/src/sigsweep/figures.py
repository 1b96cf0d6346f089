"""The standard figures of each workload, which the `report` and `plot` commands draw."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from . import plot, reduced
from .errors import ResultError
from .job import settings, sweep_dims, swept, varying
from .plot.beam_image import image_axes
from .plot.common import MAX_CURVES, add_note, plain
from .plot.curves import pool_for_plot
from .plot.link import has_retransmissions
from .points import describe, one_point

MAX_PANELS = 6  # The greatest number of panels in one figure.


@dataclass(frozen=True)
class Drawing:
    """A figure that has been drawn, with its caption and the name that `--name` takes."""

    name: str
    caption: str
    figure: Figure


def _point_scores(results: xr.Dataset) -> xr.DataArray:
    """Score each point by how informative a plot of it would be.

    The score is the number of satellites detected for `acquire`, and the closeness of `pd` to 0.5 for `detect`. For
    other workloads it grows with the size of the point's arrays. Unfinished points score lowest.
    """
    if "satellites" in results:
        return results["satellites"].fillna(-1)
    if "pd" in results:
        return -abs(results["pd"] - 0.5).fillna(1)
    scores = results["finished"].astype(float)
    for name in {f"{dim}_count" for dim in results.dims} & set(results.coords):
        scores = scores * results[name]
    return scores


def _representative_point(results: xr.Dataset) -> xr.Dataset:
    """Return the first point that has the highest score."""
    scores = _point_scores(results)
    index = np.unravel_index(scores.values.argmax(), scores.shape)
    return one_point(results.isel(dict(zip(sweep_dims(results), index, strict=True))))


@dataclass(frozen=True)
class Recipe:
    """The instructions for one standard figure. `draw(results, figure)` draws it on an empty Matplotlib Figure."""

    name: str
    caption: str
    draw: Callable[[xr.Dataset, Figure], object]
    whole_sweep: bool = False  # If false, the figure shows one representative point.

    def make(self, results: xr.Dataset) -> Drawing:
        """Draw the figure, and add to its caption the swept parameters that are fixed in it."""
        shown = results if self.whole_sweep else _representative_point(reduced.workload_part(results))
        figure = Figure(figsize=(6.4, 4.4), layout="constrained")
        self.draw(shown, figure)
        point_label = describe(shown, [name for name in swept(shown) if shown[name].ndim == 0], results)
        return Drawing(self.name, self.caption + (f" The plot is for {point_label}." if point_label else ""), figure)


def _single(function: Callable[..., object], caption: str, whole_sweep: bool = False) -> Recipe:
    """Return the recipe for a figure with a single panel, which the plot `function` draws."""
    return Recipe(function.__name__, caption, lambda shown, figure: function(shown, ax=figure.subplots()), whole_sweep)


def _panel_axis(results: xr.Dataset, x: str) -> str | None:
    """Choose the sweep dimension along which to split the curves against `x` into panels, or None for one panel.

    A grid is split along its shortest other dimension, if it has more than MAX_CURVES curves and the split makes no
    more than MAX_PANELS panels.
    """
    sizes = {dim: results.sizes[dim] for dim in sweep_dims(results) if dim != x and results.sizes[dim] > 1}
    if x not in varying(results) or len(sizes) < 2 or math.prod(sizes.values()) <= MAX_CURVES:
        return None
    return min(sizes, key=sizes.__getitem__) if min(sizes.values()) <= MAX_PANELS else None


def _panels(function: Callable[..., Axes], x: str, caption: str) -> Recipe:
    """Return the recipe for curves against the parameter `x`, which are split into panels if there are many."""

    def draw(results: xr.Dataset, figure: Figure) -> None:
        results, _ = pool_for_plot(results, None, x)
        dim = _panel_axis(results, x)
        parts = [results.isel({dim: i}) for i in range(results.sizes[dim])] if dim else []
        parts = [part for part in parts if part["finished"].any()]
        if not dim or not parts:
            function(results, ax=figure.subplots())
            return
        columns = 2 if len(parts) in (1, 2, 4) else 3
        rows = -(-len(parts) // columns)
        figure.set_size_inches(13, 5 * rows)
        for i, part in enumerate(parts):
            ax = function(part, ax=figure.add_subplot(rows, columns, i + 1))
            ax.set_title(
                "\n".join(filter(None, [plain(describe(part, [dim], results)), ax.get_title()])), fontsize="medium"
            )

    return Recipe(function.__name__, caption, draw, whole_sweep=True)


def _draw_jones_maps(point: xr.Dataset, figure: Figure) -> None:
    """Draw a sky map of each element of the Jones matrix, in the layout of the matrix."""
    for feed, row in enumerate(figure.subplots(2, 2, sharex=True, sharey=True)):
        for basis, ax in enumerate(row):
            plot.jones_map(point, feed, basis, ax=ax).label_outer()


def _summary_recipe(results: xr.Dataset, name: str, pooled: bool = False) -> Recipe:
    """Return the recipe that plots the summary `name` over the sweep, with its seeds and offsets pooled if `pooled`."""

    def draw(shown: xr.Dataset, figure: Figure) -> None:
        shown, note = pool_for_plot(shown, None) if pooled else (shown, "")
        add_note(plot.summary(shown, name, ax=figure.subplots()), note)

    return Recipe("summary", f"The summary {name} over the sweep: {results[name].attrs['long_name']}.", draw, True)


def _mean_recipe(name: str) -> Recipe:
    """Return the recipe that plots one result of a `reduce` function."""
    caption = f"The mean of the function's {name} over all items, with bars of one standard error."
    return Recipe(name, caption, lambda shown, figure: plot.mean(shown, name, ax=figure.subplots()), whole_sweep=True)


# The standard figures of each workload, in the report's order.
RECIPES = {
    "acquire": [
        _single(plot.sky, "The C/N0 of the detected satellites of all signals, by system.", whole_sweep=True),
        _single(
            plot.satellites,
            "The C/N0 estimated from each PRN's highest CAF peak. If a PRN was not detected, its peak is not a "
            "satellite.",
        ),
        _single(
            plot.doppler_track,
            "The Doppler of each detected satellite against time in the recording.",
            whole_sweep=True,
        ),
        _single(plot.doppler_cut, "The strongest PRN's cross-ambiguity function (CAF) against Doppler."),
        _single(plot.delay_cut, "The strongest PRN's CAF against delay, in the Doppler bin of its peak."),
        _single(plot.caf, "The strongest PRN's CAF around its peak, over delay and Doppler."),
    ],
    "beam": [
        Recipe(
            "image_map",
            "The Stokes I power on the image, with contours at a tenth and at half of its highest value.",
            lambda point, figure: plot.image_map(point, ax=image_axes(point, figure)),
        ),
        _single(plot.source_power, "The beam's Stokes I power toward each source against time.", whole_sweep=True),
        _single(plot.source_tracks, "The path of each source across the sky, which starts at the ring.", True),
        _single(plot.antenna_temperature, "Each feed's antenna temperature, averaged over the unflagged tiles.", True),
        _single(plot.power_map, "The mean power of the two feeds over the sky, with the zenith at the centre."),
        Recipe("jones_map", "The magnitude of each element of the Jones matrix over the sky.", _draw_jones_maps),
        _single(plot.beam_cut, "Each feed's power along the vertical circle through the zenith and the beam's peak."),
        _single(plot.tile_peaks, "Each tile's peak power among the job's directions."),
    ],
    "channel": [
        _panels(
            plot.error_rates,
            "snr_db",
            "The measured bit error rate (BER) with its 95% confidence interval. Lines show the theoretical BER, "
            "where a formula applies.",
        ),
        _single(plot.constellation, "The constellation of the received symbols in the first realization."),
        _single(plot.spectrum, "The received power spectral density, averaged over the first realizations."),
        _single(plot.delay_profile, "The power delay profile: the mean power of each path, from the stored gains."),
    ],
    "detect": [
        _single(
            plot.sensitivity,
            "The C/N0 at which the probability of detection reaches 90%, with its 95% confidence interval.",
            whole_sweep=True,
        ),
        _panels(
            plot.detection_curves,
            "cn0_dbhz",
            "The probability of detection with its 95% confidence interval. The theory is for one CAF cell without "
            "impairments.",
        ),
        _single(
            plot.misses_by_elevation,
            "The fraction of trials that miss the satellite against its elevation, with 95% confidence intervals.",
        ),
    ],
    "fgn": [
        _single(plot.paths, "The first sample paths against time."),
        _single(
            plot.autocovariance, "The measured and theoretical autocovariance of the increments.", whole_sweep=True
        ),
        _single(
            plot.mean_square_displacement,
            "The measured mean square displacement of the motion. In theory it is the time lag to the power 2H.",
            whole_sweep=True,
        ),
    ],
    "link": [
        _panels(plot.bler_curves, "snr_db", "The block error rate (BLER) with its 95% confidence interval."),
        _panels(
            plot.throughput_curves,
            "snr_db",
            "The right transport blocks divided by the transmissions, with a 95% confidence interval.",
        ),
        _single(plot.equalised_symbols, "The constellation of the first received data symbols."),
        _single(plot.slot_response, "The channel's true response over the first slot."),
    ],
    "sobol": [
        _single(plot.projection, "The first points in their first dimensions."),
        _single(
            plot.convergence, "The error of the first dimension's mean, from its spread over the replicates.", True
        ),
        _single(plot.estimate, "The first dimension's mean over all replicates, with one standard error.", True),
    ],
}


# The summaries that the report prefers to plot over a sweep.
HEADLINES = ("satellites", "top_power", "evm", "output_power", "pd", "bler", "hurst_estimate", "overall_mean")


def _workload_recipes(results: xr.Dataset) -> list[Recipe]:
    """Return the recipes of the result's workload. For `link`, the one that tells most about this job comes first."""
    listed = RECIPES.get(results.attrs["workload"], [])
    if results.attrs["workload"] != "link":
        return listed
    bler, throughput, *slots = listed
    rates = [throughput, bler] if has_retransmissions(results) else [bler, throughput]
    return rates + slots if varying(results) else slots + rates


def _curves_show(results: xr.Dataset, name: str) -> bool:
    """Return whether the workload's own curves already show the summary `name`, with its confidence intervals."""
    if name == "pd":
        return not {"point", "seed"} & set(pool_for_plot(results, None)[0].dims)
    return name == "bler" and settings(results.attrs)["sweep_mode"] != "sobol"


def recipes(results: xr.Dataset) -> list[Recipe]:
    """Return the recipes for a result: those of its `reduce` function, of its workload and, for a sweep, of a summary.

    That summary is the first of HEADLINES that the result has, or else its first output with one value per point.
    """
    means, results = [_mean_recipe(name) for name in reduced.names(results)], reduced.workload_part(results)
    names = [name for name in (*HEADLINES, *map(str, results.data_vars)) if name in results.data_vars]
    summaries = [name for name in names if sweep_dims(results) and results[name].ndim == len(sweep_dims(results))]
    headline = [
        _summary_recipe(results, name, pooled=True) for name in summaries[:1] if not _curves_show(results, name)
    ]
    return means + _workload_recipes(results) + headline


def drawings(results: xr.Dataset) -> Iterator[Drawing]:
    """Yield the standard figures of a result, and skip those whose data it lacks."""
    for recipe in recipes(results):
        try:
            yield recipe.make(results)
        except plot.NothingToPlotError:
            continue


def drawing(results: xr.Dataset, name: str | None) -> Drawing:
    """Draw the standard figure or the summary called `name`. If `name` is None, draw the report's first figure.

    Raises ResultError if there is no such figure, or if the result lacks the data for it.
    """
    named: dict[str, Recipe] = {}
    for recipe in recipes(results):
        named.setdefault(recipe.name, recipe)
    if name is None:
        for first in drawings(results):
            return first
        raise ResultError("this result has nothing to plot; check that the job has finished and stores its arrays")
    if name in named:
        return named[name].make(results)
    if name in results.data_vars:
        return _summary_recipe(results, name).make(results)
    raise ResultError(f"there is no plot named {name!r}; choose one of {', '.join(named)}, or the name of a summary")
