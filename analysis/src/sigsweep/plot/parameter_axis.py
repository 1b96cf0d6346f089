"""Lays out an axis for the values of a swept parameter, which may be numbers or categories."""

import textwrap
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator
from numpy.typing import ArrayLike, NDArray

from ..points import distinct
from .common import plain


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
