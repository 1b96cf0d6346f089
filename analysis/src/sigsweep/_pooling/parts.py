"""Groups the parts of a study, and adds up or averages their summaries. It knows no workload."""

from typing import Any

import numpy as np
import pandas as pd
import xarray as xr
from numpy.typing import NDArray

from .. import reduced
from ..errors import ResultError
from ..job import settings

Arrays = dict[str, NDArray[Any]]


def by_point(results: xr.Dataset, name: str) -> NDArray[Any]:
    """Return an array or a coordinate with the sweep's dimensions flattened into its first axis."""
    variable, sweep = results[name].variable, dict(results["finished"].sizes)
    inner = {dim: size for dim, size in variable.sizes.items() if dim not in sweep}
    values = variable.set_dims(sweep | inner).values  # type: ignore[no-untyped-call]
    return np.reshape(values, (results["finished"].size, *inner.values()))


def parameter_by_point(results: xr.Dataset, name: str) -> NDArray[Any]:
    """Return a parameter's value at each point, whether it is swept or not."""
    if name in results.coords:
        return by_point(results, name)
    return np.full(results["finished"].size, settings(results.attrs).get(name, 0))


def _draws(results: xr.Dataset, size: str) -> NDArray[Any]:
    """Return each point's number of draws. That is its parameter `size`, unless `min_errors` has ended it earlier."""
    if f"used_{size}" in results.coords:
        return by_point(results, f"used_{size}")
    if parameter_by_point(results, "min_errors").any():
        raise ResultError(f"pooling needs the coordinate used_{size}; select without dropping it")
    return parameter_by_point(results, size)


def group_numbers(results: xr.Dataset, names: list[str]) -> NDArray[np.intp]:
    """Number the combinations of the parameters `names` in order of appearance, and return each point's number."""
    numbers = np.zeros(results["finished"].size, np.intp)
    for name in names:
        codes, values = pd.factorize(parameter_by_point(results, name), use_na_sentinel=False)
        numbers = pd.factorize(numbers * len(values) + codes)[0]
    return numbers


class Parts:
    """The finished points of a result, in groups that each become one pooled point.

    Attributes
    ----------
    rows, groups, draws
        For each part, its position in the flattened sweep, the number of its group, and its number of draws.
    first
        For each group, the position of its first finished point, or of its first point if none is finished.
    """

    def __init__(self, results: xr.Dataset, kept: list[str], size: str) -> None:
        numbers = group_numbers(results, kept)
        self.results, self.rows = results, np.flatnonzero(by_point(results, "finished"))
        self.groups, self.draws = numbers[self.rows], _draws(results, size)[self.rows].astype(np.int64)
        self.first = np.unique(numbers, return_index=True)[1]
        finished_groups, first_parts = np.unique(self.groups, return_index=True)
        self.first[finished_groups] = self.rows[first_parts]

    def __getitem__(self, name: str) -> NDArray[Any]:
        """Return each part's values of a summary."""
        return by_point(self.results, name)[self.rows]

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
        seeds = parameter_by_point(results, "point_seed" if "point_seed" in results.coords else "seed").astype(
            np.uint64
        )
        for name, value in needs.items():
            seeds[parameter_by_point(results, name) != value] = 0
        return seeds[self.rows]
