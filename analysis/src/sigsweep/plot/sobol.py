"""Sobol points. Dimensions are numbered from 0, as in the file."""

from typing import Any

import numpy as np
import xarray as xr
from matplotlib.axes import Axes
from numpy.typing import NDArray

from ..job import swept
from ..points import first_along, one_point
from .common import axes, curves, legend, note_left_out, point_with, require, some


def projection(results: xr.Dataset, x: int = 0, y: int = 1, *, count: int = 1024, ax: Axes | None = None) -> Axes:
    """The first `count` points in two dimensions; or against their index, if there is only one."""
    samples = first_along(point_with(results, "samples", "store")["samples"], "replicate").isel(index=slice(count))
    first = some(samples.isel(dimension=x, missing_dims="ignore").values)
    size = 6 if len(first) > 200 else 16
    if samples.sizes.get("dimension", 1) == 1:
        ax = axes(ax, "Index", "Value")
        ax.scatter(np.arange(len(first)), first, size, linewidths=0)
        return ax
    second = samples.isel(dimension=y).values
    ax = axes(ax, f"Dimension {x}", f"Dimension {y}", f"{np.isfinite(some(1.0 * first + second)).sum():,} points")
    ax.scatter(first, second, size, linewidths=0)
    ax.set_box_aspect(1)
    return ax


def _errors(curve: xr.Dataset, dimension: int) -> tuple[NDArray[Any], NDArray[Any]]:
    """Counts of points, and the standard deviation of their mean."""
    if "count" in curve.coords and curve["count"].size > 1:
        means = curve["sample_mean"].isel(dimension=dimension, missing_dims="ignore")
        return curve["count"].values, means.std("replicate", ddof=1).values
    samples = point_with(one_point(curve), "samples", "store")["samples"]
    values = samples.isel(dimension=dimension, replicate=slice(64), index=slice(2**16), missing_dims="ignore").values
    counts = 2 ** np.arange(values.shape[-1].bit_length())
    if len(values) < 2:
        return counts, np.full(len(counts), np.nan)
    return counts, np.std(np.cumsum(values, axis=-1, dtype=float)[:, counts - 1] / counts, axis=0, ddof=1)


def convergence(results: xr.Dataset, dimension: int = 0, *, ax: Axes | None = None) -> Axes:
    """The spread of a mean over the replicates: along a sweep of `count`, or else over the first stored points."""
    require(results.sizes.get("replicate", 1) > 1, "several replicates")
    groups = list(curves(results, "count" if "count" in swept(results) else None))
    spreads = [(label, *_errors(curve, dimension)) for label, curve in groups]
    lines = [(label, counts[errors > 0], errors[errors > 0]) for label, counts, errors in spreads if any(errors > 0)]
    require(lines, "finished replicates whose means differ")
    ax = axes(ax, "Points, N", "Standard deviation of the mean")
    for label, counts, errors in lines:
        ax.loglog(counts, errors, "o-", markersize=4, label=label or "measured")
    _, counts, errors = lines[0]
    for power, style, name in ((0.5, ":", "1 / \N{SQUARE ROOT}N, as for random points"), (1, "--", "1 / N")):
        ax.loglog(counts, errors[0] * (counts[0] / counts) ** power, style, color="0.4", linewidth=1, label=name)
    note_left_out(ax, results, sum(curve["finished"].size for _, curve in groups))
    legend(ax)
    return ax
