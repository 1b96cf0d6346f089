"""What sigsweep needs of NumPy, PyTorch and CuPy: to allocate their arrays, to read them, and to follow their streams.

Throughout, `gpu` is CUDA's number for the GPU that computes, or -1 for the CPU.
"""

import contextlib
import functools
from importlib import import_module
from types import ModuleType
from typing import Any

import numpy as np

from ..errors import JobError
from . import memory
from .abi import Shape


class ArrayLibrary:
    """NumPy, whose arrays are always on the host. The other libraries override what differs on a GPU."""

    name = "numpy"
    is_host_only = True

    def __init__(self) -> None:
        self.xp: Any = import_module(self.name)

    def can_use_gpu(self) -> bool:
        """Return whether this library can take the results of a GPU."""
        return True

    def check_device(self, gpu: int) -> None:
        """Raise JobError if this library cannot hold the results of the device that computes."""

    def current_gpu(self) -> int:
        """Return the GPU on which this thread's new arrays lie, or -1 if the library leaves that to CUDA."""
        return -1

    def using(self, gpu: int) -> contextlib.AbstractContextManager[Any]:
        """Return a context in which `gpu` is the current one."""
        return contextlib.nullcontext()

    def stream(self, gpu: int) -> int:
        """Return the current cudaStream_t. Only a library that is not `is_host_only` has one."""
        raise NotImplementedError

    def synchronize(self, gpu: int) -> None:
        """Wait for the work that is queued on the current stream."""

    def require_memory(self, size: int, gpu: int) -> None:
        """Raise MemoryError if arrays of `size` bytes cannot fit."""
        memory.require(size, memory.host_bytes(), "the host")

    def empty(self, shape: Shape, type_name: str, gpu: int) -> tuple[Any, int]:
        """Return a new array and its address, or raise MemoryError. `gpu` must be the current one."""
        array = np.empty(shape, type_name)
        return array, array.ctypes.data

    def type_name(self, array: Any) -> str:
        return str(array.dtype.name)

    def dense(self, array: Any, type_name: str, gpu: int) -> tuple[Any, int, bool]:
        """Return the values in this type, aligned and in row-major order, with their address and whether on the GPU.

        They are copied only if they must be. An array that lies neither on the host nor on `gpu` goes to the host.
        """
        array = np.require(array, type_name, ["C", "A"])
        return array, array.ctypes.data, False


class _Torch(ArrayLibrary):
    name = "torch"
    is_host_only = False

    def __init__(self) -> None:
        super().__init__()
        # PyTorch takes several microseconds for each of these, which shows in a small call.
        self._device = functools.cache(lambda gpu: self.xp.device("cuda", gpu) if gpu >= 0 else self.xp.device("cpu"))
        self._gpu_bytes = functools.cache(lambda gpu: self.xp.cuda.get_device_properties(gpu).total_memory)

    def can_use_gpu(self) -> bool:
        return bool(self.xp.cuda.is_available())

    def check_device(self, gpu: int) -> None:
        if gpu >= 0 and not self.can_use_gpu():
            raise JobError("this PyTorch cannot use the GPU; install one that has CUDA, or choose the device cpu")

    def current_gpu(self) -> int:
        return int(self.xp.cuda.current_device())

    def using(self, gpu: int) -> contextlib.AbstractContextManager[Any]:
        return self.xp.cuda.device(gpu) if gpu >= 0 else contextlib.nullcontext()

    def stream(self, gpu: int) -> int:
        return int(self.xp.cuda.current_stream(gpu).cuda_stream)

    def synchronize(self, gpu: int) -> None:
        if gpu >= 0:
            self.xp.cuda.current_stream(gpu).synchronize()

    def require_memory(self, size: int, gpu: int) -> None:
        if gpu < 0:
            super().require_memory(size, gpu)
        else:
            memory.require(size, self._gpu_bytes(gpu), "the GPU")

    def empty(self, shape: Shape, type_name: str, gpu: int) -> tuple[Any, int]:
        try:
            tensor = self.xp.empty(shape, dtype=getattr(self.xp, type_name), device=self._device(gpu))
        except RuntimeError as error:
            # On the host, PyTorch has no exception of its own for a lack of memory.
            if isinstance(error, self.xp.cuda.OutOfMemoryError) or "allocate memory" in str(error):
                raise MemoryError(f"PyTorch cannot allocate {type_name}{list(shape)}") from error
            raise
        return tensor, tensor.data_ptr()

    def type_name(self, array: Any) -> str:
        if array.layout != self.xp.strided or array.is_nested or array.is_meta:
            raise TypeError("it is a sparse, nested or meta tensor")
        return str(array.dtype).removeprefix("torch.")

    def dense(self, array: Any, type_name: str, gpu: int) -> tuple[Any, int, bool]:
        on_gpu = array.is_cuda and array.get_device() == gpu
        tensor = array.detach() if on_gpu else array.detach().cpu()
        # A view may only be marked as conjugated or negated, while its memory holds the original values.
        tensor = tensor.resolve_conj().resolve_neg().to(getattr(self.xp, type_name)).contiguous()
        if tensor.data_ptr() % tensor.element_size():
            tensor = tensor.clone()
        return tensor, tensor.data_ptr(), on_gpu


class _CuPy(ArrayLibrary):
    name = "cupy"
    is_host_only = False

    def can_use_gpu(self) -> bool:
        return bool(self.xp.cuda.is_available())

    def check_device(self, gpu: int) -> None:
        if gpu < 0:
            raise JobError("CuPy's arrays need a GPU, but the CPU computes; use numpy or torch, or the device gpu")
        if not self.can_use_gpu():
            raise JobError("this CuPy cannot use the GPU; install the one for your CUDA, or use numpy or torch")

    def current_gpu(self) -> int:
        return int(self.xp.cuda.runtime.getDevice())

    def using(self, gpu: int) -> contextlib.AbstractContextManager[Any]:
        return self.xp.cuda.Device(gpu) if gpu >= 0 else contextlib.nullcontext()

    def stream(self, gpu: int) -> int:
        return int(self.xp.cuda.get_current_stream().ptr)

    def synchronize(self, gpu: int) -> None:
        with self.using(gpu):
            self.xp.cuda.get_current_stream().synchronize()

    def require_memory(self, size: int, gpu: int) -> None:
        memory.require(size, self.xp.cuda.Device(gpu).mem_info[1], "the GPU")

    def empty(self, shape: Shape, type_name: str, gpu: int) -> tuple[Any, int]:
        array = self.xp.empty(shape, type_name)  # CuPy's OutOfMemoryError is a MemoryError.
        return array, array.data.ptr

    def dense(self, array: Any, type_name: str, gpu: int) -> tuple[Any, int, bool]:
        with array.device:
            if array.device.id != gpu:
                return super().dense(array.get(), type_name, gpu)
            array = array.astype(type_name, order="C", copy=bool(array.data.ptr % array.itemsize))
        return array, array.data.ptr, True


_CLASSES = {each.name: each for each in (ArrayLibrary, _Torch, _CuPy)}


@functools.cache
def named(name: str) -> ArrayLibrary:
    """Import the library "numpy", "torch" or "cupy", and return it."""
    try:
        return _CLASSES[name]()
    except ImportError as error:
        raise JobError(f"the array library {name} cannot be imported: {error}") from error


def chosen_by(xp: ModuleType | str | None) -> ArrayLibrary:
    """Return the library that the argument `xp` gives as a module or by its name."""
    name = "numpy" if xp is None else xp.__name__ if isinstance(xp, ModuleType) else xp
    if not isinstance(name, str) or name not in _CLASSES:
        raise JobError(f"xp must be the module numpy, torch or cupy, not {name!r}")
    return named(name)
