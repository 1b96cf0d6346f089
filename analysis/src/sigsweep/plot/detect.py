"""Plots of `detect`, which measures the probability that a GNSS receiver detects a satellite."""

from typing import Any

import numpy as np
import xarray as xr
from matplotlib.axes import Axes
from numpy.typing import NDArray

from .. import theory
from ..errors import ResultError
from ..job import varying
from ..sensitivity import crossings
from .common import (
    GREY,
    add_note,
    axes,
    check_counts,
    draw_with_interval,
    has_marks,
    label_of,
    legend,
    plot_of,
    point_with,
    require,
    require_axes,
    some,
)
from .curves import RateChart, curves, note_left_out, pool_for_plot
from .parameter_axis import is_quantity, parameter_axis

CN0 = "C/N\N{SUBSCRIPT ZERO}"


def _draw_theory_curves(ax: Axes, lines: list[NDArray[Any]], joined: bool) -> None:
    """Draw the theoretical curves, each an array [x, y], as dashed lines if `joined` and otherwise as crosses.

    If they all coincide, one grey curve is drawn. Otherwise each has the colour of its measured curve.
    """
    longest = max(lines, key=lambda line: line.size)
    shared = all(set(map(tuple, line.T)) <= set(map(tuple, longest.T)) for line in lines)
    style = "--" if joined and longest.shape[1] > 1 else "x"
    for i, (x, y) in enumerate([longest] if shared else lines):
        ax.plot(x, y, style, linewidth=1, color=GREY if shared else f"C{i}", gid="theory")
    ax.plot([], [], style, linewidth=1, color=GREY, label="theory, unimpaired")


@plot_of("detect")
def detection_curves(results: xr.Dataset, x: str | None = None, *, ax: Axes | None = None) -> Axes:
    """Plot the probability of detection, `pd`, with its 95% confidence interval, against a swept parameter.

    Points that differ only in `seed` or `offset` are pooled by `sigsweep.pool`, unless `x` is one of those. Each
    combination of the other swept parameters gets a curve, up to ten curves. Dashed lines or crosses show `pd_theory`,
    which is the probability for the nearest CAF cell alone, without impairments.

    Parameters
    ----------
    results
        A `detect` result.
    x
        The name of the swept parameter on the x axis. The default is `cn0_dbhz` (the C/N0 at the zenith, in dB-Hz) or,
        if only other parameters vary, the last of them.
    ax
        The Axes to draw on. The default is the current Axes.

    Returns
    -------
    matplotlib.axes.Axes
        The Axes that was drawn on.
    """
    require("pd" in results, "a result of detect")
    chart = RateChart(results, x, "cn0_dbhz")
    ax, shown = chart.lay_out(ax, f"{CN0} at the zenith (dB-Hz)", "Probability of detection")
    style = {"fmt": "o-" if chart.is_joined() else "o", "linewidth": 1}
    for curve in shown:
        pd = curve.values("pd", "pd_low", "pd_high")
        draw_with_interval(ax, curve.positions, pd, color=curve.colour, label=curve.label or "measured", **style)
    theory_curves = [np.array([curve.positions, *curve.values("pd_theory")]) for curve in shown]
    _draw_theory_curves(ax, theory_curves, chart.is_joined())
    ax.set_ylim(-0.02, 1.02)
    legend(ax)
    return ax


def _draw_crossings(
    ax: Axes, positions: NDArray[Any], curve: xr.Dataset, sweep_limits: NDArray[Any], **style: Any
) -> None:
    """Draw one curve of required C/N0 with error bars. `sweep_limits` holds the lowest and highest swept C/N0.

    An estimate or an error bar that goes beyond those limits is marked by a triangle at the limit.
    """
    estimate, low, high = (curve[name].values for name in ("cn0", "cn0_low", "cn0_high"))
    inside = np.where(np.isfinite(estimate), estimate, np.nan)
    low, high = np.where(np.isnan(low), -np.inf, low), np.where(np.isnan(high), np.inf, high)
    draw_with_interval(ax, positions, [inside, np.clip(low, *sweep_limits), np.clip(high, *sweep_limits)], **style)
    for beyond, end, marker in ((low == -np.inf, sweep_limits[0], "v"), (high == np.inf, sweep_limits[1], "^")):
        ax.plot(
            positions[beyond], np.full(beyond.sum(), end), marker, color=style["color"], fillstyle="none", gid="beyond"
        )


@plot_of("detect")
def sensitivity(results: xr.Dataset, x: str | None = None, *, pd: float = 0.9, ax: Axes | None = None) -> Axes:
    """Plot the C/N0, in dB-Hz, that a given probability of detection needs, against another swept parameter.

    Each combination of the other swept parameters gets a curve, up to ten curves. Error bars show the 95% confidence
    interval. A triangle marks an estimate or an error bar that goes beyond the swept range of C/N0.
    `sigsweep.cn0_needed` returns the numbers. Seeds and offsets are pooled, unless they are on the x axis.

    Parameters
    ----------
    results
        A `detect` result with a grid sweep of `cn0_dbhz` and at least one other parameter.
    x
        The name of the swept parameter on the x axis, which cannot be `cn0_dbhz`. The default is the one with the most
        values; it is `seed` only if there is no other.
    pd
        The target probability of detection, above 0 and at most 1.
    ax
        The Axes to draw on. The default is the current Axes.

    Returns
    -------
    matplotlib.axes.Axes
        The Axes that was drawn on.
    """
    pooled, note = pool_for_plot(results, x)
    results, note = (pooled, note) if set(varying(pooled)) - {"cn0_dbhz"} else (results, "")
    others = [name for name in varying(results) if name != "cn0_dbhz"]
    require(others and "pd" in results and "cn0_dbhz" in results.dims, "a grid sweep of cn0_dbhz and another parameter")
    x = x or max(others, key=lambda name: (name != "seed", results[name].size))
    if x not in others:
        raise ResultError(f"the sensitivity cannot be plotted against {x}; set x to one of {', '.join(others)}")
    crossing_cn0, sweep_limits = crossings(results, pd), np.sort(results["cn0_dbhz"].values)[[0, -1]]
    require(
        np.isfinite(crossing_cn0["cn0"]).any(),
        f"a curve that crosses pd = {pd:g} within the sweep; widen the range of cn0_dbhz",
    )
    ax = axes(ax, label_of(results[x]), f"{CN0} for {100 * pd:g}% detection (dB-Hz)")
    to_positions, style = parameter_axis(ax, "x", results[x]), "o-" if is_quantity(results[x]) else "o"
    groups = list(curves(crossing_cn0, x))
    for i, (label, curve) in enumerate(groups):
        _draw_crossings(ax, to_positions(curve[x].values), curve, sweep_limits, fmt=style, color=f"C{i}", label=label)
    if has_marks(ax, "beyond"):
        ax.plot([], [], "^", color=GREY, fillstyle="none", label="beyond the sweep")
    ax.grid(alpha=0.3)
    add_note(ax, note)
    note_left_out(ax, crossing_cn0, groups)
    legend(ax)
    return ax


@plot_of("detect")
def misses_by_elevation(results: xr.Dataset, *, bins: int = 12, count: int = 10**6, ax: Axes | None = None) -> Axes:
    """Plot the fraction of trials that miss the satellite against its elevation, with 95% Wilson intervals.

    Parameters
    ----------
    results
        One point of a `detect` result with `store = true`.
    bins
        The number of equal elevation bins, from the lowest elevation to 90 degrees. Empty bins are left out.
    count
        The greatest number of trials to read, from the first trial on.
    ax
        The Axes to draw on. The default is the current Axes.

    Returns
    -------
    matplotlib.axes.Axes
        The Axes that was drawn on.
    """
    check_counts(bins=bins, count=count)
    point = point_with(results, "hit", "store")
    require_axes(point, "trial")
    trials = point.isel(trial=slice(count))
    elevations = some(trials["elevation_deg"].values)
    done = np.isfinite(elevations)
    edges = np.linspace(min(np.floor(elevations[done].min()), 89), 90, bins + 1)
    trial_counts = np.histogram(elevations[done], edges)[0]
    miss_counts = np.histogram(elevations[trials["hit"].values == 0], edges)[0]
    filled = trial_counts > 0
    centres, miss_rates = (edges[1:] + edges[:-1])[filled] / 2, miss_counts[filled] / trial_counts[filled]
    ax = axes(ax, "Elevation (degrees)", "Share of trials that are missed")
    interval = theory.wilson_interval(miss_rates, trial_counts[filled])
    draw_with_interval(ax, centres, [miss_rates, *interval], fmt="o-", linewidth=1)
    ax.set(xlim=(0, 90), xticks=range(0, 91, 15), ylim=(-0.02, 1.02))
    ax.grid(alpha=0.3)
    return ax
