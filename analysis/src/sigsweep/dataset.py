"""Opens result files as xarray Datasets whose arrays are read lazily."""

import json
import math
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr
from numpy.typing import NDArray
from xarray.backends import BackendArray
from xarray.core import indexing

from . import job, sources, workloads
from .hyperslabs import Index
from .result import PathLike
from .study import Paths, Study, expand

_MAX_LABELS_READ = 2**20  # An output becomes a coordinate only if it has at most this many values in all points.


def open(path: PathLike) -> xr.Dataset:
    """Open one result file as an xarray Dataset.

    Arrays are lazy: only the values that you select are read, and only when you use them. The file may be opened while
    its job is still running. Work that was not finished at that moment reads as NaN, and so does the padding of an axis
    whose length differs between points. Integer and boolean arrays with such gaps become floating point.

    Parameters
    ----------
    path
        The HDF5 file that `sigsweep run` wrote.

    Returns
    -------
    xarray.Dataset
        The workload's outputs, one data variable each. A grid sweep has a dimension for each swept parameter. Any other
        sweep has the dimension `point`, with the swept parameters as coordinates along it. The coordinate `finished`
        says which points are complete, and `<axis>_count` gives the valid length of a padded axis. With `min_errors`,
        `used_realizations` says where each point ended. The attributes hold the provenance (`job`, `parameters`,
        `device`, `sigsweep_version`) and the progress (`units_done`, `units_in_all`).

    Raises
    ------
    ResultError
        If the file is not a sigsweep result, is damaged, or has a newer format than this package reads.

    Examples
    --------
    >>> results = sigsweep.open("ber.h5")
    >>> ber = results.ber.sel(rx_antennas=2, snr_db=10).item()
    """
    return as_dataset(Study([path]))


def open_many(paths: Paths) -> xr.Dataset:
    """Open several result files of one workload, such as those of a job array, as one xarray Dataset.

    Parameters
    ----------
    paths
        A list of paths, one path, or a glob pattern as a string, such as "study-*.h5".

    Returns
    -------
    xarray.Dataset
        A Dataset like that of `open`. Parameters that differ between the files' jobs count as swept, so a job array
        over seeds has the dimension `seed`. A parameter is NaN for a job that leaves it unset. If there are several
        files, the coordinate `file` says which one holds each point.

    Raises
    ------
    ResultError
        If a file is not a readable result, or if the files differ in their workload, arrays or axis labels.
    """
    return as_dataset(Study(expand(paths)))


class _LazyArray(BackendArray):
    """One array of a study, which xarray reads on demand. `points` holds the point number at each sweep position."""

    def __init__(self, study: Study, name: str, points: Index) -> None:
        self.study, self.name, self.points = study, name, points
        self.shape = (*points.shape, *(int(study.length(dim).max()) for dim in study.first.arrays[name].dims))
        self.dtype = study.dtype(name)

    def __getitem__(self, key: indexing.ExplicitIndexer) -> Any:
        return indexing.explicit_indexing_adapter(key, self.shape, indexing.IndexingSupport.OUTER, self._read)

    def _read(self, key: tuple[Any, ...]) -> NDArray[Any]:
        """Read a selection. For each axis, xarray passes an integer, an ascending slice or ascending indices."""
        indices = [
            np.arange(*part.indices(size)) if isinstance(part, slice) else np.atleast_1d(part)
            for part, size in zip(key, self.shape, strict=True)
        ]
        shape = [
            len(index) for index, part in zip(indices, key, strict=True) if np.ndim(part) or isinstance(part, slice)
        ]
        if 0 in shape:
            return np.empty(shape, self.dtype)
        points = np.ravel(self.points[np.ix_(*indices[: self.points.ndim])])
        # Study.read needs ascending point numbers, so read in that order and then restore the order asked for.
        order = np.argsort(points)
        values = self.study.read(self.name, [points[order], *indices[self.points.ndim :]], self.dtype)
        return (values if (np.diff(order) > 0).all() else values[np.argsort(order)]).reshape(shape)


def _as_grid(study: Study) -> tuple[dict[str, NDArray[Any]], Index] | None:
    """Arrange the points as a grid, or return None unless they cover each combination of values exactly once.

    The result is each parameter's values, and an array that holds the point number of each combination.
    """
    if any(job.settings(result.attrs)["sweep_mode"] != "grid" for result in study.results):
        return None
    parameters, count = study.parameters, len(study.finished)
    axes = {
        name: pd.factorize(parameters[name], sort=name not in study.first.swept, use_na_sentinel=False)
        for name in map(str, parameters.columns)
    }
    shape = [len(values) for _, values in axes.values()]
    if math.prod(shape) != count or (axes and parameters.duplicated().any()):
        return None
    points = np.zeros(shape, np.intp)
    if axes:
        points[tuple(codes for codes, _ in axes.values())] = np.arange(count)
    return {name: np.asarray(values) for name, (_, values) in axes.items()}, points


def _shared_values(study: Study, name: str) -> NDArray[Any] | None:
    """Return an output that has one axis, if all points are finished and agree on it, and it is quick to read."""
    if name not in study.first.arrays or not study.finished.all():
        return None
    lengths = study.length(study.first.arrays[name].dims[0])
    if np.ptp(lengths) or not 0 < lengths.sum() <= _MAX_LABELS_READ:
        return None
    values = study.read(name, [np.arange(len(lengths)), np.arange(lengths[0])], study.dtype(name))
    return values[0] if (values == values[0]).all() else None


def _with_name_coordinates(results: xr.Dataset, study: Study) -> xr.Dataset:
    """Add the names that all points share as coordinates with an index, so that `.sel` takes them."""
    for name, label in workloads.NAME_COORDINATES.get(study.first.attrs["workload"], {}).items():
        if (names := _shared_values(study, name)) is not None:
            array = study.first.arrays[name]
            results = results.assign_coords({label: (array.dims, names, {"long_name": array.attrs["long_name"]})})
            results = results.set_xindex(label)
    return results


def _axis_coordinates(study: Study) -> dict[str, Any]:
    """Return the coordinates along the workload's axes: the file's dimension scales, and those of `workloads`."""
    workload, fixed = study.first.attrs["workload"], job.settings(study.first.attrs)
    coords: dict[str, Any] = {name: (name, *scale) for name, scale in study.first.scales.items()}
    for axis, (name, output, units) in workloads.LABELLED_AXES.get(workload, {}).items():
        if name in fixed and name not in study.parameters:
            coords[axis] = (axis, np.atleast_1d(json.loads(str(fixed[name]))).astype(float), {"units": units})
        elif (labels := _shared_values(study, output)) is not None:
            coords[axis] = (axis, labels, {"units": units})
    for axis in workloads.NUMBERED_AXES.get(workload, []):
        if any(axis in array.dims for array in study.first.arrays.values()):
            numbers = np.arange(study.length(axis).max())
            coords[f"{axis}_number"] = (axis, numbers, {"long_name": f"position along the whole axis {axis}, from 0"})
    return coords


def _coordinates(study: Study) -> tuple[tuple[str, ...], Index, dict[str, Any]]:
    """Return the sweep's dimensions, the point number at each position along them, and the Dataset's coordinates."""
    coords: dict[str, Any]
    if grid := _as_grid(study):
        dims, points = tuple(grid[0]), grid[1]
        coords = {name: (name, values, study.parameter_attrs(name)) for name, values in grid[0].items()}
    else:
        dims, points = ("point",), np.arange(len(study.finished))
        coords = {
            str(name): (dims, column.to_numpy(), study.parameter_attrs(str(name)))
            for name, column in study.parameters.items()
        }
        coords["point"] = points
    coords["finished"] = (dims, study.finished[points], {"long_name": "whether the point is finished"})
    if len(study.results) > 1:
        coords["file"] = (dims, study.files()[points])
    if (seeds := study.point_seeds()) is not None:
        coords["point_seed"] = (dims, seeds[points], {"long_name": "seed of the point's random numbers"})
    for axis in {result.stopping_axis for result in study.results} - {""}:
        used = np.concatenate([result.used_length(axis) for result in study.results])
        coords[f"used_{axis}s"] = (dims, used[points], {"long_name": f"number of {axis}s that the summaries cover"})
    return dims, points, coords | _axis_coordinates(study)


def _attributes(study: Study) -> dict[str, Any]:
    """Return the Dataset's attributes: those of the first file, with the provenance and progress of all files."""
    results = study.results
    return {
        **study.first.attrs,
        **{
            name: "; ".join(dict.fromkeys(result.attrs[name] for result in results))
            for name in ("device", "sigsweep_version")
        },
        "swept": " ".join(study.parameters.columns),
        "sources": sources.attribute(results),
        "units_done": sum(result.units_done for result in results),
        "units_in_all": sum(result.units_in_all for result in results),
        "seconds": sum(result.seconds for result in results),
    }


def as_dataset(study: Study) -> xr.Dataset:
    """Return a study as the lazy Dataset that `open` describes. Closing the Dataset closes the study's files."""
    dims, points, coords = _coordinates(study)
    variables = {}
    for name, array in study.first.arrays.items():
        attrs = {key: value for key, value in array.attrs.items() if (key, value) != ("units", "1")}
        variables[name] = xr.Variable(
            (*dims, *array.dims), indexing.LazilyIndexedArray(_LazyArray(study, name, points)), attrs
        )
    for axis in {dim for array in study.first.arrays.values() for dim in array.dims}:
        if np.ptp(lengths := study.length(axis)):
            coords[f"{axis}_count"] = (
                dims,
                lengths[points],
                {"long_name": f"valid length of the axis {axis}, before its NaN padding"},
            )
    results = _with_name_coordinates(xr.Dataset(variables, coords, _attributes(study)), study)
    results.set_close(study.close)
    return results
