"""Computes a receiver's sensitivity from a sweep of `detect`: the C/N0 that a probability of detection needs."""

from typing import Any

import numpy as np
import xarray as xr
from numpy.typing import NDArray

from .errors import ResultError


def _crossing(curve: NDArray[Any], cn0: NDArray[Any], level: float) -> float:
    """Return the C/N0 at which `curve` last rises through `level`, by linear interpolation. `cn0` must ascend.

    The result is -inf if the curve is never below the level, and +inf if it ends below the level. It is NaN if an
    unfinished point could change the answer.
    """
    below = np.flatnonzero(~(curve >= level))
    if not len(below):
        return -np.inf
    if np.isnan(curve[below[-1]]):
        return np.nan
    around = slice(below[-1], below[-1] + 2)
    return np.inf if below[-1] == len(curve) - 1 else float(np.interp(level, curve[around], cn0[around]))


def crossings(results: xr.Dataset, pd: float) -> xr.Dataset:
    """Return the same as `cn0_needed`, but with -inf for a crossing below the swept range and +inf for one above it."""
    if "pd" not in results or "cn0_dbhz" not in results.dims:
        raise ResultError("computing the sensitivity needs a result of detect with a grid sweep of cn0_dbhz")
    if not 0 < pd <= 1:
        raise ResultError(f"pd is a probability, so it must be above 0 and at most 1, not {pd}")
    ordered = results[["pd", "pd_low", "pd_high"]].sortby("cn0_dbhz").load()
    crossing_cn0 = xr.apply_ufunc(
        _crossing, ordered, ordered["cn0_dbhz"], pd, input_core_dims=[["cn0_dbhz"], ["cn0_dbhz"], []], vectorize=True
    )
    # The upper end of the interval of pd reaches the target first, so it gives the lower end of the C/N0.
    renamed: xr.Dataset = crossing_cn0.rename(pd="cn0", pd_high="cn0_low", pd_low="cn0_high")
    for array in renamed.data_vars.values():
        array.attrs = {"units": "dB-Hz"}
    return renamed.assign_coords(finished=renamed["cn0"].notnull().variable).assign_attrs(results.attrs)


def cn0_needed(results: xr.Dataset, pd: float = 0.9) -> xr.Dataset:
    """Compute the C/N0 at which each detection curve reaches a given probability of detection.

    The curves are interpolated linearly between the swept values of C/N0. If a curve crosses the target more than once,
    the last upward crossing counts. `sigsweep.plot.sensitivity` plots the same numbers, after it has pooled the seeds.

    Parameters
    ----------
    results
        A result of `detect` from `sigsweep.open` or `sigsweep.pool`. It must be a grid with the dimension `cn0_dbhz`.
    pd
        The target probability of detection, above 0 and at most 1.

    Returns
    -------
    xarray.Dataset
        Three variables in dB-Hz, along the sweep's other dimensions. `cn0` is the estimate. `cn0_low` and `cn0_high`
        are where the upper and the lower end of the curve's 95% confidence interval reach the target. A value is NaN if
        its crossing lies outside the swept range, or if an unfinished point could still move it.

    Raises
    ------
    ResultError
        If `results` is not such a sweep, or `pd` is out of range.
    """
    crossing_cn0 = crossings(results, pd)
    return crossing_cn0.where(abs(crossing_cn0) < np.inf)
