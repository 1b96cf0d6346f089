"""Computes a whole job into memory, and presents it as `open` presents a result file."""

import os
import time
import warnings
from collections.abc import Mapping
from contextlib import closing
from pathlib import Path
from typing import Any

import numpy as np
import xarray as xr
from numpy.typing import NDArray

from ._binding import abi, array_libraries, job_text, memory
from ._binding.handle import Handle, listed
from ._binding.outputs import size_of
from ._binding.reducer import Reducer
from .dataset import as_dataset
from .errors import JobError, JobWarning
from .hyperslabs import Index, read_outer
from .job import settings
from .result import Array, BaseResult, PathLike, Workload
from .study import Study


def compute(job: PathLike | Mapping[str, Any], *, device: str = "auto") -> xr.Dataset:
    """Compute a job in this process, and return what `open` would give for its result file. No file is written.

    Parameters
    ----------
    job
        The path of a job file, or a dict that is shaped like one. It may have `sweep` and `reduce` groups. In a dict,
        values and input arrays are given as to `Simulator`, and paths start at the working directory.
    device
        "gpu", "cpu", or "auto" for a GPU if there is one.

    Returns
    -------
    xarray.Dataset
        The results of all points, in the host's memory. `open` describes its layout.

    Raises
    ------
    JobError
        If the job is wrong. An exception of the job's `reduce` function is raised as it is.
    MemoryError
        If the results do not fit in memory.

    Examples
    --------
    >>> results = sigsweep.compute({"fgn": {"paths": 64}, "sweep": {"hurst": [0.3, 0.7]}})
    >>> estimate = results.hurst_estimate.sel(hurst=0.3).item()
    """
    if not isinstance(job, Mapping | str | os.PathLike):
        raise JobError(f"a job must be the path of a job file or a dict, not {type(job).__name__}")
    source = job_text.job_of_dict(job) if isinstance(job, Mapping) else job_text.job_of_file(job)
    with Reducer(prints_tracebacks=False) as reducer, closing(Handle(device)) as handle:
        try:
            handle.set_reducer(reducer.callbacks)
            handle.set_job(source)
            warned = _warn(handle, 0)
            result = MemoryResult(handle, Path(os.fsdecode(source.path or "job")))
            _warn(handle, warned)  # The results may have added some.
        except MemoryError as error:
            advice = "store less, or run the job into a file, or compute it in parts with Simulator.batches"
            raise MemoryError(f"{error}; {advice}") from error
    results = as_dataset(Study([result])).load()
    results.set_close(None)
    return results


def _warn(handle: Handle, first: int) -> int:
    """Issue the job's warnings from number `first` on, and return how many it has."""
    messages = handle.warnings()
    for message in messages[first:]:
        warnings.warn(message, JobWarning, stacklevel=3)
    return len(messages)


def _labels(described: dict[str, Any]) -> dict[str, Any]:
    return {key: described[key] for key in ("units", "long_name")}


def _swept_values(described: dict[str, Any]) -> NDArray[Any]:
    return np.array(described["values"], object if described["type"] == "bytes" else described["type"])


class MemoryResult(BaseResult):
    """All points of a handle's job, which are computed when this is made. Its arrays are padded as in a file."""

    def __init__(self, handle: Handle, path: Path) -> None:
        description, self.path = handle.describe(), path
        self._describe_job(description)
        self._describe_arrays(description["arrays"])
        start = time.perf_counter()
        self._compute(handle)
        self.seconds = time.perf_counter() - start
        self.units_done = self.units_in_all = int(self.used_units.sum())

    def _describe_job(self, description: dict[str, Any]) -> None:
        self.swept = {each["name"]: (_swept_values(each), _labels(each)) for each in description["sweep"]}
        self.attrs = {
            "workload": description["workload"],
            "job": description["job"],
            "swept": " ".join(self.swept),
            "sigsweep_version": description["version"],
            "device": description["device"],
            "parameters": description["parameters"],
        }
        self._note_reduced(description["reduced"])
        arrays, points = description["arrays"], description["points"]
        self.workload = Workload(
            tuple(description["axes"]),
            tuple(array["name"] for array in arrays if array["role"] == "stored"),
            tuple(array["name"] for array in arrays if array["in_table"]),
            description["table_axis"] or "",
            description["table_filter"] or "",
        )
        self.input_sizes = [each["bytes"] for each in description["inputs"]]
        self.lengths = np.array([point["lengths"] for point in points], np.intp)
        self.unit_shapes = np.array([point["unit_shape"] for point in points], np.intp)
        self.stopping_axis = description["item_axis"] if any(point["min_errors"] for point in points) else ""
        self.finished, self.used_units = np.ones(len(points), bool), np.zeros(len(points), np.intp)
        is_hashed = settings(self.attrs)["point_seeds"] == "hashed"
        self.hashed_seeds = np.array([point["seed"] for point in points], np.int64) if is_hashed else None

    def _as_in_file(self, array: dict[str, Any]) -> dict[str, Any]:
        """Return an array's description with the byte axis of text turned into the width of its type."""
        if not array["is_text"]:
            return array
        *axes, byte_axis = array["axes"]
        return array | {"axes": axes, "type": f"S{self.length(byte_axis).max()}"}

    def _describe_arrays(self, described: list[dict[str, Any]]) -> None:
        """Allocate the arrays. They are listed by name, as HDF5 lists those of a file."""
        described = sorted(map(self._as_in_file, described), key=lambda array: str(array["name"]))
        shapes = {array["name"]: tuple(int(self.length(axis).max()) for axis in array["axes"]) for array in described}
        size = len(self.finished) * sum(size_of(("", array["type"], shapes[array["name"]])) for array in described)
        if size > memory.UNCHECKED_BYTES:
            array_libraries.named("numpy").require_memory(size, -1)
        self._values = {
            array["name"]: np.zeros((len(self.finished), *shapes[array["name"]]), array["type"]) for array in described
        }
        self.scales = {
            array["name"]: (self._values[array["name"]][0], _labels(array))
            for array in described
            if array["role"] == "labels"
        }
        self.arrays = {
            array["name"]: Array(tuple(array["axes"]), np.dtype(array["type"]), _labels(array))
            for array in described
            if array["role"] != "labels"
        }

    def _compute(self, handle: Handle) -> None:
        listing, outputs = b"", abi.ArrayList([])
        for point in range(len(self.finished)):
            handle.select_point(point)
            previous, listing = listing, handle.listing()
            if listing != previous:
                outputs = abi.ArrayList([array.form() for array in listed(listing)])
            self._compute_point(handle, point, outputs)
            self.used_units[point] = handle.units_used(point)

    def _compute_point(self, handle: Handle, point: int, outputs: abi.ArrayList) -> None:
        """Compute a point straight into its place, or through a copy where the padding leaves gaps in that place."""
        copies = []
        for item, (name, type_name, shape) in zip(outputs.items, outputs.forms, strict=True):
            index: tuple[Any, ...] = (point, *map(slice, shape), ...)
            target = place = self._values[name][index]
            if not place.flags.c_contiguous or place.dtype != type_name:
                target = np.empty(shape, type_name)
                copies.append((place, target))
            item.data = target.ctypes.data
        handle.compute(outputs)
        for place, target in copies:
            place[...] = target

    def read(self, name: str, indices: list[Index]) -> NDArray[Any]:
        return read_outer(self._values[name], indices)
