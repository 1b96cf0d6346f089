"""Detection probabilities."""

from typing import Any

import numpy as np
import xarray as xr
from matplotlib.axes import Axes
from numpy.typing import NDArray

from .. import theory
from ..job import settings, swept
from ..sensitivity import cn0_needed
from .common import axes, curves, label_of, legend, note_left_out, places, point_with, require, some

CN0 = "C/N\N{SUBSCRIPT ZERO}"


def _varying(results: xr.Dataset) -> list[str]:
    return [name for name in swept(results) if results[name].size > 1]


def _with_interval(ax: Axes, x: Any, values: list[NDArray[Any]], **style: Any) -> None:
    middle, low, high = values
    ax.errorbar(x, middle, [middle - low, high - middle], markersize=4, capsize=2, **style)


def detection_curves(results: xr.Dataset, *, ax: Axes | None = None) -> Axes:
    """`pd` with its 95% interval against `cn0_dbhz`. Dashes are `pd_theory`, which knows of no impairment."""
    x = "cn0_dbhz"
    groups = list(curves(results, x if x in _varying(results) else None))
    require(x in _varying(results) or not _varying(results), f"a sweep of {x}")
    ax = axes(ax, f"{CN0} at the zenith (dB-Hz)", "Probability of detection")
    drawn: list[NDArray[Any]] = []
    for i, (label, curve) in enumerate(groups):
        cn0 = np.atleast_1d(curve[x].values if x in curve.coords else settings(results.attrs["job"])[x])
        *pd, ideal = (np.atleast_1d(curve[name].values) for name in ("pd", "pd_low", "pd_high", "pd_theory"))
        _with_interval(ax, cn0, pd, fmt="o-", linewidth=1, color=f"C{i}", label=label)
        if not any(np.array_equal(ideal, other) for other in drawn):
            ax.plot(cn0, ideal, "--" if len(cn0) > 1 else "x", linewidth=1, color=f"C{i}", gid="theory")
        drawn.append(ideal)
    ax.plot([], [], "--" if len(drawn[0]) > 1 else "x", linewidth=1, color="0.3", label="one cell, unimpaired")
    ax.set_ylim(-0.02, 1.02)
    ax.grid(alpha=0.3)
    note_left_out(ax, results, sum(map(len, drawn)))
    legend(ax)
    return ax


def sensitivity(results: xr.Dataset, x: str | None = None, *, pd: float = 0.9, ax: Axes | None = None) -> Axes:
    """The C/N0 at which `pd` is reached, against another swept parameter: by default the one with most values."""
    others = [name for name in _varying(results) if name != "cn0_dbhz"]
    require(others and "cn0_dbhz" in results.dims, "a grid sweep of cn0_dbhz and another parameter")
    x = x or max(others, key=lambda name: results[name].size)
    levels = cn0_needed(results, pd)
    some(levels["cn0"].values)
    ax = axes(ax, label_of(results[x]), f"{CN0} for {100 * pd:g}% detection (dB-Hz)")
    for i, (label, curve) in enumerate(curves(levels, x)):
        values = [curve[name].values for name in ("cn0", "cn0_low", "cn0_high")]
        at = places(ax, "x", curve[x].to_series())
        style = "o-" if curve[x].dtype.kind in "if" else "o"
        _with_interval(ax, at, values, fmt=style, color=f"C{i}", label=label)
    ax.grid(alpha=0.3)
    legend(ax)
    return ax


def misses_by_elevation(results: xr.Dataset, *, bins: int = 12, count: int = 10**6, ax: Axes | None = None) -> Axes:
    """The share of the first `count` trials that are missed, in bins of elevation, with 95% intervals."""
    trials = point_with(results, "hit", "store").isel(trial=slice(count))
    elevations = some(trials["elevation_deg"].values)
    done = np.isfinite(elevations)
    edges = np.linspace(min(np.floor(elevations[done].min()), 89), 90, bins + 1)
    tried = np.histogram(elevations[done], edges)[0]
    missed = np.histogram(elevations[trials["hit"].values == 0], edges)[0]
    middles, shares = (edges[1:] + edges[:-1])[tried > 0] / 2, missed[tried > 0] / tried[tried > 0]
    ax = axes(ax, "Elevation (degrees)", "Share of trials that are missed")
    _with_interval(ax, middles, [shares, *theory.wilson_interval(shares, tried[tried > 0])], fmt="o-", linewidth=1)
    ax.set(xlim=(0, 90), ylim=(-0.02, 1.02))
    ax.grid(alpha=0.3)
    return ax
