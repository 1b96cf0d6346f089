"""Reads scattered values of an array through a few hyperslabs."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

Index = NDArray[np.intp]


def _bounding_slice(index: Index) -> slice:
    return slice(int(index[0]), int(index[-1]) + 1)


def read_outer(variable: Any, indices: list[Index]) -> NDArray[Any]:
    """Read every combination of the ascending `indices` from an HDF5 variable or a NumPy array.

    One hyperslab reads much faster than many scattered values, so this reads the bounding box of the indices. If the
    box holds too many unwanted values, it splits the indices at a gap and reads each part in the same way.
    """
    wanted = math.prod(map(len, indices))
    spans = [int(index[-1] - index[0]) + 1 for index in indices]
    unwanted = math.prod(spans) - wanted
    # Accept 4,096 unwanted values for the read that is saved, and 64 for each wanted value, but at most 2^20 in all.
    if unwanted <= min(2**20, 2**12 + 2**6 * wanted):
        box: NDArray[Any] = variable[tuple(map(_bounding_slice, indices))]
        return box[np.ix_(*(index - index[0] for index in indices))] if unwanted else box
    axis = next(i for i, span in enumerate(spans) if span > len(indices[i]))
    halves = np.split(indices[axis], [_split_position(indices[axis])])
    return np.concatenate(
        [read_outer(variable, [*indices[:axis], half, *indices[axis + 1 :]]) for half in halves], axis
    )


def _split_position(index: Index) -> int:
    """Return the position at which to split ascending indices: just after the middle one of their widest gaps."""
    gaps = np.diff(index)
    wide = np.flatnonzero(gaps > max(1, gaps.max() // 2))
    return int(wide[len(wide) // 2]) + 1
