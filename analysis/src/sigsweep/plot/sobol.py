"""Plots of the `sobol` workload. Dimensions are numbered from 0, as in the result file."""

from typing import Any

import numpy as np
import xarray as xr
from matplotlib.axes import Axes
from numpy.typing import NDArray

from ..errors import ResultError
from ..job import settings, swept, varying
from ..points import first_along, one_point
from .common import axes, check_counts, check_index, label_of, legend, plot_of, point_with, require, require_axes, some
from .curves import abscissa, curves, note_left_out
from .parameter_axis import parameter_axis

# `convergence` reads no more of the stored samples than this.
MAX_REPLICATES, MAX_POINTS = 64, 2**16

# `estimate` writes the standard errors beside the bars if there are no more bars than this.
MAX_LABELLED_BARS = 6


def _check_dimension(results: xr.Dataset, name: str, index: int) -> None:
    """Raise ResultError unless the argument `name` is an index into the dimensions that are selected.

    If a selection has left a single dimension without its axis, the number of that dimension is accepted too.
    """
    numbers = results["dimension_number"]
    if numbers.ndim:
        check_index(name, index, numbers.size)
    elif index not in (0, numbers.item()):
        raise ResultError(f"{name} = {index!r} is out of range; only dimension {numbers.item()} is selected")


@plot_of("sobol")
def projection(results: xr.Dataset, x: int = 0, y: int = 1, *, count: int = 1024, ax: Axes | None = None) -> Axes:
    """Plot the first `count` Sobol points in dimensions `x` and `y`, or against their index if they have only one."""
    point = point_with(results, "samples", "store")
    require_axes(point, "index")
    check_counts(count=count)
    _check_dimension(point, "x", x)
    if y != 1:  # The default is not used if there is only one dimension.
        _check_dimension(point, "y", y)
    samples = first_along(point["samples"], "replicate").isel(index=slice(count))
    first = some(samples.isel(dimension=x, missing_dims="ignore").values)
    size = 6 if len(first) > 200 else 16
    if samples.sizes.get("dimension", 1) == 1:
        ax = axes(ax, "Index", "Value")
        ax.scatter(np.arange(len(first)), first, size, linewidths=0)
        return ax
    second = samples.isel(dimension=y).values
    xlabel, ylabel = (f"Dimension {number}" for number in samples["dimension_number"].values[[x, y]])
    ax = axes(ax, xlabel, ylabel, f"{np.isfinite(some(1.0 * first + second)).sum():,} points")
    ax.scatter(first, second, size, linewidths=0)
    ax.set_box_aspect(1)
    return ax


def _spreads(curve: xr.Dataset, dimension: int) -> tuple[NDArray[Any], NDArray[Any]]:
    """Return numbers of Sobol points, and for each the standard deviation of the replicates' means."""
    if "count" in curve.coords and curve["count"].size > 1:
        means = curve["sample_mean"].isel(dimension=dimension, missing_dims="ignore")
        return curve["count"].values, means.std("replicate", ddof=1).values
    samples = point_with(one_point(curve), "samples", "store")["samples"]
    require_axes(curve, "index")
    if "dimension" in samples.dims and not -samples.sizes["dimension"] <= dimension < samples.sizes["dimension"]:
        return np.ones(1), np.full(1, np.nan)  # Only other points of the sweep have this dimension.
    first = {"replicate": slice(MAX_REPLICATES), "index": slice(MAX_POINTS)}
    values = samples.isel({"dimension": dimension, **first}, missing_dims="ignore").values
    counts = 2 ** np.arange(values.shape[-1].bit_length())
    if len(values) < 2:
        return counts, np.full(len(counts), np.nan)
    return counts, np.std(np.cumsum(values, axis=-1, dtype=float)[:, counts - 1] / counts, axis=0, ddof=1)


@plot_of("sobol")
def convergence(results: xr.Dataset, dimension: int = 0, *, ax: Axes | None = None) -> Axes:
    """Plot the standard deviation of the replicates' means against the number of Sobol points.

    This is the error of a single replicate. The numbers of points come from a sweep of `count`. Without such a sweep
    they are the powers of two, and the means are those of the first stored points.
    """
    require(results.sizes.get("replicate", 1) > 1, "several replicates")
    _check_dimension(results, "dimension", dimension)
    groups = list(curves(results, "count" if "count" in swept(results) else None))
    spreads = [(label, *_spreads(curve, dimension)) for label, curve in groups]
    lines = [(label, counts[errors > 0], errors[errors > 0]) for label, counts, errors in spreads if any(errors > 0)]
    require(lines, "finished replicates whose means differ")
    ax = axes(ax, "Points, N", "Standard deviation of the mean")
    for label, counts, errors in lines:
        ax.loglog(counts, errors, "o-", markersize=4, label=label or "measured")
    _, counts, errors = lines[0]
    for power, style, name in ((0.5, ":", "1 / \N{SQUARE ROOT}N, as for random points"), (1, "--", "1 / N")):
        ax.loglog(counts, errors[0] * (counts[0] / counts) ** power, style, color="0.4", linewidth=1, label=name)
    note_left_out(ax, results, groups)
    legend(ax)
    return ax


def _estimates(curve: xr.Dataset, x: str, dimension: int) -> tuple[NDArray[Any], NDArray[Any], NDArray[Any]]:
    """Return the values of `x`, the means over the replicates and their standard errors.

    A point of the sweep is left out if it has no two replicates that differ, because its error is then unknown.
    """
    values = np.atleast_1d(curve[x].values if x in swept(curve) else settings(curve.attrs)[x])
    means = curve["sample_mean"].isel(dimension=dimension, missing_dims="ignore").values.reshape(len(values), -1)
    # NaN pads the replicates and dimensions that only other points of the sweep have.
    known = np.fmax.reduce(means, axis=1) > np.fmin.reduce(means, axis=1)
    means = means[known]
    replicates = np.isfinite(means).sum(axis=1)
    return values[known], np.nanmean(means, axis=1), np.nanstd(means, axis=1, ddof=1) / np.sqrt(replicates)


@plot_of("sobol")
def estimate(results: xr.Dataset, dimension: int = 0, *, x: str | None = None, ax: Axes | None = None) -> Axes:
    """Plot the mean of `sample_mean` over the replicates, against `count` or another swept parameter `x`.

    Each bar reaches one standard error to either side. For R replicates, that is the sample standard deviation of
    their means divided by sqrt(R).
    """
    require(results.sizes.get("replicate", 1) > 1, "several replicates")
    _check_dimension(results, "dimension", dimension)
    x = abscissa(results, x, "count")
    groups = list(curves(results, x if x in varying(results) else None))
    estimates = [(label, *_estimates(curve, x, dimension)) for label, curve in groups]
    lines = [(label, values, means, errors) for label, values, means, errors in estimates if len(values)]
    require(lines, "finished replicates whose means differ")
    ax = axes(ax, "Points, N" if x == "count" else label_of(results[x]), "Estimate of the mean")
    shown = xr.DataArray(np.concatenate([values for _, values, _, _ in lines]), name=x)
    positions_of = parameter_axis(ax, "x", shown)
    for label, values, means, errors in lines:
        name = label or "mean of the replicates \N{PLUS-MINUS SIGN} one standard error"
        ax.errorbar(positions_of(values), means, errors, fmt="o", markersize=3, capsize=5, label=name)
        if len(lines) == 1 and len(values) <= MAX_LABELLED_BARS:
            _label_bars(ax, positions_of(values), means, errors)
    ax.margins(0.15)
    ax.ticklabel_format(axis="y", useOffset=False)
    note_left_out(ax, results, groups)
    legend(ax)
    return ax


def _label_bars(ax: Axes, positions: NDArray[Any], means: NDArray[Any], errors: NDArray[Any]) -> None:
    """Write each error above its bar. The errors fall so quickly that the last bars are smaller than their markers."""
    for position, mean, error in zip(positions, means, errors, strict=True):
        text = f"\N{PLUS-MINUS SIGN}{error:.1e}"
        ax.annotate(text, (position, mean + error), (0, 5), textcoords="offset points", ha="center", fontsize="small")
