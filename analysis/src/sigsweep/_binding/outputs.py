"""Computes a handle's selection into new arrays of the user's library. Text always goes into NumPy's."""

import math
from typing import Any

import numpy as np

from .. import text
from . import abi, array_libraries, memory
from .array_libraries import ArrayLibrary
from .handle import Handle, listed

# A NumPy array of up to this size is computed into a fixed place and then copied. That is several times as fast as
# asking a new array for its address, and most workloads have a dozen small summaries.
_STAGED_BYTES = 4096


def size_of(form: abi.Form) -> int:
    """Return the bytes of an array. Python's integers do not overflow, however large the job."""
    _, type_name, shape = form
    return math.prod(shape) * np.dtype(type_name).itemsize


class Outputs:
    """The descriptions of a selection's arrays, which serve every selection with the same listing.

    Attributes
    ----------
    listing
        The bytes of `Handle.listing` that they were made from.
    start
        The first index along each axis.
    """

    def __init__(self, listing: bytes, xp: ArrayLibrary) -> None:
        arrays = listed(listing)
        forms = [array.form() for array in arrays]
        self.listing, self.start, self._xp = listing, abi.starts(arrays), xp
        self._list, self._size = abi.ArrayList(forms), sum(map(size_of, forms))
        self._names = dict.fromkeys(name for name, _, _ in forms)
        self._direct: list[tuple[abi.Array, abi.Form]] = []
        self._staged: list[tuple[str, Any]] = []
        self._texts: list[tuple[abi.Array, abi.Form]] = []
        for item, form in zip(self._list.items, forms, strict=True):
            name, type_name, shape = form
            if abi.is_text(type_name):
                self._texts.append((item, form))
            elif xp.is_host_only and size_of(form) <= _STAGED_BYTES:
                place, item.data = xp.empty(shape, type_name, -1)
                self._staged.append((name, place))
            else:
                self._direct.append((item, form))

    def compute(self, handle: Handle) -> dict[str, Any]:
        """Compute the handle's selection, and return its arrays by name."""
        if self._size > memory.UNCHECKED_BYTES:
            self._xp.require_memory(self._size, handle.gpu)
        arrays: dict[str, Any] = self._names.copy()
        for item, (name, type_name, shape) in self._direct:
            arrays[name], item.data = self._xp.empty(shape, type_name, handle.gpu)
        for item, (name, type_name, shape) in self._texts:
            arrays[name], item.data = array_libraries.named("numpy").empty(shape, type_name, -1)
        handle.compute(self._list)
        for _, (name, _, _) in self._texts:
            arrays[name] = text.decoded(arrays[name])
        for name, place in self._staged:
            arrays[name] = place.copy()
        return arrays
