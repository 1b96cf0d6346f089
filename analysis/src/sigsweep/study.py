"""Joins the points of one or more result files into a single sweep, which is called a study."""

import glob
import re
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from . import job, legacy, text, workloads
from .errors import ResultError
from .hyperslabs import Index
from .result import Array, BaseResult, PathLike, Result

Paths = PathLike | Iterable[PathLike]


def _natural_sort_key(name: str) -> list[str | int]:
    """Return a sort key that compares digits as numbers, so that "task-2" comes before "task-10"."""
    return [int(part) if i % 2 else part for i, part in enumerate(re.split(r"(\d+)", name))]


def expand(paths: Paths) -> list[PathLike]:
    """Turn one path, several paths or a glob pattern into a list of paths.

    A string is a pattern unless a file has exactly that name. Its matches are sorted with numbers in numerical order. A
    pattern without matches is returned as it is, so that opening it reports the missing file.
    """
    if not isinstance(paths, str):
        return list(paths) if isinstance(paths, Iterable) else [paths]
    found: list[PathLike] = [*(glob.glob(glob.escape(paths)) or sorted(glob.glob(paths), key=_natural_sort_key))]  # noqa: PTH207
    return found or [paths]


class Study:
    """One or more result files of the same workload, whose points are numbered consecutively in file order.

    Attributes
    ----------
    results, first
        The open files, and the first of them.
    starts
        The number of each file's first point, followed by the total number of points.
    finished
        For each point, whether its summaries are written.
    parameters
        A DataFrame with a row for each point, and a column for each parameter that is swept or differs between files.
    """

    def __init__(self, paths: Iterable[PathLike | BaseResult]) -> None:
        self.results = [path if isinstance(path, BaseResult) else Result(path) for path in paths]
        if not self.results:
            raise ResultError("no result file was given")
        self.first = self.results[0]
        _drop_added_arrays(self.results)
        for other in self.results[1:]:
            _check_compatible(self.first, other)
        self._lacking = _share_optional_arrays(self.results)
        self.starts = np.cumsum([0, *(len(result.finished) for result in self.results)])
        self.finished = np.concatenate([result.finished for result in self.results])
        self.parameters = self._parameters()
        for name in self.first.arrays.keys() & set(self.parameters) & set(self.first.attrs.get("reduced", "").split()):
            raise ResultError(
                f"the files cannot be joined: they differ in {name}, which also names a function's result"
            )

    def close(self) -> None:
        """Close all the files."""
        for result in self.results:
            result.close()

    def _parameters(self) -> pd.DataFrame:
        """Build the table `parameters`. Those that differ between files come first, and an unset one is NaN."""
        fixed = [job.settings(result.attrs) for result in self.results]
        names = dict.fromkeys(name for settings in fixed for name in settings)
        # These two parameters say the same, unless the seeds are hashed. Both together would spoil a grid.
        is_hashed = any(settings.get("point_seeds") == "hashed" for settings in fixed)
        names.pop("independent_points" if is_hashed else "point_seeds", None)
        differing = [name for name in names if any(each.get(name) != fixed[0].get(name) for each in fixed)]
        names = dict.fromkeys([*differing, *(name for result in self.results for name in result.swept)])
        frames = [
            pd.DataFrame(
                {name: result.swept[name][0] if name in result.swept else settings.get(name, np.nan) for name in names},
                index=range(len(result.finished)),
            )
            for result, settings in zip(self.results, fixed, strict=True)
        ]
        return pd.concat(frames, ignore_index=True)

    def parameter_attrs(self, name: str) -> dict[str, Any]:
        """Return a parameter's `units` and `long_name`. The dictionary is empty if no file sweeps the parameter."""
        return next((result.swept[name][1] for result in self.results if name in result.swept), {})

    def point_seeds(self) -> NDArray[np.uint64] | None:
        """Return the seed of each point's random numbers, or None if that is the parameter `seed` at every point."""
        if all(job.settings(result.attrs).get("point_seeds", "shared") == "shared" for result in self.results):
            return None
        return np.concatenate([_point_seeds(result) for result in self.results])

    def files(self) -> NDArray[np.object_]:
        """Return, for each point, the path of the file that holds it."""
        return np.repeat(np.array([str(result.path) for result in self.results], object), np.diff(self.starts))

    def length(self, axis: str) -> Index:
        """Return the valid length of `axis` at each point."""
        return np.concatenate([result.length(axis) for result in self.results])

    def has_gaps(self, name: str) -> bool:
        """Return whether the array `name` may have gaps, from padding, unfinished work or a file without it."""
        if any(name in lacking for lacking in self._lacking):
            return True
        return not self.finished.all() or any(np.ptp(self.length(dim)) for dim in self.first.arrays[name].dims)

    def dtype(self, name: str) -> np.dtype[Any]:
        """Return the type in which the array `name` is presented.

        As in xarray, integers become floats if some may be missing, so that they can hold NaN. Otherwise int8, the
        stored type of flags, becomes bool. Text becomes objects of the class str.
        """
        if self.first.arrays[name].is_text:
            return np.dtype(object)
        stored = np.result_type(*(result.arrays[name].dtype for result in self.results))
        if self.has_gaps(name):
            return np.result_type(stored, np.float32)
        return np.dtype(bool) if stored == np.int8 else stored

    def read(self, name: str, indices: list[Index], dtype: np.dtype[Any]) -> NDArray[Any]:
        """Read values of the array `name` as `dtype`, with NaN or empty text for padding and unfinished work.

        `indices` holds an ascending array of point numbers, and then one of indices for each axis. Every combination of
        them is read, as with `numpy.ix_`.
        """
        points, *inner = indices
        if len(self.results) == 1:
            return _read_masked(self.first, name, indices, dtype)
        values = np.empty([len(index) for index in indices], dtype)
        edges = np.searchsorted(points, self.starts)
        for i in np.flatnonzero(np.diff(edges)):
            result, rows = self.results[i], slice(edges[i], edges[i + 1])
            if name in self._lacking[i]:
                values[rows] = _missing(dtype)
                continue
            # This file's axes may be shorter than the study's. Indices beyond them read as missing.
            in_file = [
                index[index < result.length(dim).max()]
                for dim, index in zip(result.arrays[name].dims, inner, strict=True)
            ]
            if any(len(kept) < len(index) for kept, index in zip(in_file, inner, strict=True)):
                values[rows] = _missing(dtype)
            if all(map(len, in_file)):
                key = (rows, *(slice(len(kept)) for kept in in_file))
                values[key] = _read_masked(result, name, [points[rows] - self.starts[i], *in_file], dtype)
        return values


def _point_seeds(result: BaseResult) -> NDArray[np.uint64]:
    """Return the seed of each point of one file, by the rule that its parameter `point_seeds` names."""
    if result.hashed_seeds is not None:
        return result.hashed_seeds.astype(np.uint64)
    settings, points = job.settings(result.attrs), np.arange(len(result.finished), dtype=np.uint64)
    seeds = np.asarray(result.swept["seed"][0] if "seed" in result.swept else settings["seed"], np.uint64)
    return seeds + (points if settings["point_seeds"] == "consecutive" else np.zeros_like(points))


def _missing(dtype: np.dtype[Any]) -> Any:
    """Return the value that stands for padding and unfinished work in this type."""
    return {"O": "", "c": complex(np.nan, np.nan)}.get(dtype.kind, np.nan)


def _read_masked(result: BaseResult, name: str, indices: list[Index], dtype: np.dtype[Any]) -> NDArray[Any]:
    """Read from one file, and replace padding and unfinished work by NaN or empty text."""
    stored, valid = result.read(name, indices), result.is_data(name, indices)
    values = (text.decoded(stored) if result.arrays[name].is_text else stored).astype(dtype, copy=False)
    if not valid.all():
        np.copyto(values, _missing(dtype), where=~valid)
    return values


def _drop_added_arrays(results: list[BaseResult]) -> None:
    """Hide the arrays that only the newer of the files have, so that these can be joined with the older."""
    for name in legacy.ADDED_ARRAYS.get(results[0].attrs["workload"], ()):
        if not all(name in result.arrays for result in results):
            for result in results:
                result.arrays.pop(name, None)


def _optional_arrays(result: BaseResult) -> dict[str, Array]:
    """Return a file's arrays that other files of its study may lack: all text, and those that its workload lists."""
    listed = workloads.OPTIONAL_ARRAYS.get(result.attrs["workload"], set())
    return {name: array for name, array in result.arrays.items() if array.is_text or name in listed}


def _share_optional_arrays(results: list[BaseResult]) -> list[set[str]]:
    """List every file's optional arrays in all files, and return for each file the names of those that it lacks."""
    shared = {name: array for result in results for name, array in _optional_arrays(result).items()}
    lacking = [shared.keys() - result.arrays.keys() for result in results]
    for result in results:
        result.arrays = result.arrays | shared
    return lacking


def _array_axes(result: BaseResult) -> dict[str, tuple[str, ...]]:
    optional = _optional_arrays(result)
    return {name: array.dims for name, array in result.arrays.items() if name not in optional}


def _check_compatible(first: BaseResult, other: BaseResult) -> None:
    """Raise ResultError unless the two files have the same workload, required arrays and axis labels."""
    differences = {
        "comes from another workload": other.attrs["workload"] != first.attrs["workload"],
        "was computed by another version of the function's file": (
            other.function_fingerprint != first.function_fingerprint
            and job.settings(other.attrs).get("reduce.function") == job.settings(first.attrs).get("reduce.function")
        ),
        "holds other arrays": _array_axes(other) != _array_axes(first),
    }
    for name in first.scales.keys() & other.scales.keys():
        (labels, attrs), (other_labels, _) = first.scales[name], other.scales[name]
        differences[f"has other values of {name} ({attrs['long_name']})"] = not np.array_equal(labels, other_labels)
    for difference, differs in differences.items():
        if differs:
            raise ResultError(f"{other.path} {difference} than {first.path}, so the two files cannot be joined")
