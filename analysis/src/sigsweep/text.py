"""Converts arrays of text, which the library and result files hold as null-padded UTF-8."""

from typing import Any

import numpy as np
from numpy.typing import NDArray


def decoded(values: NDArray[Any]) -> NDArray[np.str_]:
    """Return an array of bytes as a new array of str. Bytes that are not UTF-8 become the replacement character."""
    try:
        return values.astype(np.str_)  # This is much faster, but takes only ASCII.
    except UnicodeDecodeError:
        return np.char.decode(values, "utf-8", "replace")
