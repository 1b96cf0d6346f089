"""The plot of a summary against swept parameters, which works for every workload."""

from typing import Any

import xarray as xr
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.ticker import ScalarFormatter
from numpy.typing import NDArray

from ..errors import ResultError
from ..job import settings, sweep_dims, varying
from ..points import check_not_empty, distinct
from .common import MAX_CURVES, axes, colorbar, label_of, legend, plain, require
from .curves import check_varying
from .parameter_axis import is_quantity, parameter_axis


def _choose_parameters(results: xr.Dataset, x: str | None, y: str | None) -> tuple[str, str | None, list[str]]:
    """Fill in the defaults of `x` and `y` as `summary` describes. Return both, and the other parameters that vary."""
    names = varying(results)
    check_varying({x, y}, names)
    if x is not None and x == y:
        raise ResultError(f"x and y are both {x}; choose two different parameters")
    require(names, "a sweep in which at least one parameter varies")
    if x is None:
        ranked = sorted((name for name in names if name not in ("seed", y)), key=lambda name: -results[name].size)
        is_zip = settings(results.attrs)["sweep_mode"] == "zip"
        x, y = (ranked or names)[0], y or (None if is_zip else next(iter(ranked[1:]), None))
    return x, y, [name for name in names if name not in (x, y)]


def summary(
    results: xr.Dataset, name: str, x: str | None = None, y: str | None = None, *, ax: Axes | None = None
) -> Axes:
    """Plot a summary, which is an output with one value for each point, against one or two swept parameters.

    For a grid sweep, each value of `y` gets a line. If `y` has more than ten values, it goes on the y axis instead and
    the summary is shown as colour. The summary is averaged over the grid's remaining parameters. Unfinished seeds are
    left out of that mean, but the plot has a gap where a value of another parameter has no finished seed.

    For any other sweep, each point is a dot and nothing is averaged. If there is a `y`, the summary is the dot's
    colour.

    Parameters
    ----------
    results
        The result of a sweep, of any workload.
    name
        The name of the summary, such as "evm". If it has an axis such as `prn`, select along that axis first.
    x
        The name of the swept parameter on the x axis. The default is the one with the most values; it is `seed` only if
        there is no other.
    y
        The name of a second swept parameter. If neither `x` nor `y` is given, and the sweep is not a zip sweep, it is
        the parameter other than `seed` with the second most values.
    ax
        The Axes to draw on. The default is the current Axes.

    Returns
    -------
    matplotlib.axes.Axes
        The Axes that was drawn on.
    """
    if name not in results.variables:
        known = [str(each) for each, array in results.data_vars.items() if array.ndim <= results["finished"].ndim + 1]
        raise ResultError(f"this result has no summary {name!r}; choose one of {', '.join(known)}")
    check_not_empty(results)
    array = results[name]
    if extra := [str(dim) for dim in array.dims if dim not in sweep_dims(results) and array.sizes[dim] > 1]:
        raise ResultError(f"select along {', '.join(extra)} first: {name} has more than one value at each point")
    x, y, others = _choose_parameters(results, x, y)
    is_grid = "point" not in array.dims
    values = array.astype(float).squeeze(drop=True)
    values = _mean_over(values, others) if is_grid else values
    require(values.notnull().any(), "more finished points with a value of this summary")
    title = f"{'Mean over' if is_grid else 'Also varying:'} {', '.join(others)}" if others else None
    as_colours = y is not None and (results[y].size > MAX_CURVES or not is_grid)
    ax = axes(ax, label_of(results[x]), label_of(results[y] if as_colours else array), title)
    if isinstance(formatter := ax.yaxis.get_major_formatter(), ScalarFormatter):
        formatter.set_useOffset(False)
    if as_colours:
        colorbar(ax, _draw_colours(ax, values, x, str(y)), label_of(array))
    elif is_grid:
        _draw_lines(ax, _sorted(values, x), x, y)
    else:
        ax.scatter(_axis_positions(ax, "x", values[x]), values, 16, rasterized=True)
    return ax


def _mean_over(values: xr.DataArray, names: list[str]) -> xr.DataArray:
    """Average over the parameters `names`, and skip NaN only along `seed`.

    A missing seed only makes the mean noisier, but a missing value of another parameter would bias it.
    """
    if "seed" in names:
        values = values.mean("seed")
    return values.mean([name for name in names if name != "seed"], skipna=False)


def _sorted(values: xr.DataArray, *names: str) -> xr.DataArray:
    """Sort along those of the parameters `names` that are numeric. Categorical ones keep the order of the sweep."""
    quantities = [name for name in names if is_quantity(values[name])]
    return values.sortby(quantities) if quantities else values


def _axis_positions(ax: Axes, which: str, parameter: xr.DataArray) -> NDArray[Any]:
    """Lay out the axis `which` ("x" or "y") for a parameter, and return the position of each of its values."""
    return parameter_axis(ax, which, parameter)(parameter.values)


def _draw_colours(ax: Axes, values: xr.DataArray, x: str, y: str) -> ScalarMappable:
    """Show the values as colour over `x` and `y`: a mesh for a grid, and otherwise dots. Return the artist."""
    if "point" in values.dims:
        return ax.scatter(
            _axis_positions(ax, "x", values[x]), _axis_positions(ax, "y", values[y]), 25, values, rasterized=True
        )
    grid = _sorted(values, x, y).transpose(y, x)
    return ax.pcolormesh(
        _axis_positions(ax, "x", grid[x]), _axis_positions(ax, "y", grid[y]), grid, shading="nearest", rasterized=True
    )


def _draw_lines(ax: Axes, values: xr.DataArray, x: str, y: str | None) -> None:
    """Plot the values against `x`, with a line for each value of `y`."""
    style = "o" if not is_quantity(values[x]) else "o-" if values.sizes[x] <= 50 else "-"
    positions = _axis_positions(ax, "x", values[x])
    for line in values.transpose(y, x) if y else [values]:
        label = plain(f"{y} = {distinct(line[y].item(), values[y].values)}") if y else None
        ax.plot(positions, line, style, markersize=4, label=label)
    legend(ax)
