"""Reads one result file, and tells its valid values from padding and unfinished work.

docs/result-file.md describes the format. A job is a sweep of points, and each point is computed in units. A unit writes
one hyperslab of each stored array, and a point's summaries are written when all its units are done.
"""

import json
import os
from abc import ABC, abstractmethod
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import h5netcdf
import h5py
import numpy as np
from numpy.typing import NDArray
from xarray.backends import CachingFileManager

from . import legacy, text
from .errors import ResultError
from .hyperslabs import Index, read_outer

FORMAT_VERSION = 1  # The newest format of result files that this package reads.

# A running job holds the file's lock, so files are opened without locking. HDF5 refuses to open one file both with and
# without locking through the same driver. The stdio driver is not the default, so the caller's own h5py or xarray can
# have the file open at the same time.
ACCESS = {"locking": False, "driver": "stdio"}

PathLike = str | os.PathLike[str]


@dataclass(frozen=True)
class Workload:
    """What a result file records about its workload, in the attributes of the group `progress`."""

    axes: tuple[str, ...]  # The workload's axes, in the order of the columns of progress/lengths.
    stored: tuple[str, ...]  # The arrays that units write in hyperslabs. All other outputs are summaries.
    columns: tuple[str, ...]  # The summaries that are columns of the result table.
    table_axis: str  # The axis along which the result table has rows, or "" if it has one row for each point.
    table_filter: str  # The flag along that axis which says whether the table has a row, or "".


@dataclass(frozen=True)
class Array:
    """The metadata of one array in a result file."""

    dims: tuple[str, ...]  # The array's axes, without the leading axis `point`.
    dtype: np.dtype[Any]
    attrs: dict[str, Any]

    @property
    def is_text(self) -> bool:
        return self.dtype.kind == "S"


def _check_format(path: Path) -> None:
    """Raise ResultError unless the file is a sigsweep result in a format that this package reads."""
    with path.open("rb"):  # If the file cannot be read, this raises an OSError that gives the reason.
        pass
    if not h5py.is_hdf5(path):
        raise ResultError(f"{path} is not an HDF5 file; give the result file that `sigsweep run` wrote")
    with h5py.File(path, **ACCESS) as file:
        version, workload = file.attrs.get("format_version"), file.attrs.get("workload")
    if not isinstance(version, np.integer):
        raise ResultError(f"{path} is an HDF5 file, but not a sigsweep result")
    if version > FORMAT_VERSION:
        raise ResultError(
            f"{path} has format {version}, but this package reads only formats up to {FORMAT_VERSION}; "
            "upgrade the Python package sigsweep"
        )
    if not isinstance(workload, str):
        raise ResultError(f"{path} is an HDF5 file, but not a sigsweep result")


def _open_netcdf(path: Path, mode: str) -> Any:
    return h5netcdf.File(path, mode, decode_vlen_strings=True, **ACCESS)


def _read_parameters(file: Any) -> str:
    """Return the stored job as JSON text. Raises ValueError or KeyError if it is damaged."""
    if "parameters" not in file.attrs:
        return legacy.parameters(file.attrs["job"], file.attrs["workload"])
    json.loads(file.attrs["parameters"])[file.attrs["workload"]]
    return str(file.attrs["parameters"])


def _read_table_axis(file: Any, columns: tuple[str, ...]) -> str:
    """Return the axis of the table's rows. A file that does not name it shows it in the dimensions of its columns."""
    if "table_axis" in file["progress"].attrs:
        return str(file["progress"].attrs["table_axis"])
    dims = [dim for name in columns if name in file.variables for dim in file[name].dimensions]
    return next((str(dim) for dim in dims if dim != "point"), "")


def _leading_units(checksums: Any, first: int, end: int) -> int:
    """Return how many units from `first` on have a checksum, up to the first that has none or to `end`."""
    block = 2**13
    for start in range(first, end, block):
        if len(missing := np.flatnonzero(checksums[start : min(end, start + block)] == 0)):
            return int(start + missing[0] - first)
    return int(end - first)


class BaseResult(ABC):
    """The results of one job, in a file or in memory.

    Attributes
    ----------
    path, attrs, workload
        The path that messages name, the root attributes of a file, and what it records about its workload.
    finished
        For each point, whether its summaries are written.
    units_done, units_in_all
        How many units are done, and how many the job has. A point that may yet stop on errors counts with its cap.
    stopping_axis
        The axis along which `min_errors` ends points early, or "" if the job has no such rule.
    used_units
        If the job has that rule, the number of units that each point's summaries cover.
    seconds
        The time spent computing, in seconds.
    lengths, unit_shapes
        The valid length of each axis at each point, and that of a unit, indexed as [point, axis].
    swept, scales
        The values and the attributes of each swept parameter, and of each labelled axis such as `prn`.
    arrays
        The metadata of each output, by name.
    input_sizes
        The size of each file that the job read, in bytes.
    function_fingerprint
        The size and the hashes of the file of the job's `reduce` function, if it has one.
    hashed_seeds
        The seed of each point if the job has `point_seeds = "hashed"`, and otherwise None.
    """

    path: Path
    attrs: dict[str, Any]
    workload: Workload
    finished: NDArray[np.bool_]
    units_done: int
    units_in_all: int
    stopping_axis: str
    used_units: Index
    seconds: float
    lengths: Index
    unit_shapes: Index
    swept: dict[str, tuple[NDArray[Any], dict[str, Any]]]
    scales: dict[str, tuple[NDArray[Any], dict[str, Any]]]
    arrays: dict[str, Array]
    input_sizes: list[int]
    function_fingerprint: str | None = None
    hashed_seeds: NDArray[Any] | None

    def _note_reduced(self, schema: str | None) -> None:
        """Set the attribute `reduced` to the names that the job's function returns. Its schema has a line for each."""
        if schema:
            self.attrs["reduced"] = " ".join(line.split()[0] for line in schema.splitlines())

    def close(self) -> None:  # noqa: B027
        """Close the file, if there is one. A later read opens it again."""

    def length(self, axis: str) -> Index:
        """Return the valid length of `axis` at each point. A file does not record the axes of text that it lacks."""
        if axis not in self.workload.axes:
            return np.zeros(len(self.finished), np.intp)
        return self.lengths[:, self.workload.axes.index(axis)]

    def used_length(self, axis: str) -> Index:
        """Return how much of `axis` each point's summaries cover, which is 0 if the point is not finished."""
        length = self.length(axis)
        if axis == self.stopping_axis:
            length = np.minimum(length, self.used_units * self.unit_shapes[:, self.workload.axes.index(axis)])
        return np.where(self.finished, length, 0)

    @abstractmethod
    def read(self, name: str, indices: list[Index]) -> NDArray[Any]:
        """Read values of the array `name` as they are stored, including padding and unfinished work.

        `indices` holds an ascending array of point numbers, and then one of indices for each axis. Every combination of
        them is read, as with `numpy.ix_`.
        """

    def is_data(self, name: str, indices: list[Index]) -> NDArray[np.bool_]:
        """Return a mask that is true for valid values, and false for padding and unfinished work.

        The arguments are those of `read`, and the mask broadcasts to the shape that `read` returns.
        """
        dims, (points, *inner) = self.arrays[name].dims, np.ix_(*indices)
        finished = self.finished[points]
        valid = np.ones_like(finished) if name in self.workload.stored else finished
        for dim, index in zip(dims, inner, strict=True):
            if index.max() >= self.length(dim)[points].min():
                valid = valid & (index < self.length(dim)[points])
        return valid


class Result(BaseResult):
    """One open result file.

    The checkpoint is read once, when the file is opened. Work that a running job finishes later does not count as valid
    data until the file is opened again.
    """

    def __init__(self, path: PathLike) -> None:
        self.path = Path(path)
        self._manager = CachingFileManager(_open_netcdf, self.path.absolute(), mode="r")
        try:
            _check_format(self.path)
            self._read_metadata(self._manager.acquire())
        except (OSError, KeyError, IndexError, RuntimeError, ValueError) as error:
            self.close()
            if isinstance(error, ResultError) or getattr(error, "filename", None):
                raise
            raise ResultError(f"{self.path} cannot be read, because it was cut short or is damaged") from error

    def _read_metadata(self, file: Any) -> None:
        """Read the checkpoint, the partition into units and the description of each array, but none of the outputs."""
        self.attrs = {name: file.attrs[name] for name in ("workload", "job", "swept", "sigsweep_version", "device")}
        progress = file["progress"]
        self.attrs["parameters"] = _read_parameters(file)
        self._note_reduced(progress.attrs.get("reduced"))
        axes, stored, columns = (tuple(progress.attrs[name].split()) for name in ("axes", "slabs", "columns"))
        self.workload = Workload(
            axes, stored, columns, _read_table_axis(file, columns), progress.attrs.get("table_filter", "")
        )
        self.input_sizes = [int(line.split()[0], 16) for line in progress.attrs["inputs"].splitlines()]
        self.function_fingerprint = progress.attrs["inputs"].splitlines()[0] if "reduced" in self.attrs else None
        self.hashed_seeds = file["point_seed"][:] if "point_seed" in file.variables else None
        self.finished = progress["finished"][:] != 0
        self.seconds = float(progress["seconds"][0])
        self.lengths = progress["lengths"][:].astype(np.intp)
        self.unit_shapes = progress["steps"][:].astype(np.intp)
        # This is the number of units along each axis. An empty axis of text has one.
        self._unit_grids = np.maximum(1, -(-self.lengths // self.unit_shapes))
        self._first_unit = np.r_[0, np.cumsum(self._unit_grids.prod(axis=1))]
        self.stopping_axis = progress.attrs.get("item_axis", "")
        if self.stopping_axis:
            self._count_used_units(progress)
        else:
            self._done = progress["checksum"][:] != 0
            self.units_done, self.units_in_all = int(self._done.sum()), len(self._done)
        arrays = {
            name: Array(
                variable.dimensions[1:], variable.dtype, {key: variable.attrs[key] for key in ("units", "long_name")}
            )
            for name, variable in file.variables.items()
        }
        self.swept = {
            name: (self._decode_values(file[name][:]), arrays[name].attrs) for name in self.attrs["swept"].split()
        }
        self.scales = {name: (file[name][:], arrays[name].attrs) for name in self.workload.axes if name in arrays}
        others = {"point_seed", *self.swept, *self.scales, *(f"{axis}_count" for axis in self.workload.axes)}
        self.arrays = {name: array for name, array in arrays.items() if name not in others}

    def _count_used_units(self, progress: Any) -> None:
        """Count the units of a job that stops on errors, without reading the many that it has not used."""
        caps, checksums = np.diff(self._first_unit), progress["checksum"]
        self.used_units = np.where(self.finished, progress["used_units"][:].astype(np.intp), 0)
        begun = (
            _leading_units(checksums, *self._first_unit[point : point + 2]) for point in np.flatnonzero(~self.finished)
        )
        self.units_done = int(self.used_units.sum()) + sum(begun)
        self.units_in_all = int(np.where(self.finished, self.used_units, caps).sum())

    @staticmethod
    def _decode_values(values: NDArray[Any]) -> NDArray[Any]:
        """Convert a swept parameter's values from their stored types: bytes to str, and int8 to bool."""
        if values.dtype.kind == "S":
            return text.decoded(values).astype(object)
        return values.astype(bool) if values.dtype == np.int8 else values

    def close(self) -> None:
        self._manager.close()

    def read(self, name: str, indices: list[Index]) -> NDArray[Any]:
        try:
            return read_outer(self._manager.acquire()[name], indices)
        except (OSError, KeyError) as error:
            raise ResultError(f"{self.path}: cannot read the array {name}: {error}") from error

    def is_data(self, name: str, indices: list[Index]) -> NDArray[np.bool_]:
        valid, finished = super().is_data(name, indices), self.finished[indices[0]]
        dims, inner = self.arrays[name].dims, np.ix_(*indices)[1:]
        if name in self.workload.stored and not finished.all():
            valid = np.broadcast_to(valid, [len(index) for index in indices]).copy()
            for row in np.flatnonzero(~finished):
                valid[row] &= self._units_done(indices[0][row], dict(zip(dims, inner, strict=True)))[0]
        return valid

    def _units_done(self, point: int, indices: dict[str, Index]) -> NDArray[np.bool_]:
        """Return, for the given indices of one point's array, whether the unit that writes each value is done.

        If the array lacks one of the workload's axes, the first unit along that axis writes it.
        """
        grid, unit_shape = self._unit_grids[point], self.unit_shapes[point]
        done = self._done[self._first_unit[point] : self._first_unit[point + 1]].reshape(grid)
        origin = np.zeros((1,) * (1 + len(indices)), np.intp)
        key = tuple(
            np.minimum(indices[axis] // unit_length, count - 1) if axis in indices and count > 1 else origin
            for axis, unit_length, count in zip(self.workload.axes, unit_shape, grid, strict=True)
        )
        return np.asarray(done[key])
