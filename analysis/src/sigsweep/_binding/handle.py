"""A handle of libsigsweep, whose failures are exceptions. One thread at a time may use it."""

import ctypes
import json
import os
import re
import sys
from ctypes import byref, c_char_p, c_size_t, c_uint64, c_void_p
from typing import Any

from ..errors import JobError
from . import abi, array_libraries, loader, views
from .array_libraries import ArrayLibrary
from .interrupts import CancelCheck
from .job_text import ANGLES, Job

_ARRAY_BYTES = ctypes.sizeof(abi.Array)

_gpu_process: int | None = None  # The process that has opened a GPU. Its forked children inherit this.


def _text_of(message: bytes, path: bytes | None) -> str:
    """Decode a message. The line that it names means nothing to the author of a job that has no file."""
    text = message.decode(errors="replace")
    return text if path else re.sub(r"^job(:\d+)?: ", "", text)


def _failure(status: int, path: bytes | None = None) -> Exception:
    """Return the exception for the status of this thread's last call."""
    message = _text_of(loader.library().sigsweep_error(), path)
    return {abi.REFUSED: JobError, abi.NO_MEMORY: MemoryError}.get(status, RuntimeError)(message)


def check_job(job: Job) -> None:
    """Raise JobError for a wrong name, type or range in a job, whose required parameters may still be missing."""
    if status := loader.library().sigsweep_check_job(job.text, job.path):
        raise _failure(status, job.path)


def check_device(device: str) -> None:
    """Raise JobError for an unknown device, and for one that may be a GPU in a child that has lost CUDA."""
    if not isinstance(device, str) or device not in abi.DEVICES:
        raise JobError(f'device must be "auto", "gpu" or "cpu", not {device!r}')
    if device != "cpu" and _gpu_process not in (None, os.getpid()):
        raise JobError(
            "CUDA does not survive a fork, so this child process cannot use the GPU; "
            'give device="cpu", or start the process with spawn'
        )


class Handle:
    """An open device with its job.

    Attributes
    ----------
    gpu
        CUDA's number for the GPU, or -1 for the CPU.
    """

    _pointer: int | None = None

    def __init__(self, device: str, gpu: int = -1) -> None:
        global _gpu_process
        check_device(device)
        self._library, self._process = loader.library(), os.getpid()
        if device != "cpu":
            loader.load_cufft()
        pointer = c_void_p()
        if status := self._library.sigsweep_open(abi.DEVICES.index(device), gpu, 0, byref(pointer)):
            raise _failure(status)
        self._pointer = pointer.value
        self.gpu: int = self._library.sigsweep_gpu(self._pointer)
        if self.gpu >= 0:
            _gpu_process = self._process
        self._cancel_check = CancelCheck()
        self._library.sigsweep_set_cancel_check(self._pointer, self._cancel_check.callback, None)
        self._text, self._inputs, self._count = b"", abi.ArrayList([]), c_size_t()
        self._count_address = ctypes.addressof(self._count)
        self._path: bytes | None = None
        self._views: list[views.View] = []

    def close(self) -> None:
        """Free the handle. A forked child leaves its copy alone, because a thread may have been changing it."""
        pointer, self._pointer = self._pointer, None
        if pointer and self._process == os.getpid():
            self._library.sigsweep_close(pointer)

    def __del__(self, is_finalizing: Any = sys.is_finalizing) -> None:
        if not is_finalizing():  # At exit, a daemon thread may still be computing.
            self.close()

    def set_stream(self, stream: int) -> None:
        if status := self._library.sigsweep_set_stream(self._pointer, stream):
            raise _failure(status)

    def set_reducer(self, callbacks: abi.Callbacks) -> None:
        self._library.sigsweep_set_reducer(self._pointer, callbacks)

    def set_job(self, job: Job, xp: ArrayLibrary | None = None) -> None:
        """Check a job and make it the handle's. `xp` is the library whose current stream the handle has, if any."""
        text, arrays, self._path = job
        if text != self._text:
            loader.load_curand_for(text)
            self._text = text
        structs = self._bind_inputs(arrays, xp or array_libraries.named("numpy")) if arrays else None
        if status := self._library.sigsweep_set_job(self._pointer, text, self._path, structs, len(arrays)):
            raise _failure(status, self._path)

    def _bind_inputs(self, arrays: dict[str, Any], xp: ArrayLibrary) -> Any:
        """Keep a view of each input, and return their descriptions."""
        self._views, forms = [], []
        for name, array in arrays.items():
            self._views.append(view := views.view(name, array, xp, self.gpu, name in ANGLES))
            forms.append(view[0])
        if forms != self._inputs.forms:
            self._inputs = abi.ArrayList(forms)
        for number, item in enumerate(self._inputs.items):
            item.data = self._views[number][1]
        return self._inputs.structs

    def drop_inputs(self) -> None:
        """Let go of the job's input arrays. The job must be set again before anything more is computed."""
        self._views = []

    def warnings(self) -> list[str]:
        """Return the warnings about the job so far."""
        messages: list[str] = []
        while message := self._library.sigsweep_warning(self._pointer, len(messages)):
            messages.append(_text_of(message, self._path))
        return messages

    def describe(self) -> dict[str, Any]:
        text = c_char_p()
        if status := self._library.sigsweep_describe(self._pointer, byref(text)):
            raise _failure(status, self._path)
        description: dict[str, Any] = json.loads(text.value or b"")
        return description

    def units_used(self, point: int) -> int:
        """Return how many units the summaries of the point that was just computed cover."""
        return int(self._library.sigsweep_units_used(self._pointer, point))

    def select_point(self, point: int) -> None:
        if status := self._library.sigsweep_select_point(self._pointer, point):
            raise _failure(status, self._path)

    def select_batch(self, position: int) -> int:
        """Select a batch of the first point, and return the position of the next batch, or 0 after the last."""
        following = c_uint64()
        if status := self._library.sigsweep_select_batch(self._pointer, 0, position, byref(following)):
            raise _failure(status, self._path)
        return following.value

    def listing(self) -> bytes:
        """Return the bytes of the selection's list of arrays. They are quick to compare, and `listed` reads them."""
        address = self._library.sigsweep_arrays(self._pointer, self._count_address)
        return (ctypes.c_char * (self._count.value * _ARRAY_BYTES)).from_address(address).raw

    def compute(self, outputs: abi.ArrayList) -> None:
        """Compute the selection into the outputs. When it returns or raises, nothing more is written to them."""
        status = self._library.sigsweep_compute(self._pointer, outputs.structs, len(outputs.items))
        if status == abi.CANCELLED:
            raise self._cancel_check.raised.pop()
        if status:
            raise _failure(status, self._path)


def listed(listing: bytes) -> list[abi.Array]:
    """Return the arrays in the bytes of `Handle.listing`. Their names live as long as the handle's job."""
    return list((abi.Array * (len(listing) // _ARRAY_BYTES)).from_buffer_copy(listing))
