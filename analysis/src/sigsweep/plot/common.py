"""Helpers that the plots share: checks of the data, axis layout, legends, and grouping of points into curves."""

import functools
import textwrap
from collections.abc import Callable, Iterator
from itertools import islice
from typing import Any, ParamSpec

import numpy as np
import pandas as pd
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.container import Container
from matplotlib.ticker import MaxNLocator
from matplotlib.transforms import ScaledTranslation
from numpy.typing import ArrayLike, NDArray

from .. import reduced
from ..job import sweep_dims, varying
from ..points import check_not_empty, describe, distinct, one_point
from ..result import ResultError

MAX_CURVES = 10  # Matplotlib's default colour cycle has ten colours.
GREY = "0.3"  # This is the colour of what belongs to no single curve.

Arguments = ParamSpec("Arguments")


class NothingToPlotError(ResultError):
    """The result lacks the data that a plot shows, because the job did not store it or has not computed it yet."""


def require(condition: object, needs: str) -> None:
    """Raise NothingToPlotError unless `condition` is true. `needs` completes the message "this plot needs ..."."""
    if not condition:
        raise NothingToPlotError(f"this plot needs {needs}")


def plot_of(workload: str) -> Callable[[Callable[Arguments, Axes]], Callable[Arguments, Axes]]:
    """Return a decorator that makes a plot refuse the results of other workloads, and empty selections.

    The plot does not get the arrays of a `reduce` function, which it might take for the workload's own.
    """

    def decorate(function: Callable[Arguments, Axes]) -> Callable[Arguments, Axes]:
        @functools.wraps(function)
        def checked(*arguments: Arguments.args, **keywords: Arguments.kwargs) -> Axes:
            results: Any = arguments[0] if arguments else keywords["results"]
            require(results.attrs.get("workload") == workload, f"a result of {workload}")
            check_not_empty(results)
            others = {name: value for name, value in keywords.items() if name != "results"}
            draw: Callable[..., Axes] = function
            return draw(reduced.workload_part(results), *arguments[1:], **others)

        return checked

    return decorate


def check_index(name: str, index: int, length: int) -> None:
    """Raise ResultError unless the argument `name` is an index into an axis. A negative one counts from its end."""
    if not isinstance(index, int | np.integer) or not -length <= index < length:
        raise ResultError(f"{name} = {index!r} is out of range; it must be an integer from 0 to {length - 1}")


def check_counts(**counts: int | None) -> None:
    """Raise ResultError unless each of these arguments is a positive integer or None."""
    for name, count in counts.items():
        if count is not None and (not isinstance(count, int | np.integer) or count < 1):
            raise ResultError(f"{name} = {count!r} is out of range; it must be an integer of at least 1")


def require_axes(results: xr.Dataset, *names: str, **lengths: int) -> None:
    """Require that no selection has removed the axes `names`, or shortened those in `lengths`."""
    for name in names:
        require(name in results.dims, f"the axis {name}; do not select one value of it")
    for name, length in lengths.items():
        require(results.sizes.get(name) == length, f"the whole axis {name}; do not select along it")


def point_with(results: xr.Dataset, name: str, setting: str = "") -> xr.Dataset:
    """Return the single point in `results`, which must have the array `name`.

    `setting` is the job parameter that stores the array. The error message tells the user to set it.
    """
    require(
        name in results, f"the array {name}" + (f"; set {setting} = true in the job to store it" if setting else "")
    )
    return one_point(results)


def some(values: NDArray[Any]) -> NDArray[Any]:
    """Return `values` unchanged if at least one of them is finite, and otherwise raise NothingToPlotError."""
    require(np.isfinite(values).any(), "finite values, but the selection has none; check that the job has finished")
    return values


def axes(ax: Axes | None, xlabel: str, ylabel: str, title: str | None = None) -> Axes:
    """Set the labels and the title of `ax`, or of the current Axes if `ax` is None, and return that Axes."""
    if ax is None:
        from matplotlib import pyplot

        ax = pyplot.gca()
    ax.set_xlabel(plain(xlabel))
    ax.set_ylabel(plain(ylabel))
    if title:
        ax.set_title(plain(title), fontsize="medium")
    return ax


def plain(text: str) -> str:
    """Escape dollar signs, so that Matplotlib does not parse a user's text as mathematics."""
    return text.replace("$", r"\$")


def label_of(array: xr.DataArray) -> str:
    """Return an axis label made of the array's name and its unit, such as "snr_db (dB)"."""
    units = array.attrs.get("units", "1").replace("^2", "\N{SUPERSCRIPT TWO}")
    return str(array.name) + ("" if units == "1" else f" ({units})")


def _numeric_axis(ax: Axes, which: str, values: NDArray[Any]) -> None:
    """Set the scale and the ticks of the axis `which` ("x" or "y") for ascending numbers.

    The scale is logarithmic if the values span decades and most of them are small. If there are few values and their
    labels have room, each value gets a tick.
    """
    axis, positive = getattr(ax, f"{which}axis"), values[values > 0]
    spans_decades = len(positive) > 1 and positive[-1] / 50 >= positive[0] and np.median(values) < values[-1] / 4
    is_log = spans_decades and len(values) > 2 and values[0] >= 0
    if is_log and values[0] == 0:
        getattr(ax, f"set_{which}scale")("symlog", linthresh=positive[0])
    elif is_log:
        getattr(ax, f"set_{which}scale")("log")
    elif values.dtype.kind == "i":
        axis.set_major_locator(MaxNLocator("auto", integer=True, steps=[1, 2, 5, 10]))
    positions = axis.get_transform().transform(values.astype(float))
    labels = [distinct(value, values) for value in values[:10].tolist()]
    min_spacing = (max(map(len, labels)) + 2) / 60  # About 60 characters fit along an axis.
    if len(values) <= 10 and (np.diff(positions) >= min_spacing * np.ptp(positions)).all():
        axis.set_ticks(values, [label.replace("-", "\N{MINUS SIGN}") for label in labels])
        axis.set_ticks([], minor=True)


def _categorical_axis(ax: Axes, which: str, values: list[Any]) -> None:
    """Put the values at the positions 0, 1, 2, ... of the axis `which` ("x" or "y"), and label up to 12 of them."""
    width = max(8, 54 // len(values)) if which == "x" else 24
    peers, stride = np.array(values, object), -(-len(values) // 12)
    names = [plain(textwrap.fill(distinct(value, peers), width)) for value in values[::stride]]
    getattr(ax, f"set_{which}ticks")(range(0, len(values), stride), names, fontsize="small")
    ax.set(**{f"{which}margin": 0.5 / len(values)})


def is_quantity(parameter: xr.DataArray) -> bool:
    """Return whether a parameter belongs on a numeric axis, where a line may join its values.

    Text, booleans, seeds and parameters that some jobs leave unset are categorical instead.
    """
    return parameter.dtype.kind in "if" and parameter.name != "seed" and bool(parameter.notnull().all())


def parameter_axis(ax: Axes, which: str, parameter: xr.DataArray) -> Callable[[ArrayLike], NDArray[Any]]:
    """Lay out the axis `which` ("x" or "y") for all the values of a swept parameter.

    Returns a function that maps values of the parameter to their positions on that axis.
    """
    if is_quantity(parameter):
        _numeric_axis(ax, which, np.unique(parameter.values))
        return np.atleast_1d
    values = pd.Index(pd.unique(parameter.values.ravel()))
    _categorical_axis(ax, which, values.tolist())
    return lambda chosen: values.get_indexer(pd.Index(np.atleast_1d(chosen)))


def dots_if_alone(count: int) -> str:
    """Return the marker for a line of `count` values: a dot for a single value, which would otherwise be invisible."""
    return "o" if count == 1 else ""


def draw_with_interval(ax: Axes, x: Any, values: list[NDArray[Any]], **style: Any) -> None:
    """Draw estimates with error bars. `values` holds the estimates, the lower ends and the upper ends."""
    estimate, low, high = values
    ax.errorbar(x, estimate, abs(np.array([estimate - low, high - estimate])), markersize=4, capsize=2, **style)


def decibels(power: ArrayLike) -> NDArray[np.float64]:
    """Return 10 log10(power), without a warning for zero or NaN."""
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.asarray(10 * np.log10(np.asarray(power, float)))


def colorbar(ax: Axes, shown: ScalarMappable, label: str, **options: Any) -> None:
    """Add a labelled colour bar for the artist `shown` beside `ax`. `options` go to `Figure.colorbar`."""
    ax.figure.colorbar(shown, ax=ax, label=plain(label), **options)


def legend(ax: Axes, **options: Any) -> None:
    """Add a legend if anything has a label, with error bars and bars listed first. `options` go to `Axes.legend`.

    Without options, a legend of more than five entries goes below the Axes, where it hides no data.
    """
    handles, labels = ax.get_legend_handles_labels()
    if len(labels) > 5 and not options:
        below = ax.transAxes + ScaledTranslation(0, -0.45, ax.figure.dpi_scale_trans)
        # About 14 characters fit in an inch, and the marker of an entry takes the width of about 4.
        columns = max(1, int(14 * ax.bbox.width / ax.figure.dpi + 12) // (max(map(len, labels)) + 4))
        options = {"loc": "upper center", "bbox_to_anchor": (0.5, 0), "bbox_transform": below}
        options |= {"ncols": columns, "frameon": False, "columnspacing": 1}
    if labels:
        data_first = sorted(zip(handles, labels, strict=True), key=lambda entry: not isinstance(entry[0], Container))
        ax.legend(*zip(*data_first, strict=True), fontsize="small", **options)


def check_varying(chosen: set[str | None], names: list[str]) -> None:
    """Raise ResultError if a parameter in `chosen` is not among `names`, the parameters that vary. None is ignored."""
    for name in chosen - {None, *names}:
        raise ResultError(f"{name} does not vary in this result; the parameters that vary are: {', '.join(names)}")


def abscissa(results: xr.Dataset, x: str | None, usual: str) -> str:
    """Choose the parameter on the x axis.

    It is `x` if that is given. Otherwise it is `usual`, unless only other parameters vary; then it is the last of them.
    """
    names = varying(results)
    check_varying({x} - {usual}, names)
    return x or (usual if usual in names or not names else names[-1])


def curves(results: xr.Dataset, x: str | None) -> Iterator[tuple[str, xr.Dataset]]:
    """Group the finished points into curves, and yield a label and a Dataset for each of the first MAX_CURVES.

    The points of a curve differ only in the parameter `x`, and are sorted by it. If `x` is None, each curve is one
    point. The label gives the values of the other parameters that vary.
    """
    dims = sweep_dims(results)
    others = [name for name in varying(results) if name != x]
    frame = results["finished"].expand_dims("only").to_dataframe("done").reset_index()
    frame = frame[frame["done"]]
    require(len(frame), "at least one finished point; run the job again to resume it")
    groups = (
        [group for _, group in islice(frame.groupby(others, sort=False, dropna=False), MAX_CURVES)]
        if others
        else [frame]
    )
    for group in groups:
        rows = (group.sort_values(x) if x else group[:1]).index.to_numpy()
        where = np.unravel_index(rows, results["finished"].shape) if dims else ()
        curve = results.isel(
            {
                dim: _curve_indexer(index, x in results.coords and dim in results[x].dims)
                for dim, index in zip(dims, where, strict=True)
            }
        )
        yield plain(describe(curve.isel(dict.fromkeys(sweep_dims(curve), 0)), others, results)), curve


def _curve_indexer(index: NDArray[np.intp], varies: bool) -> Any:
    """Return all of a curve's indices along a dimension on which its parameter varies, and otherwise only one."""
    return index if varies else index[0]


def add_note(ax: Axes, note: str) -> None:
    """Add a line to the title, unless `note` is empty or already there."""
    if note:
        ax.set_title("\n".join(dict.fromkeys([*ax.get_title().splitlines(), note])), fontsize="medium")


def note_left_out(ax: Axes, results: xr.Dataset, shown: int) -> None:
    """Say in the title that the plot is partial, if it shows only `shown` of the finished points."""
    finished = int(results["finished"].sum())
    if shown < finished:
        add_note(ax, f"The first {shown:,} of {finished:,} points")
