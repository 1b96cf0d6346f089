"""Any summary over any sweep."""

import pandas as pd
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.ticker import ScalarFormatter

from ..job import sweep_dims, swept
from ..points import short
from ..result import ResultError
from .common import MAX_CURVES, axes, colorbar, label_of, legend, places, plain, require


def _choose(results: xr.Dataset, x: str | None, y: str | None) -> tuple[str, str | None, list[str]]:
    """The two parameters, and the others. By default the one with most values is x, and seeds are averaged."""
    varying = [name for name in swept(results) if len(pd.unique(results[name].values.ravel())) > 1]
    for name in {x, y} - {None, *varying}:
        raise ResultError(f"{name} does not vary here; these do: {', '.join(varying)}")
    require(varying, "a sweep")
    if x is None:
        ranked = sorted((name for name in varying if name not in ("seed", y)), key=lambda name: -results[name].size)
        x, y = (ranked or varying)[0], y or next(iter(ranked[1:]), None)
    return x, y, [name for name in varying if name not in (x, y)]


def summary(
    results: xr.Dataset, name: str, x: str | None = None, y: str | None = None, *, ax: Axes | None = None
) -> Axes:
    """A summary against one swept parameter, or two: as a line for each value of `y`, or as colours if they are many.

    Over the other parameters of a grid it is averaged. The points of any other sweep are shown one by one.
    """
    array = results[name]
    if extra := [str(dim) for dim in array.dims if dim not in sweep_dims(results) and array.sizes[dim] > 1]:
        raise ResultError(f"choose along {', '.join(extra)} first: {name} has more than one value at each point")
    x, y, others = _choose(results, x, y)
    frame = array.astype(float).to_dataframe("value").reset_index().dropna(subset="value")
    require(len(frame), "a point that is finished")
    is_grid = "point" not in array.dims
    title = f"Mean over {', '.join(others)}" if others and is_grid else None
    as_colours = y is not None and (frame[y].nunique() > MAX_CURVES or not is_grid)
    ax = axes(ax, label_of(results[x]), label_of(results[y] if as_colours else array), title)
    if isinstance(numbers := ax.yaxis.get_major_formatter(), ScalarFormatter):
        numbers.set_useOffset(False)
    if is_grid:
        _draw_grid(ax, frame, x, y, label_of(array))
    elif y is None:
        ax.scatter(places(ax, "x", frame[x]), frame["value"], 16, rasterized=True)
    else:
        dots = ax.scatter(places(ax, "x", frame[x]), places(ax, "y", frame[y]), 25, frame["value"], rasterized=True)
        colorbar(ax, dots, label_of(array))
    return ax


def _draw_grid(ax: Axes, frame: pd.DataFrame, x: str, y: str | None, label: str) -> None:
    ordered = frame[x].dtype.kind in "if"
    means = frame.groupby([x, y] if y else [x], sort=ordered)["value"].mean()
    table = means.unstack() if y else means.to_frame()
    columns = places(ax, "x", table.index)
    if len(table.columns) > MAX_CURVES:
        rows = places(ax, "y", table.columns)
        colorbar(ax, ax.pcolormesh(columns, rows, table.to_numpy().T, shading="nearest", rasterized=True), label)
        return
    style = "o" if not ordered or x == "seed" else "o-" if len(table) <= 50 else "-"
    for value, column in table.items():
        ax.plot(columns, column.to_numpy(), style, markersize=4, label=plain(f"{y} = {short(value)}") if y else None)
    legend(ax)
