"""Selects the points of a sweep, and describes them in labels and messages."""

import os
from collections.abc import Iterator
from pathlib import PurePath
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr
from numpy.typing import NDArray

from . import sources, workloads
from .errors import ResultError
from .job import sweep_dims, swept

_MAX_LABELS_SEARCHED = 1_000_000  # A selection looks for its value among this many labels of an axis.


def check_not_empty(results: xr.Dataset) -> None:
    """Raise ResultError if a selection has left nothing of an axis, as a slice beyond its end does."""
    for dim, size in results.sizes.items():
        if not size:
            raise ResultError(f"the selection is empty along {dim}; select values that this result has")


def one_point(results: xr.Dataset, *needed: str) -> xr.Dataset:
    """Return the single point in `results`, without the sweep's dimensions and without padding.

    Raises ResultError if `results` holds several points, or lacks one of the arrays named in `needed`.
    """
    for name in needed:
        if name not in results:
            raise ResultError(
                f"this result has no array {name}; `sigsweep help {results.attrs['workload']}` says which parameter "
                "stores it"
            )
    check_not_empty(results)
    if varying_dims := [dim for dim in sweep_dims(results) if results.sizes[dim] != 1]:
        raise ResultError(f"select one point first: this result still varies along {', '.join(varying_dims)}")
    point = results.isel(dict.fromkeys(sweep_dims(results), 0))
    counts = {dim: int(point[f"{dim}_count"]) for dim in map(str, point.dims) if f"{dim}_count" in point.coords}
    # A point without text keeps one empty text, so that it does not look like an empty selection.
    return point.isel({dim: slice(max(1, count)) for dim, count in counts.items()})


def each_point(results: xr.Dataset) -> Iterator[xr.Dataset]:
    """Yield each point of the sweep as `one_point` returns it, with the last dimension changing fastest."""
    dims = sweep_dims(results)
    for index in np.ndindex(results["finished"].shape):
        yield one_point(results.isel(dict(zip(dims, index, strict=True))))


def first_along(array: xr.DataArray, *dims: str) -> xr.DataArray:
    """Select index 0 along each of `dims` that the array still has."""
    return array.isel(dict.fromkeys(dims, 0), missing_dims="ignore")


def short(value: Any) -> str:
    """Format a parameter's value for a label.

    A float gets 7 significant digits, and NaN becomes "unset". An absolute path is reduced to its file name, and text
    is cut to 60 characters.
    """
    if isinstance(value, float):
        return "unset" if np.isnan(value) else f"{value:.7g}"
    text = PurePath(value).name if isinstance(value, str) and value.startswith("/") else str(value)
    return text if len(text) <= 60 else f"{text[:57]}..."


def distinct(value: Any, peers: NDArray[Any]) -> str:
    """Format a value as `short` does, but with enough detail to tell it from the other values in `peers`.

    A float then gets all its digits, a path gets as many of its folders as it needs, and long text is given from where
    it differs.
    """
    text = short(value)
    if peers.dtype.kind == "f":
        peers = peers[np.isclose(peers, value, rtol=1e-6, atol=0)]
    rivals = [peer for peer in pd.unique(peers.ravel()).tolist() if peer != value and short(peer) == text]
    if not rivals or not isinstance(value, str):
        return repr(value) if rivals and text != "unset" else text
    if not value.startswith("/"):
        shared = len(os.path.commonprefix([value, *map(str, rivals)]))  # noqa: RUF071
        return "..." + value[max(0, shared - 10) :]
    parts = value.split("/")
    tails = ("/".join(parts[first:]) for first in reversed(range(len(parts))))
    return next((tail for tail in tails if not any(str(rival).endswith(f"/{tail}") for rival in rivals)), value)


def describe(point: xr.Dataset, names: list[str] | None = None, sweep: xr.Dataset | None = None) -> str:
    """Return a label for a point, such as "hurst = 0.3, seed = 8", from the parameters `names` or all swept ones.

    The label differs from those of the other points in `sweep`. A path is also told from the job's other inputs.
    """
    inputs, labels = sources.of(point.attrs).inputs, []
    for name in swept(point) if names is None else names:
        value = point[name].item()
        peers = np.array(inputs, object) if value in inputs else (point if sweep is None else sweep)[name].values
        labels.append(f"{name} = {distinct(value, peers)}")
    return ", ".join(labels)


def _selectable(results: xr.Dataset) -> dict[str, str]:
    """Return the names that a selection takes, each with the array of one dimension that holds its values."""
    arrays = {name: name for name in [*swept(results), *map(str, results.dims)]}
    for name, label in workloads.NAME_COORDINATES.get(results.attrs["workload"], {}).items():
        if name in results:
            arrays[name] = label if label in results.coords else name
    return {name: array for name, array in arrays.items() if results[array].ndim == 1}


def select(results: xr.Dataset, choices: list[str]) -> xr.Dataset:
    """Apply the selections of the `--sel` option, and return the Dataset that remains.

    Each of `choices` has the form NAME=VALUE, where NAME is a swept parameter, an axis, or an output that names the
    positions along an axis. For an axis without labels, VALUE is an index from 0. Raises ResultError if the name or the
    value does not occur in the result.
    """
    for choice in choices:
        name, _, text = choice.partition("=")
        known = _selectable(results)
        if name not in known:
            raise ResultError(
                f"cannot select by {name!r}; the swept parameters and axes of this result are: {', '.join(known)}"
            )
        labels = results[known[name]]
        matches = np.flatnonzero(
            [_matches_text(value, text) for value in labels.values[:_MAX_LABELS_SEARCHED].tolist()]
        )
        if not len(matches):
            first = ", ".join(distinct(value, labels.values) for value in labels.values[:6].tolist())
            raise ResultError(f"{name} is never {text!r} in this result; its first values are {first}")
        along_sweep = labels.dims[0] in sweep_dims(results)
        dim = labels.dims[0]
        if not along_sweep or name == dim:
            results = results.assign_coords({dim: results[dim].variable})  # The axis keeps its indices as labels.
        results = results.isel({dim: matches[0] if along_sweep and len(matches) == 1 else matches})
    return results


def _matches_text(value: Any, text: str) -> bool:
    """Return whether the user's `text` denotes `value`, in full, as `short` prints it, or as a path's end."""
    if isinstance(value, str) and value.endswith(f"/{text}"):
        return True
    if isinstance(value, str | bool):
        return text.replace(" ", "").lower() in (name.replace(" ", "").lower() for name in (str(value), short(value)))
    try:
        return bool(value == (int(text) if text.isdigit() else float(text)) or short(value) == text)
    except ValueError:
        return False
