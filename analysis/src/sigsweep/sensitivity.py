"""How weak a signal a sweep of `detect` finds."""

from typing import Any

import numpy as np
import xarray as xr
from numpy.typing import NDArray

from .result import ResultError


def _crossing(curve: NDArray[Any], cn0: NDArray[Any], level: float) -> float:
    """Where the curve last rises through the level."""
    known = np.isfinite(curve)
    curve, cn0 = curve[known], cn0[known]
    below = np.flatnonzero(curve < level)
    if not len(below) or below[-1] == len(curve) - 1:
        return np.nan
    around = slice(below[-1], below[-1] + 2)
    return float(np.interp(level, curve[around], cn0[around]))


def cn0_needed(results: xr.Dataset, pd: float = 0.9) -> xr.Dataset:
    """`cn0`, in dB-Hz, at which each curve of a grid sweep reaches `pd`; `cn0_low` and `cn0_high` from its interval.

    Curves are interpolated linearly. One that does not cross `pd` within the sweep gives NaN.
    """
    if "pd" not in results or "cn0_dbhz" not in results.dims:
        raise ResultError("this needs a result of detect, with cn0_dbhz as an axis of its grid sweep")
    ordered = results[["pd", "pd_low", "pd_high"]].sortby("cn0_dbhz").load()
    levels = xr.apply_ufunc(
        _crossing, ordered, ordered["cn0_dbhz"], pd, input_core_dims=[["cn0_dbhz"], ["cn0_dbhz"], []], vectorize=True
    )
    named = levels.rename(pd="cn0", pd_high="cn0_low", pd_low="cn0_high")
    for array in named.data_vars.values():
        array.attrs = {"units": "dB-Hz"}
    return xr.Dataset(named.data_vars, {**named.coords, "finished": named["cn0"].notnull()}, results.attrs)
