"""The types and the functions of include/sigsweep.h, as ctypes declares them."""

from collections.abc import Iterable
from ctypes import CFUNCTYPE, POINTER, Structure, c_char_p, c_int, c_size_t, c_uint64, c_void_p
from typing import Any

OK, FAILED, REFUSED, NO_MEMORY, CANCELLED = 0, 1, 2, 3, 75

# The members of sigsweep_device and of sigsweep_type, in order. NumPy, PyTorch and CuPy all give the types these names.
DEVICES = ("auto", "gpu", "cpu")
TYPES = (
    "bool",
    "uint8",
    "int16",
    "int32",
    "uint32",
    "int64",
    "uint64",
    "float32",
    "float64",
    "complex64",
    "complex128",
)

MAX_NDIM = 8
TEXT_AXIS = b"text_byte"  # The last axis of an array of text.

Shape = tuple[int, ...]
Form = tuple[str, str, Shape]  # An array's name, its type and its shape.


def is_text(type_name: str) -> bool:
    """Return whether this is a type of text, such as "S7". A Form has its bytes in the type, and not in the shape."""
    return type_name.startswith("S")


class Array(Structure):
    """A sigsweep_array."""

    _fields_ = (
        ("name", c_char_p),
        ("data", c_void_p),
        ("type", c_int),
        ("ndim", c_int),
        ("shape", c_uint64 * MAX_NDIM),
        ("axes", c_char_p * MAX_NDIM),
        ("start", c_uint64 * MAX_NDIM),
    )

    def form(self) -> Form:
        shape = tuple(self.shape[: self.ndim])
        if shape and self.axes[self.ndim - 1] == TEXT_AXIS:
            return self.name.decode(), f"S{shape[-1]}", shape[:-1]
        return self.name.decode(), TYPES[self.type], shape


def _array_of(form: Form) -> Array:
    name, type_name, shape = form
    if is_text(type_name):
        type_name, shape = "uint8", (*shape, int(type_name[1:]))
    return Array(name.encode(), None, TYPES.index(type_name), len(shape), shape)


def starts(arrays: Iterable[Array]) -> dict[str, int]:
    """Return the first index along each axis of the arrays that the library has listed."""
    found = {array.axes[i]: array.start[i] for array in arrays for i in range(array.ndim)}
    return {axis.decode(): start for axis, start in found.items() if axis != TEXT_AXIS}


class ArrayList:
    """A C array of sigsweep_array, which is built once and then only needs the `data` of its `items` set."""

    def __init__(self, forms: list[Form]) -> None:
        self.forms = forms
        self.structs = (Array * len(forms))(*map(_array_of, forms))
        self.items: list[Array] = list(self.structs)


class Function(Structure):
    """A sigsweep_function."""

    _fields_ = (
        ("path", c_char_p),
        ("name", c_char_p),
        ("source", c_void_p),
        ("source_bytes", c_size_t),
        ("array_library", c_char_p),
        ("arguments", c_char_p),
    )


CancelCallback = CFUNCTYPE(c_int)  # It leaves out its one argument, which it does not need.
LoadCallback = CFUNCTYPE(c_int, c_void_p, POINTER(Function), POINTER(c_char_p))
AllocateCallback = CFUNCTYPE(c_int, c_void_p, c_int, POINTER(Array), c_size_t)
CallCallback = CFUNCTYPE(c_int, c_void_p, c_char_p, POINTER(c_void_p), POINTER(c_size_t))
ErrorCallback = CFUNCTYPE(c_void_p, c_void_p)


class Callbacks(Structure):
    """A sigsweep_reducer."""

    _fields_ = (
        ("context", c_void_p),
        ("load", LoadCallback),
        ("allocate", AllocateCallback),
        ("call", CallCallback),
        ("error", ErrorCallback),
    )


# The type that each function returns, followed by those of its arguments.
Prototypes = dict[str, tuple[Any, ...]]
LIBRARY_FUNCTIONS: Prototypes = {
    "sigsweep_error": (c_char_p,),
    "sigsweep_open": (c_int, c_int, c_int, c_int, POINTER(c_void_p)),
    "sigsweep_close": (None, c_void_p),
    "sigsweep_gpu": (c_int, c_void_p),
    "sigsweep_set_stream": (c_int, c_void_p, c_void_p),
    "sigsweep_set_job": (c_int, c_void_p, c_char_p, c_char_p, c_void_p, c_size_t),
    "sigsweep_check_job": (c_int, c_char_p, c_char_p),
    "sigsweep_warning": (c_char_p, c_void_p, c_size_t),
    "sigsweep_units_used": (c_uint64, c_void_p, c_size_t),
    "sigsweep_describe": (c_int, c_void_p, POINTER(c_char_p)),
    "sigsweep_select_point": (c_int, c_void_p, c_size_t),
    "sigsweep_select_batch": (c_int, c_void_p, c_size_t, c_uint64, POINTER(c_uint64)),
    "sigsweep_arrays": (c_void_p, c_void_p, c_void_p),
    "sigsweep_compute": (c_int, c_void_p, c_void_p, c_size_t),
    "sigsweep_set_cancel_check": (None, c_void_p, CancelCallback, c_void_p),
    "sigsweep_set_reducer": (None, c_void_p, POINTER(Callbacks)),
}
COMMAND_FUNCTIONS: Prototypes = {"sigsweep_command": (c_int, c_int, POINTER(c_char_p), POINTER(Callbacks))}
