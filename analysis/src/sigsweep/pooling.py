"""Pools the parts of a Monte Carlo study, which differ in `seed` or `offset`, into one estimate for each point.

A part is one finished point of the sweep. Its draws are its realizations, trials, paths or Sobol points.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr
from numpy.typing import NDArray

from . import reduced, theory
from .job import settings, sweep_dims, swept, varying
from .points import short
from .result import ResultError

Arrays = dict[str, NDArray[Any]]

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


def _flat(results: xr.Dataset, name: str) -> NDArray[Any]:
    """Return an array or a coordinate with the sweep's dimensions flattened into its first axis."""
    variable, sweep = results[name].variable, dict(results["finished"].sizes)
    inner = {dim: size for dim, size in variable.sizes.items() if dim not in sweep}
    values = variable.set_dims(sweep | inner).values  # type: ignore[no-untyped-call]
    return np.reshape(values, (results["finished"].size, *inner.values()))


def _parameter(results: xr.Dataset, name: str) -> NDArray[Any]:
    """Return a parameter's value at each point, whether it is swept or not."""
    if name in results.coords:
        return _flat(results, name)
    return np.full(results["finished"].size, settings(results.attrs).get(name, 0))


def _draws(results: xr.Dataset, size: str) -> NDArray[Any]:
    """Return each point's number of draws. That is its parameter `size`, unless `min_errors` has ended it earlier."""
    if f"used_{size}" in results.coords:
        return _flat(results, f"used_{size}")
    if _parameter(results, "min_errors").any():
        raise ResultError(f"pooling needs the coordinate used_{size}; select without dropping it")
    return _parameter(results, size)


def _group_numbers(results: xr.Dataset, names: list[str]) -> NDArray[np.intp]:
    """Number the combinations of the parameters `names` in order of appearance, and return each point's number."""
    numbers = np.zeros(results["finished"].size, np.intp)
    for name in names:
        codes, values = pd.factorize(_parameter(results, name), use_na_sentinel=False)
        numbers = pd.factorize(numbers * len(values) + codes)[0]
    return numbers


class _Parts:
    """The finished points of a result, in groups that each become one pooled point.

    Attributes
    ----------
    rows, groups, draws
        For each part, its position in the flattened sweep, the number of its group, and its number of draws.
    first
        For each group, the position of its first finished point, or of its first point if none is finished.
    """

    def __init__(self, results: xr.Dataset, kept: list[str], size: str) -> None:
        numbers = _group_numbers(results, kept)
        self.results, self.rows = results, np.flatnonzero(_flat(results, "finished"))
        self.groups, self.draws = numbers[self.rows], _draws(results, size)[self.rows].astype(np.int64)
        self.first = np.unique(numbers, return_index=True)[1]
        finished_groups, first_parts = np.unique(self.groups, return_index=True)
        self.first[finished_groups] = self.rows[first_parts]

    def __getitem__(self, name: str) -> NDArray[Any]:
        """Return each part's values of a summary."""
        return _flat(self.results, name)[self.rows]

    def has(self, *names: str) -> bool:
        """Return whether the result has all these summaries of its workload."""
        return all(name in self.results and name not in reduced.arrays(self.results) for name in names)

    def total(self, values: NDArray[Any]) -> NDArray[Any]:
        """Add up the parts' values in each group."""
        sums = np.zeros((len(self.first), *values.shape[1:]), values.dtype)
        np.add.at(sums, self.groups, values)
        return sums

    def mean(self, values: NDArray[Any]) -> NDArray[Any]:
        """Average the parts' values in each group, weighted by their draws. A group without parts gives NaN."""
        return np.asarray((self.total((values.T * self.draws).T).T / self.total(self.draws)).T)

    def variance(self, means: NDArray[Any], variances: NDArray[Any]) -> NDArray[Any]:
        """Return the variance of each group's draws: the mean of the parts' variances plus that of their means."""
        return self.mean(variances + (means - self.mean(means)[self.groups]) ** 2)

    def standard_error(self, means: NDArray[Any], errors: NDArray[Any], counts: NDArray[Any]) -> NDArray[Any]:
        """Return the standard error of each group's mean, if a part's is that of `counts` independent values.

        The counts must be proportional to the draws. K values have the variance (K - 1) error^2. That is 0 for K = 1,
        whose error is NaN.
        """
        within, total = np.where(counts > 1, (counts - 1) * errors.T**2, 0).T, self.total(counts)
        return np.asarray(np.sqrt(self.variance(means, within).T / np.where(total > 1, total - 1, np.nan)).T)

    def seeds(self, needs: dict[str, str]) -> NDArray[np.uint64]:
        """Return each part's point seed, or 0 if it lacks the settings `needs`, without which a seed has no effect."""
        results = self.results
        seeds = _parameter(results, "point_seed" if "point_seed" in results.coords else "seed").astype(np.uint64)
        for name, value in needs.items():
            seeds[_parameter(results, name) != value] = 0
        return seeds[self.rows]


def _pool_channel(parts: _Parts) -> Arrays:
    """Pool the counts of the receiver. `ber_stderr` is that of one job with all the parts' realizations."""
    pooled = {name: parts.total(parts[name]) for name in ("bit_errors", "bits") if parts.has(name)}
    if parts.has("ber"):
        pooled["ber"] = pooled["bit_errors"] / pooled["bits"] if len(pooled) == 2 else parts.mean(parts["ber"])
    if parts.has("ber", "ber_stderr"):
        pooled["ber_stderr"] = parts.standard_error(parts["ber"], parts["ber_stderr"], parts.draws)
    if parts.has("evm"):
        pooled["evm"] = np.sqrt(parts.mean(parts["evm"] ** 2))
    return pooled


def _pool_detect(parts: _Parts) -> Arrays:
    """Pool the hits and the false alarms, and compute Wilson's interval from all the trials."""
    trials = parts.total(parts.draws)
    pooled = {
        name: parts.total(np.rint(parts[name] * parts.draws)) / trials for name in ("pd", "pfa") if parts.has(name)
    }
    if parts.has("pd"):
        pooled["pd_low"], pooled["pd_high"] = theory.wilson_interval(pooled["pd"], trials)
    return pooled


def _pool_fgn(parts: _Parts) -> Arrays:
    """Estimate H from the pooled autocovariance r, by the formulas of docs/fgn.md. The second needs only two lags."""
    lags = parts.results.coords.get("lag_number")
    if not parts.has("autocovariance") or lags is None or not lags.ndim:
        return {}
    by_lag = dict(zip(lags.values.tolist(), parts.mean(parts["autocovariance"]).T, strict=True))
    r = [by_lag.get(lag, np.full(len(parts.first), np.nan)) for lag in range(4)]
    ratio = (2 * r[0] + r[1] - 2 * r[2] - r[3]) / (r[0] - r[1])
    ratio = np.where(np.isnan(ratio), 2 + 2 * r[1] / r[0], ratio)
    return {"hurst_estimate": np.log2(np.where(ratio > 0, ratio, np.nan)) / 2}


def _pool_link(parts: _Parts) -> Arrays:
    """Add the counts, and compute Wilson's interval from all the blocks. Some means are over the transmissions."""
    counts = ("blocks", "block_errors", "undetected_errors", "transmissions")
    pooled = {name: parts.total(parts[name]) for name in counts if parts.has(name)}
    if parts.has("bler"):
        blocks = parts.total(parts.draws)
        pooled["bler"] = parts.total(np.rint(parts["bler"] * parts.draws)) / blocks
        pooled["bler_low"], pooled["bler_high"] = theory.wilson_interval(pooled["bler"], blocks)
    for name in ("throughput", "throughput_bps", "mean_iterations"):
        if parts.has(name, "transmissions"):
            pooled[name] = parts.total(parts[name] * parts["transmissions"]) / pooled["transmissions"]
    return pooled


def _pool_sobol(parts: _Parts) -> Arrays:
    """Pool the variances about the pooled means."""
    return {
        f"{kind}_variance": parts.variance(parts[f"{kind}_mean"], parts[f"{kind}_variance"])
        for kind in ("sample", "overall")
        if parts.has(f"{kind}_mean", f"{kind}_variance")
    }


@dataclass(frozen=True)
class _Rule:
    """How the summaries of one workload are pooled."""

    size: str  # The parameter that gives a part's number of draws.
    others: Callable[[_Parts], Arrays]  # Pools the summaries that are neither means nor constants.
    means: tuple[str, ...] = ()  # The summaries that are means over the draws.
    constants: tuple[str, ...] = ()  # The summaries that do not depend on the random numbers.
    seed_needs: dict[str, str] = field(default_factory=dict)  # The settings without which the seed has no effect.
    replicates: str | None = None  # The parameter that counts the replicates, if only those are independent.


_RULES = {
    "channel": _Rule(
        "realizations", _pool_channel, ("output_power", "clipped"), ("path_delay_s", "filter_delay", "sample_rate_hz")
    ),
    "detect": _Rule("trials", _pool_detect, constants=("pd_theory", "threshold", "sample_rate_hz")),
    "fgn": _Rule("paths", _pool_fgn, ("autocovariance", "variance")),
    "link": _Rule(
        "realizations",
        _pool_link,
        ("first_bler", "ber"),
        ("transport_block_bits", "transmitted_bits", "bits_per_symbol", "base_graph", "lifting", "code_blocks"),
    ),
    "sobol": _Rule(
        "count", _pool_sobol, ("sample_mean", "overall_mean"), seed_needs={"scramble": "owen"}, replicates="replicates"
    ),
}


def _kept_parameters(results: xr.Dataset, rule: _Rule) -> list[str]:
    """Return the swept parameters that the pooled result keeps.

    Parts may differ in their size and their organisation. Such a parameter is kept if it was swept for its own sake,
    which shows in two points that differ in nothing else.
    """
    names = swept(results)
    for name in [name for name in (*_ORGANISATION, rule.size) if name in varying(results)]:
        others = [each for each in names if each != name]
        if _group_numbers(results, others).max() == _group_numbers(results, names).max():
            names = others
    return [name for name in names if name not in PART_NAMES]


def _part_label(results: xr.Dataset, row: int, size: str) -> str:
    """Name a part by its seed, its offset, its size and its file."""
    label = ", ".join(f"{name} = {short(_parameter(results, name)[row].item())}" for name in (*PART_NAMES, size))
    return f"({label}" + (f", in {_flat(results, 'file')[row]})" if "file" in results.coords else ")")


def _check_disjoint(parts: _Parts, rule: _Rule) -> None:
    """Raise ResultError if two parts of a group have the same point seed, and ranges of draws that overlap."""
    results = parts.results
    seeds, offsets = parts.seeds(rule.seed_needs), _parameter(results, "offset")[parts.rows]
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


def _layout(parts: _Parts, kept: list[str]) -> tuple[list[str], NDArray[np.intp], dict[str, Any]]:
    """Return the pooled sweep's dimensions, the group at each position along them, and the parameters' coordinates.

    The groups form a grid if they cover every combination of the parameters' values, and otherwise the axis `point`.
    """
    results, count = parts.results, len(parts.first)
    values = {name: _flat(results, name)[parts.first] for name in kept if results[name].ndim}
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


def _replicate_counts(parts: _Parts, rule: _Rule, parameter: str) -> NDArray[Any]:
    """Return each part's number of replicates, or NaN if its group's replicates are not independent and alike.

    Parts with one seed share their scrambles, and the summaries do not tell how their errors are correlated.
    """
    frame = pd.DataFrame({"seed": parts.seeds(rule.seed_needs), "draws": parts.draws}).groupby(parts.groups)
    alike = (frame["seed"].transform("nunique") == frame["seed"].transform("size")) & (
        frame["draws"].transform("nunique") == 1
    )
    return np.where(alike, _parameter(parts.results, parameter)[parts.rows], np.nan)


def _pool_reduced(parts: _Parts, rule: _Rule) -> Arrays:
    """Pool the means of a `reduce` function, and their standard errors."""
    pooled = {}
    for name in reduced.names(parts.results):
        if name in ("parts", f"total_{rule.size}"):
            raise ResultError(f"the function's result {name} cannot be pooled, because a pooled result uses that name")
        counts = _replicate_counts(parts, rule, rule.replicates) if rule.replicates else parts.draws
        pooled[name] = parts.mean(parts[name])
        pooled[f"{name}_stderr"] = parts.standard_error(parts[name], parts[f"{name}_stderr"], counts)
    return pooled


def _pooled_summaries(parts: _Parts, rule: _Rule) -> Arrays:
    """Return each group's summaries, in the order of the result's arrays. A group without parts has NaN."""
    with np.errstate(divide="ignore", invalid="ignore"):
        pooled = rule.others(parts) | {name: parts.mean(parts[name]) for name in rule.means if parts.has(name)}
        pooled |= _pool_reduced(parts, rule)
    pooled |= {name: _flat(parts.results, name)[parts.first] for name in rule.constants if parts.has(name)}
    if not (finished := parts.total(parts.draws) > 0).all():
        pooled = {name: np.where(finished, values.T, np.nan).T for name, values in pooled.items()}
    return {name: pooled[name] for name in map(str, parts.results.data_vars) if name in pooled}


def _as_dataset(parts: _Parts, kept: list[str], rule: _Rule) -> xr.Dataset:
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
            pooled.coords[name] = (dims, _flat(results, name)[parts.first][groups], results[name].attrs)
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
    if not (rule := _RULES.get(results.attrs["workload"])):
        raise ResultError(
            f"a result of {results.attrs['workload']} has nothing to pool; only the summaries of {', '.join(_RULES)} "
            "are sums over random draws"
        )
    if "pooled" in results.attrs:
        return results
    if not results["finished"].size:
        raise ResultError("the selection has no points to pool")
    if rule.size in results.attrs["swept"].split() and rule.size not in results.coords:
        raise ResultError(f"pooling needs the coordinate {rule.size}; select without dropping it")
    kept = _kept_parameters(results, rule)
    parts = _Parts(results, kept, rule.size)
    _check_disjoint(parts, rule)
    return _as_dataset(parts, kept, rule)


def has_parts(results: xr.Dataset) -> bool:
    """Return whether the workload can be pooled, and the seed or the offset varies in this result."""
    return results.attrs["workload"] in _RULES and bool(set(PART_NAMES) & set(varying(results)))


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
