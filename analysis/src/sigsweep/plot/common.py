"""What the plots share."""

import textwrap
from collections.abc import Iterator
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from numpy.typing import ArrayLike, NDArray

from ..job import sweep_dims, swept
from ..points import describe, one_point, short
from ..result import ResultError

MAX_CURVES = 10  # Matplotlib has no more colours


class NothingToPlotError(ResultError):
    """The result does not hold, or does not yet hold, what a plot shows."""


def require(condition: object, needs: str) -> None:
    if not condition:
        raise NothingToPlotError(f"this plot needs {needs}")


def point_with(results: xr.Dataset, name: str, setting: str = "") -> xr.Dataset:
    require(name in results, f"{name}, which a job stores with {setting} = true" if setting else name)
    return one_point(results)


def some(values: NDArray[Any]) -> NDArray[Any]:
    require(np.isfinite(values).any(), "data that is not computed yet")
    return values


def axes(ax: Axes | None, xlabel: str, ylabel: str, title: str | None = None) -> Axes:
    if ax is None:
        from matplotlib import pyplot

        ax = pyplot.gca()
    ax.set_xlabel(plain(xlabel))
    ax.set_ylabel(plain(ylabel))
    if title:
        ax.set_title(plain(title), fontsize="medium")
    return ax


def plain(text: str) -> str:
    """So that Matplotlib does not take a user's text for mathematics."""
    return text.replace("$", r"\$")


def label_of(array: xr.DataArray) -> str:
    units = array.attrs.get("units", "1").replace("^2", "\N{SUPERSCRIPT TWO}")
    return str(array.name) + ("" if units == "1" else f" ({units})")


def places(ax: Axes, which: str, values: "pd.Index[Any] | pd.Series[Any]") -> Any:
    """Where the values lie on an axis. It is logarithmic if they span decades, and labelled if they are text."""
    if values.dtype.kind in "if":
        if (
            values.min() > 0
            and values.max() >= 50 * values.min()
            and np.median(values) < values.max() / 4
            and values.nunique() > 2
        ):
            ax.set(**{f"{which}scale": "log"})
        return values.to_numpy()
    codes, labels = pd.factorize(values)
    names = [plain(textwrap.fill(short(label), max(8, 54 // len(labels)) if which == "x" else 24)) for label in labels]
    step = -(-len(names) // 12)
    getattr(ax, f"set_{which}ticks")(range(0, len(names), step), names[::step], fontsize="small")
    ax.set(**{f"{which}margin": 0.5 / len(names)})
    return codes


def decibels(power: ArrayLike) -> NDArray[np.float64]:
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.asarray(10 * np.log10(np.asarray(power, float)))


def colorbar(ax: Axes, shown: ScalarMappable, label: str, **options: Any) -> None:
    ax.figure.colorbar(shown, ax=ax, label=plain(label), **options)


def legend(ax: Axes, **options: Any) -> None:
    if ax.get_legend_handles_labels()[0]:
        ax.legend(fontsize="small", **options)


def curves(results: xr.Dataset, x: str | None) -> Iterator[tuple[str, xr.Dataset]]:
    """The finished points in groups that differ only in the parameter `x`, by which they are sorted; with labels."""
    dims = sweep_dims(results)
    others = [name for name in swept(results) if name != x and results[name].size > 1]
    frame = results["finished"].expand_dims("only").to_dataframe("done").reset_index()
    frame = frame[frame["done"]]
    require(len(frame), "a point that is finished")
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
                dim: _along(index, x in results.coords and dim in results[x].dims)
                for dim, index in zip(dims, where, strict=True)
            }
        )
        yield plain(describe(curve.isel(dict.fromkeys(sweep_dims(curve), 0)), others)), curve


def _along(index: NDArray[np.intp], varies: bool) -> Any:
    return index if varies else index[0]


def note_left_out(ax: Axes, results: xr.Dataset, shown: int) -> None:
    finished = int(results["finished"].sum())
    if shown < finished:
        ax.set_title(f"The first {shown:,} of {finished:,} points", fontsize="medium")
