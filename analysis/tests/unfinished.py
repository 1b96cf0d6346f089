"""What a kill leaves of a result."""

import h5py
import numpy as np


def undo_units(path, units):
    """Marks them and their points as not done, but leaves their values: these must not pass for data."""
    with h5py.File(path, "r+") as file:
        progress = file["progress"]
        ends = np.cumsum(np.prod(-(-progress["lengths"][()].astype(int) // progress["steps"][()].astype(int)), axis=1))
        for unit in units:
            progress["checksum"][unit] = 0
            progress["finished"][np.searchsorted(ends, unit, "right")] = 0
