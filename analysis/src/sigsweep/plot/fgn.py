"""Plots of `fgn`: fractional Gaussian noise (fGn) and its running sum, fractional Brownian motion (fBm)."""

from typing import Any

import numpy as np
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator
from numpy.typing import NDArray

from .. import theory
from ..job import setting
from ..points import one_point
from .common import GREY, axes, check_counts, dots_if_alone, legend, plot_of, point_with, require_axes, some
from .curves import curves, note_left_out

_MAX_FBM_STEPS = 2000  # A path of fBm is thinned to this many time steps.
_MAX_FGN_STEPS = 500  # A path of fGn is cut to this many time steps.
_MAX_MSD_STEPS = 2**17  # The mean square displacement is measured on this many time steps of a path at most,
_MAX_MSD_SAMPLES = 2**20  # and on this many samples of a point.
_MIN_MSD_WINDOWS = 16  # Its longest lag fits into those samples this many times.


def _length_and_horizon(point: xr.Dataset) -> tuple[int, float]:
    """Return the number of time steps in a path, and the time that the path spans."""
    length = setting(point, "length")
    return length, setting(point, "horizon", length)


def _step_variance(point: xr.Dataset) -> float:
    """Return the theoretical variance of an increment, which is (horizon / length)^(2H)."""
    length, horizon = _length_and_horizon(point)
    return float((horizon / length) ** (2 * setting(point, "hurst")))


@plot_of("fgn")
def paths(results: xr.Dataset, *, count: int | None = None, ax: Axes | None = None) -> Axes:
    """Plot the first sample paths against time.

    A path of fractional Brownian motion (fBm) is shown whole, thinned to at most 2,000 time steps. For fractional
    Gaussian noise (fGn), the first 500 time steps are shown. Time is in the unit of the job's `horizon`.

    Parameters
    ----------
    results
        One point of an `fgn` result with `store = true`.
    count
        The number of paths to draw. The default is 4 for fBm and 2 for fGn.
    ax
        The Axes to draw on. The default is the current Axes.

    Returns
    -------
    matplotlib.axes.Axes
        The Axes that was drawn on.
    """
    check_counts(count=count)
    point = point_with(results, "samples", "store")
    require_axes(point, "step")
    (length, horizon), is_fbm = _length_and_horizon(point), setting(point, "process") == "fbm"
    steps = slice(None, None, -(-point.sizes["step"] // _MAX_FBM_STEPS)) if is_fbm else slice(_MAX_FGN_STEPS)
    samples = point["samples"].isel(path=slice(count or (4 if is_fbm else 2)), step=steps, missing_dims="ignore")
    values = some(samples.values)
    time = (np.arange(*steps.indices(point.sizes["step"])) + 1) * horizon / length
    ax = axes(
        ax,
        "Time (steps)" if horizon == length else "Time",
        "Position" if is_fbm else "Increment",
        f"H = {setting(point, 'hurst'):g}",
    )
    ax.plot(time, values.T, linewidth=0.8, marker=dots_if_alone(len(time)))
    return ax


@plot_of("fgn")
def autocovariance(results: xr.Dataset, *, ax: Axes | None = None) -> Axes:
    """Plot the autocovariance of the increments against the lag in time steps: measured as dots, and theory as lines.

    With a `horizon`, the variance of an increment can differ by decades between the points of a sweep. If it differs at
    all, each curve is divided by its theoretical variance, so that all can be read on one axis.

    Parameters
    ----------
    results
        An `fgn` result. Each of its first ten finished points gets a curve.
    ax
        The Axes to draw on. The default is the current Axes.

    Returns
    -------
    matplotlib.axes.Axes
        The Axes that was drawn on.
    """
    groups = [(label, one_point(curve)) for label, curve in curves(results, None)]
    is_normalised = len({_step_variance(point) for _, point in groups}) > 1
    ax = axes(ax, "Lag (steps)", "Autocovariance" + (" / theoretical variance" if is_normalised else ""))
    for i, (label, point) in enumerate(groups):
        lags, variance = np.atleast_1d(point["lag_number"].values), _step_variance(point)
        unit = variance if is_normalised else 1
        ax.plot(lags, point["autocovariance"] / unit, "o", markersize=4, color=f"C{i}", label=label or "measured")
        expected = variance / unit * theory.fgn_autocovariance(setting(point, "hurst"), lags)
        ax.plot(lags, expected, color=f"C{i}", linewidth=1, marker="_" if len(lags) == 1 else "", gid="theory")
    ax.plot([], [], color=GREY, linewidth=1, label="theory")
    ax.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    note_left_out(ax, results, groups)
    legend(ax)
    return ax


def _msd_of_paths(point: xr.Dataset) -> tuple[NDArray[Any], NDArray[Any]]:
    """Return lags in steps, and for each the mean of (B[t + lag] - B[t])^2 over all times t of the first paths."""
    require_axes(point, step=setting(point, "length"))
    steps = min(point.sizes["step"], _MAX_MSD_STEPS)
    samples = point["samples"].isel(path=slice(_MAX_MSD_SAMPLES // steps), step=slice(steps), missing_dims="ignore")
    values = some(np.atleast_2d(samples.values)).astype(float)
    positions = np.pad(values if setting(point, "process") == "fbm" else values.cumsum(axis=1), [(0, 0), (1, 0)])
    longest = np.clip(values.size // _MIN_MSD_WINDOWS, 1, steps)
    lags = np.unique(np.rint(np.geomspace(1, longest, 20)).astype(int))
    return lags, np.array([np.mean((positions[:, lag:] - positions[:, :-lag]) ** 2) for lag in lags])


def _msd_of_autocovariance(point: xr.Dataset) -> tuple[NDArray[Any], NDArray[Any]]:
    """Return the lags n from 1 on, and for each the variance of a sum of n increments with the autocovariance r.

    That variance is n r(0) + 2 sum over 0 < k < n of (n - k) r(k).
    """
    require_axes(point, lag=setting(point, "lags"))
    r = point["autocovariance"].values[: setting(point, "length")]
    return np.arange(1, len(r) + 1), np.cumsum(2 * np.cumsum(r) - r[0])


@plot_of("fgn")
def mean_square_displacement(results: xr.Dataset, *, ax: Axes | None = None) -> Axes:
    """Plot the mean square displacement (MSD) of the motion against the time lag, on logarithmic axes.

    Dots are measured, and lines show the theory, which is the lag to the power 2H. Time is in the unit of the job's
    `horizon`. The MSD is averaged over the first 2^20 stored samples of a point, from at most 2^17 time steps of each
    path. If the job stored no paths, it follows from the summary `autocovariance`, and reaches only `lags` time steps.

    Parameters
    ----------
    results
        An `fgn` result, of either process. Each of its first ten finished points gets a curve.
    ax
        The Axes to draw on. The default is the current Axes.

    Returns
    -------
    matplotlib.axes.Axes
        The Axes that was drawn on.
    """
    groups = [(label, one_point(curve)) for label, curve in curves(results, None)]
    measured = [(_msd_of_paths if "samples" in point else _msd_of_autocovariance)(point) for _, point in groups]
    step_times = [horizon / length for length, horizon in (_length_and_horizon(point) for _, point in groups)]
    ax = axes(ax, "Time lag (steps)" if set(step_times) == {1} else "Time lag", "Mean square displacement")
    for i, ((label, point), (lags, msd), step_time) in enumerate(zip(groups, measured, step_times, strict=True)):
        time = lags * step_time
        ax.plot(time, np.where(msd > 0, msd, np.nan), "o", markersize=4, color=f"C{i}", label=label or "measured")
        expected = time ** (2 * setting(point, "hurst"))
        ax.loglog(time, expected, color=f"C{i}", linewidth=1, marker="_" if len(lags) == 1 else "", gid="theory")
    ax.plot([], [], color=GREY, linewidth=1, label="theory")
    note_left_out(ax, results, groups)
    legend(ax)
    return ax
