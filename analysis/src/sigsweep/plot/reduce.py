"""The plot of a `reduce` function's means, which works for every workload."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

import numpy as np
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator
from numpy.typing import NDArray

from .. import reduced
from ..errors import ResultError
from ..job import sweep_dims, varying
from ..points import check_not_empty
from .common import MAX_CURVES, add_note, axes, label_of, legend, require, some
from .curves import check_varying, curves, note_left_out, pool_for_plot
from .parameter_axis import is_quantity, parameter_axis

_MAX_BARS = 1000  # A plot against the index of a further axis shows no more values than this.

Line = tuple[str, NDArray[Any], NDArray[Any], NDArray[Any]]  # A label, the values of x, the means and their errors.


def _lines(results: xr.Dataset, name: str, x: str) -> Iterator[Line]:
    """Yield a line against `x` for each combination of the other parameters, and each index along the further axes."""
    for label, curve in curves(results, x):
        further = [dim for dim in curve[name].dims if dim not in sweep_dims(curve)]
        for index in np.ndindex(*(curve.sizes[dim] for dim in further)):
            line = curve[[name, f"{name}_stderr"]].isel(dict(zip(further, index, strict=True)))
            means, errors = (array.values.ravel() for array in line.data_vars.values())
            element = f"{name}{list(index)}" if index else ""
            yield ", ".join(filter(None, [element, label])), curve[x].values.ravel(), means, errors


def _draw_against_parameter(results: xr.Dataset, name: str, x: str, ax: Axes | None) -> Axes:
    lines = list(islice(_lines(results, name, x), MAX_CURVES + 1))
    some(np.concatenate([means for _, _, means, _ in lines]))
    ax = axes(ax, label_of(results[x]), name)
    positions_of, style = parameter_axis(ax, "x", results[x]), "o-" if is_quantity(results[x]) else "o"
    for label, values, means, errors in lines[:MAX_CURVES]:
        ax.errorbar(positions_of(values), means, errors, fmt=style, markersize=3, capsize=4, label=label or None)
    if len(lines) > MAX_CURVES:
        add_note(ax, f"The first {MAX_CURVES} curves")
    else:
        note_left_out(ax, results, curves(results, x))
    legend(ax)
    return ax


def _draw_against_index(results: xr.Dataset, name: str, ax: Axes | None) -> Axes:
    _, point = next(curves(results, None))
    means, errors = (point[each].values.ravel()[:_MAX_BARS] for each in (name, f"{name}_stderr"))
    some(means)
    ax = axes(ax, f"Index along {', '.join(map(str, point[name].dims))}" if point[name].ndim else "", name)
    ax.errorbar(np.arange(len(means)), means, errors, fmt="o", markersize=3, capsize=4)
    ax.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    if not point[name].ndim:
        ax.set_xticks([])
    if point[name].size > _MAX_BARS:
        add_note(ax, f"The first {_MAX_BARS:,} of {point[name].size:,} values")
    return ax


def mean(results: xr.Dataset, name: str | None = None, x: str | None = None, *, ax: Axes | None = None) -> Axes:
    """Plot a mean of the job's `reduce` function against a swept parameter, with bars of one standard error.

    Each combination of the other parameters gets a curve, and so does each index along the result's further axes, up
    to ten curves. Seeds and offsets are pooled. If no parameter varies, the x axis is the index along the further axes.

    Parameters
    ----------
    results
        The result of a job with a `reduce` group.
    name
        One of the names that the function returns. The default is the first.
    x
        The name of the swept parameter on the x axis. The default is the one with the most values.
    ax
        The Axes to draw on. The default is the current Axes.

    Returns
    -------
    matplotlib.axes.Axes
        The Axes that was drawn on.
    """
    names = reduced.names(results)
    require(names, "the result of a job with a reduce group")
    if name is not None and name not in names:
        raise ResultError(f"the function has no result {name!r}; choose one of {', '.join(names)}")
    check_not_empty(results)
    check_varying({x}, varying(results))
    results, note = pool_for_plot(results, x)
    x = x or max(varying(results), key=lambda each: (each != "seed", results[each].size), default=None)
    name = name or names[0]
    ax = _draw_against_parameter(results, name, x, ax) if x else _draw_against_index(results, name, ax)
    add_note(ax, note)
    return ax
