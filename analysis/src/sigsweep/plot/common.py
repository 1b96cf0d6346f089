"""What all plots share: checks of their data and their arguments, labels, legends and error bars."""

import functools
from collections.abc import Callable
from typing import Any, ParamSpec

import numpy as np
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.container import Container
from matplotlib.transforms import ScaledTranslation
from numpy.typing import ArrayLike, NDArray

from .. import reduced
from ..errors import ResultError
from ..points import check_not_empty, one_point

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


def has_marks(ax: Axes, gid: str) -> bool:
    """Return whether any line of the kind `gid` has a point, so that the legend must explain it."""
    return any(line.get_gid() == gid and np.size(line.get_xdata()) for line in ax.lines)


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


def add_note(ax: Axes, note: str) -> None:
    """Add a line to the title, unless `note` is empty or already there."""
    if note:
        ax.set_title("\n".join(dict.fromkeys([*ax.get_title().splitlines(), note])), fontsize="medium")
