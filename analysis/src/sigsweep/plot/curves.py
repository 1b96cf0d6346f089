"""Groups the points of a sweep into curves against one of its parameters."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np
import xarray as xr
from matplotlib.axes import Axes
from numpy.typing import NDArray

from ..errors import ResultError
from ..job import settings, sweep_dims, swept, varying
from ..points import describe
from ..pooling import PART_NAMES, has_parts, pool
from .common import MAX_CURVES, add_note, axes, label_of, plain, require
from .parameter_axis import is_quantity, parameter_axis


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


def note_left_out(ax: Axes, results: xr.Dataset, groups: Iterable[tuple[str, xr.Dataset]]) -> None:
    """Say in the title that the plot is partial, if the curves in `groups` lack some of the finished points."""
    shown, finished = sum(curve["finished"].size for _, curve in groups), int(results["finished"].sum())
    if shown < finished:
        add_note(ax, f"The first {shown:,} of {finished:,} points")


def pool_for_plot(results: xr.Dataset, x: str | None, usual: str | None = None) -> tuple[xr.Dataset, str]:
    """Return the Dataset that a plot against `x` shows, and a note for its title that says whether it is pooled.

    A result stays as it is if its parts repeat each other, or if pooling would remove `x`. It also stays if nothing
    would be left for the x axis: no parameter that varies, and no value of the parameter `usual`.
    """
    if has_parts(results) and x not in PART_NAMES:
        try:
            pooled = pool(results)
        except ResultError:
            return results, "Not pooled, because some parts repeat each other"
        has_x_axis = varying(pooled) or usual in {*swept(pooled), *settings(pooled.attrs)}
        if has_x_axis and x not in pooled.attrs["pooled"].split():
            results = pooled
    names = results.attrs.get("pooled", "").split()
    return results, f"Pooled over {', '.join(names)}" if names else ""


@dataclass(frozen=True)
class Curve:
    """The points of one curve, with their positions along the x axis, and the curve's colour and label."""

    points: xr.Dataset
    positions: NDArray[Any]
    colour: str
    label: str

    def values(self, *names: str) -> list[NDArray[Any]]:
        """Return these summaries, each as an array, even if the curve is a single point."""
        return [np.atleast_1d(self.points[name].values) for name in names]


class RateChart:
    """A plot of a Monte Carlo rate, such as the BER, against the parameter `x`, whose default is `usual`.

    Making one pools the parts of the result and chooses `x`. `lay_out` then prepares an Axes to draw on.
    """

    def __init__(self, results: xr.Dataset, x: str | None, usual: str) -> None:
        self.results, self._note = pool_for_plot(results, x, usual)
        self.x = abscissa(self.results, x, usual)
        self._usual = usual

    def has_x(self) -> bool:
        """Return whether the job has a value of the parameter on the x axis."""
        return self.x in self.results.coords or self.x in settings(self.results.attrs)

    def _parameter(self) -> xr.DataArray:
        results = self.results
        return results[self.x] if self.x in results.coords else xr.DataArray(settings(results.attrs)[self.x])

    def is_joined(self) -> bool:
        """Return whether lines may join the points of a curve."""
        return is_quantity(self._parameter())

    def lay_out(self, ax: Axes | None, usual_label: str, ylabel: str) -> tuple[Axes, list[Curve]]:
        """Give the Axes its x axis, labels, grid and notes, and return it with the curves to draw.

        `usual_label` is the label of the x axis if that shows the usual parameter.
        """
        groups = list(curves(self.results, self.x if self.x in varying(self.results) else None))
        parameter = self._parameter()
        ax = axes(ax, usual_label if self.x == self._usual else label_of(parameter), ylabel)
        positions_of = parameter_axis(ax, "x", parameter)
        ax.grid(alpha=0.3)
        add_note(ax, self._note)
        note_left_out(ax, self.results, groups)
        return ax, [
            Curve(points, positions_of(points.coords.get(self.x, parameter).values), f"C{i}", label)
            for i, (label, points) in enumerate(groups)
        ]
