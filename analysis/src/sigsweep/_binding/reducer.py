"""The callbacks through which libsigsweep and the command run the function of a job's `reduce` group.

ctypes prints and discards an exception that leaves a callback. So each callback catches everything, keeps it, and
returns a status. The command calls back from a thread of its own, so each also chooses its GPU.
"""

import contextlib
import ctypes
import json
import os
import sys
import threading
import traceback
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from .. import text
from ..batch import Batch
from ..errors import JobError
from . import abi, array_libraries, memory, user_function, views
from .outputs import size_of

_MESSAGE_BYTES = 800


def _flush_output() -> None:
    """Write out what the function has printed. The command may end the process without Python's help."""
    for stream in (sys.stdout, sys.stderr):
        with contextlib.suppress(AttributeError, OSError, ValueError):  # A stream may be missing, broken or closed.
            stream.flush()


def _print_traceback(error: BaseException) -> None:
    """Print an exception from the user's first frame on, with one write, so that those of several ranks do not mix."""
    frames = error.__traceback__
    while frames and Path(frames.tb_frame.f_code.co_filename).parent == Path(__file__).parent:
        frames = frames.tb_next
    with contextlib.suppress(AttributeError, OSError, ValueError):
        sys.stderr.write("".join(traceback.format_exception(type(error), error, frames)))


class Reducer:
    """Runs one job's function. As a context manager, it raises the function's own exception in place of the library's.

    Attributes
    ----------
    callbacks
        The sigsweep_reducer to give to the library. It is valid while this object lives.
    exception
        What the user's code has raised, or None.
    """

    def __init__(self, prints_tracebacks: bool) -> None:
        self.exception: BaseException | None = None
        self._prints_tracebacks, self._in_user_code = prints_tracebacks, False
        self._cleanup = contextlib.ExitStack()
        self._xp, self._gpu, self._name = array_libraries.named("numpy"), -1, ""
        self._batch: Batch | None = None
        self._texts: list[str] = []  # The names of the batch's arrays of text.
        self._results: tuple[abi.ArrayList, list[views.View]] | None = None
        self._message = ctypes.create_string_buffer(_MESSAGE_BYTES)
        # The callbacks' context is the address of the message, so the `error` callback only has to return its argument.
        # The builtin `int` does that without running Python code, which Ctrl-C could interrupt.
        self.callbacks = abi.Callbacks(
            ctypes.addressof(self._message),
            abi.LoadCallback(self._guarded(self._load)),
            abi.AllocateCallback(self._guarded(self._allocate)),
            abi.CallCallback(self._guarded(self._call)),
            abi.ErrorCallback(int),
        )

    def _guarded(self, work: Callable[..., None]) -> Callable[..., int]:
        def callback(_: int, *arguments: Any) -> int:
            try:
                if self.exception is not None:
                    return abi.FAILED
                work(*arguments)
                _flush_output()
            except BaseException as error:
                return self._fail(error)
            return abi.OK

        return callback

    def _fail(self, error: BaseException) -> int:
        """Keep an exception and its message, and return its status."""
        statuses: dict[type, int] = {} if self._in_user_code else {JobError: abi.REFUSED, MemoryError: abi.NO_MEMORY}
        status = next((status for kind, status in statuses.items() if isinstance(error, kind)), abi.FAILED)
        _flush_output()
        if status == abi.FAILED:
            self.exception = error
            summary = traceback.TracebackException(type(error), error, None)
            message = f"{self._name} raised {type(error).__name__}: {summary}".removesuffix(": ")
            if self._prints_tracebacks:
                _print_traceback(error)
                _flush_output()
        else:
            message = str(error) + ("; lower batch" if status == abi.NO_MEMORY else "")
        self._message.value = " ".join(message.split()).encode(errors="replace")[: _MESSAGE_BYTES - 1]
        self._in_user_code = False
        return status

    def _run_user_code(self, code: Callable[..., Any], /, *arguments: Any, **keywords: Any) -> Any:
        """Call the user's code. Whatever that raises is its own exception, even if it is a JobError."""
        self._in_user_code = True
        returned = code(*arguments, **keywords)
        self._in_user_code = False
        return returned

    def _load(self, described: Any, version: Any) -> None:
        function = described.contents
        path, name = os.fsdecode(function.path), function.name.decode(errors="replace")
        self._name = f"{Path(path).name}:{name}"
        self._xp = array_libraries.named(function.array_library.decode())
        module = user_function.new_module(path, self._cleanup)
        self._run_user_code(user_function.execute, module, ctypes.string_at(function.source, function.source_bytes))
        self._function = user_function.find(module, name, json.loads(function.arguments))
        self._version = version[0] = f"{self._xp.name} {self._xp.xp.__version__}".encode()

    def _allocate(self, gpu: int, listing: Any, count: int) -> None:
        self._batch = self._results = None  # Otherwise two batches would be held at once.
        self._xp.check_device(gpu)
        self._gpu, arrays = gpu, listing[:count]
        forms, batch = [array.form() for array in arrays], Batch(start=abi.starts(arrays))
        with self._xp.using(gpu):
            if (size := sum(map(size_of, forms))) > memory.UNCHECKED_BYTES:
                self._xp.require_memory(size, gpu)
            for array, (name, type_name, shape) in zip(arrays, forms, strict=True):
                library = array_libraries.named("numpy") if abi.is_text(type_name) else self._xp
                batch[name], array.data = library.empty(shape, type_name, gpu)
            self._xp.synchronize(gpu)  # The allocator may have reused memory that queued work still needs.
        self._batch, self._texts = batch, [name for name, type_name, _ in forms if abi.is_text(type_name)]

    def _call(self, arguments: bytes, results: Any, count: Any) -> None:
        if batch := self._batch:
            batch.update({name: text.decoded(batch[name]) for name in self._texts})
        with self._xp.using(self._gpu):
            returned = self._run_user_code(self._function, self._batch, **json.loads(arguments))
            if not isinstance(returned, Mapping):
                raise JobError(f"the function must return a dict of arrays, not {type(returned).__name__}")
            found = [self._view(name, value) for name, value in returned.items()]
            self._xp.synchronize(self._gpu)
        described = abi.ArrayList([form for form, _, _ in found])
        for item, (_, address, _) in zip(described.items, found, strict=True):
            item.data = address
        self._results = described, found
        results[0], count[0] = ctypes.addressof(described.structs), len(found)

    def _view(self, name: object, value: Any) -> views.View:
        if not isinstance(name, str) or not name.isprintable():
            raise JobError(
                f"the function returns the name {name!r}, but a name must be a text that starts with a letter"
            )
        try:
            return views.view(name, value, self._xp, self._gpu)
        except JobError as error:
            raise JobError(f"the function's {error}") from None

    def __enter__(self) -> "Reducer":
        """Catch what the callbacks cannot.

        A signal that arrives while the library computes is handled as the next callback begins, before its `try`. So
        Ctrl-C is taken back from the hook to which ctypes hands it. Only the main thread handles signals.
        """
        previous, guard = sys.unraisablehook, self._guarded(self._load).__code__

        def keep(unraisable: Any) -> None:
            if unraisable.exc_traceback and unraisable.exc_traceback.tb_frame.f_code is guard:
                self.exception = unraisable.exc_value
            else:
                previous(unraisable)

        if threading.current_thread() is threading.main_thread():
            sys.unraisablehook = keep
            self._cleanup.callback(setattr, sys, "unraisablehook", previous)
        return self

    def __exit__(self, *_: object) -> None:
        self._batch = self._results = None
        self._cleanup.close()
        if (error := self.exception) is not None:
            context = error.__context__
            try:
                raise error
            finally:
                error.__context__ = context  # Raising has put the library's report of this same failure there.
