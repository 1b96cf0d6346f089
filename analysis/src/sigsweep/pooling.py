"""Pools the parts of a Monte Carlo study, which differ in `seed` or `offset`, into one estimate for each point.

A part is one finished point of the sweep. Its draws are its realizations, trials, paths or Sobol points.
"""

import math
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr
from numpy.typing import NDArray

from . import reduced
from ._pooling.parts import Arrays, Parts, by_point, group_numbers, parameter_by_point
from ._pooling.rules import RULES, Rule
from .errors import ResultError
from .job import sweep_dims, swept, varying
from .points import short

PART_NAMES = ("seed", "offset")  # These parameters say which random numbers a part draws.

# These parameters say how a job is organised, and not what it estimates.
_ORGANISATION = (
    "batch",
    "min_errors",
    "point_seeds",
    "independent_points",
    "sweep_mode",
    "sweep_points",
    "reduce.arrays",
)


def _kept_parameters(results: xr.Dataset, rule: Rule) -> list[str]:
    """Return the swept parameters that the pooled result keeps.

    Parts may differ in their size and their organisation. Such a parameter is kept if it was swept for its own sake,
    which shows in two points that differ in nothing else.
    """
    names = swept(results)
    for name in [name for name in (*_ORGANISATION, rule.size) if name in varying(results)]:
        others = [each for each in names if each != name]
        if group_numbers(results, others).max() == group_numbers(results, names).max():
            names = others
    return [name for name in names if name not in PART_NAMES]


def _part_label(results: xr.Dataset, row: int, size: str) -> str:
    """Name a part by its seed, its offset, its size and its file."""
    label = ", ".join(
        f"{name} = {short(parameter_by_point(results, name)[row].item())}" for name in (*PART_NAMES, size)
    )
    return f"({label}" + (f", in {by_point(results, 'file')[row]})" if "file" in results.coords else ")")


def _check_disjoint(parts: Parts, rule: Rule) -> None:
    """Raise ResultError if two parts of a group have the same point seed, and ranges of draws that overlap."""
    results = parts.results
    seeds, offsets = parts.seeds(rule.seed_needs), parameter_by_point(results, "offset")[parts.rows]
    order = np.lexsort((offsets, seeds, parts.groups))
    earlier, later = order[:-1], order[1:]
    same_stream = (parts.groups[earlier] == parts.groups[later]) & (seeds[earlier] == seeds[later])
    for i in np.flatnonzero(same_stream & (offsets[later] - offsets[earlier] < parts.draws[earlier])):
        first, second = (_part_label(results, parts.rows[part], rule.size) for part in (earlier[i], later[i]))
        needs = "".join(f' with {name} = "{value}"' for name, value in rule.seed_needs.items())
        raise ResultError(
            f"the parts {first} and {second} repeat each other's random numbers, so pooling would count them twice; "
            f"leave one out, or give them different seeds{needs} or offsets that do not overlap"
        )


def _layout(parts: Parts, kept: list[str]) -> tuple[list[str], NDArray[np.intp], dict[str, Any]]:
    """Return the pooled sweep's dimensions, the group at each position along them, and the parameters' coordinates.

    The groups form a grid if they cover every combination of the parameters' values, and otherwise the axis `point`.
    """
    results, count = parts.results, len(parts.first)
    values = {name: by_point(results, name)[parts.first] for name in kept if results[name].ndim}
    coords: dict[str, Any] = {name: results[name].variable for name in kept if name not in values}
    axes = {name: pd.factorize(column, use_na_sentinel=False) for name, column in values.items()}
    shape = [len(labels) for _, labels in axes.values()]
    if math.prod(shape) != count:
        coords |= {name: ("point", column, results[name].attrs) for name, column in values.items()}
        return ["point"], np.arange(count), coords | {"point": np.arange(count)}
    groups = np.zeros(shape, np.intp)
    if axes:
        groups[tuple(codes for codes, _ in axes.values())] = np.arange(count)
    return (
        list(axes),
        groups,
        coords | {name: (name, labels, results[name].attrs) for name, (_, labels) in axes.items()},
    )


def _replicate_counts(parts: Parts, rule: Rule, parameter: str) -> NDArray[Any]:
    """Return each part's number of replicates, or NaN if its group's replicates are not independent and alike.

    Parts with one seed share their scrambles, and the summaries do not tell how their errors are correlated.
    """
    frame = pd.DataFrame({"seed": parts.seeds(rule.seed_needs), "draws": parts.draws}).groupby(parts.groups)
    alike = (frame["seed"].transform("nunique") == frame["seed"].transform("size")) & (
        frame["draws"].transform("nunique") == 1
    )
    return np.where(alike, parameter_by_point(parts.results, parameter)[parts.rows], np.nan)


def _pool_reduced(parts: Parts, rule: Rule) -> Arrays:
    """Pool the means of a `reduce` function, and their standard errors."""
    pooled = {}
    for name in reduced.names(parts.results):
        if name in ("parts", f"total_{rule.size}"):
            raise ResultError(f"the function's result {name} cannot be pooled, because a pooled result uses that name")
        counts = _replicate_counts(parts, rule, rule.replicates) if rule.replicates else parts.draws
        pooled[name] = parts.mean(parts[name])
        pooled[f"{name}_stderr"] = parts.standard_error(parts[name], parts[f"{name}_stderr"], counts)
    return pooled


def _pooled_summaries(parts: Parts, rule: Rule) -> Arrays:
    """Return each group's summaries, in the order of the result's arrays. A group without parts has NaN."""
    with np.errstate(divide="ignore", invalid="ignore"):
        pooled = rule.others(parts) | {name: parts.mean(parts[name]) for name in rule.means if parts.has(name)}
        pooled |= _pool_reduced(parts, rule)
    pooled |= {name: by_point(parts.results, name)[parts.first] for name in rule.constants if parts.has(name)}
    if not (finished := parts.total(parts.draws) > 0).all():
        pooled = {name: np.where(finished, values.T, np.nan).T for name, values in pooled.items()}
    return {name: pooled[name] for name in map(str, parts.results.data_vars) if name in pooled}


def _as_dataset(parts: Parts, kept: list[str], rule: Rule) -> xr.Dataset:
    """Pool the groups, and return them as a Dataset with the coordinates and attributes that the plots need."""
    results, sweep = parts.results, set(sweep_dims(parts.results))
    dims, groups, coords = _layout(parts, kept)
    variables: dict[str, Any] = {
        name: ([*dims, *(dim for dim in results[name].dims if dim not in sweep)], values[groups], results[name].attrs)
        for name, values in _pooled_summaries(parts, rule).items()
    }
    counts = parts.total(np.ones_like(parts.draws))[groups]
    variables["parts"] = (dims, counts, {"long_name": "number of finished parts that were pooled"})
    total = parts.total(parts.draws)[groups]
    variables[f"total_{rule.size}"] = (dims, total, {"long_name": f"sum of {rule.size} over the finished parts"})
    coords["finished"] = (dims, counts > 0, {"long_name": "whether any part of the point is finished"})
    pooled_over = [name for name in varying(results) if name not in kept]
    pooled = xr.Dataset(variables, coords, results.attrs | {"swept": " ".join(kept), "pooled": " ".join(pooled_over)})
    for axis in set(map(str, pooled.dims)) - set(dims):
        if (name := f"{axis}_count") in results.coords:
            pooled.coords[name] = (dims, by_point(results, name)[parts.first][groups], results[name].attrs)
        if (name := f"{axis}_number") in results.coords:
            pooled.coords[name] = results[name].variable
    return pooled


def pool(results: xr.Dataset) -> xr.Dataset:
    """Pool the points that differ only in `seed` and `offset`, such as those of a job array, into one estimate.

    Only finished points count. They may differ in size, and each is weighted by its realizations, trials or paths.
    A point that `min_errors` has ended counts with the realizations that it used.
    Counts are added, and rates, errors and intervals are computed anew, as if one job had made all the draws. So
    are the means of a `reduce` function. For `sobol`, their errors are NaN unless the parts differ in their seeds and
    agree in `count`.

    Parameters
    ----------
    results
        A result of `channel`, `detect`, `fgn`, `link` or `sobol` from `open` or `open_many`, or a selection of one.

    Returns
    -------
    xarray.Dataset
        The summaries under their usual names, without `seed`, `offset` and the stored samples. It has a dimension for
        each remaining parameter if they form a grid, and otherwise the dimension `point`. `parts` is the number of
        points that were pooled, and `total_realizations`, `total_trials`, `total_paths` or `total_count` is their
        combined size. Where no part is finished, `finished` is false and the summaries are NaN.

    Raises
    ------
    ResultError
        If the workload has nothing to pool, or if two parts share random numbers, as overlapping offsets do.

    Examples
    --------
    >>> pooled = sigsweep.pool(sigsweep.open_many("study-*.h5"))
    >>> ber = pooled.ber.sel(snr_db=10).item()
    """
    if not isinstance(results, xr.Dataset) or "workload" not in results.attrs or "finished" not in results.coords:
        raise ResultError("pool needs a Dataset from sigsweep.open or sigsweep.open_many, or a selection of one")
    if not (rule := RULES.get(results.attrs["workload"])):
        raise ResultError(
            f"a result of {results.attrs['workload']} has nothing to pool; only the summaries of {', '.join(RULES)} "
            "are sums over random draws"
        )
    if "pooled" in results.attrs:
        return results
    if not results["finished"].size:
        raise ResultError("the selection has no points to pool")
    if rule.size in results.attrs["swept"].split() and rule.size not in results.coords:
        raise ResultError(f"pooling needs the coordinate {rule.size}; select without dropping it")
    kept = _kept_parameters(results, rule)
    parts = Parts(results, kept, rule.size)
    _check_disjoint(parts, rule)
    return _as_dataset(parts, kept, rule)


def has_parts(results: xr.Dataset) -> bool:
    """Return whether the workload can be pooled, and the seed or the offset varies in this result."""
    return results.attrs["workload"] in RULES and bool(set(PART_NAMES) & set(varying(results)))
