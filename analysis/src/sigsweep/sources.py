"""Keeps the commands from replacing a result file, or a file that its job reads.

A Dataset or a table carries the attribute `sources`, so that the functions which write it can make the same check.
"""

import functools
import json
import os
import re
from collections.abc import Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .errors import ResultError
from .result import BaseResult, PathLike, Result

META, DATA = ".sigmf-meta", ".sigmf-data"


@dataclass(frozen=True)
class Sources:
    """The files behind a result."""

    results: list[str]  # The absolute paths of the result files.
    inputs: list[str]  # The paths in their jobs, which are stale if the jobs have been moved.
    sizes: list[int]  # The sizes of the inputs, in bytes and in no order. A SigMF pair has that of its samples.


def _paths_in(value: Any) -> Iterator[str]:
    """Yield the input paths in a stored job. They are stored as absolute paths, and no other text starts with "/"."""
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _paths_in(item)
    elif isinstance(value, str) and value.startswith("/"):
        yield value
        # The bytes of a path that is not UTF-8 are stored as \xNN.
        yield os.fsdecode(re.sub(rb"\\x([89a-f][0-9a-f])", lambda match: bytes([int(match[1], 16)]), value.encode()))


def _inputs_of(result: BaseResult) -> Iterator[str]:
    """Yield the input paths of a result's job. That of a `reduce` function is followed by a colon and its name."""
    job = json.loads(result.attrs["parameters"])
    if "reduce" in job:
        job["reduce"]["function"] = job["reduce"]["function"].rpartition(":")[0]
    return _paths_in(job)


def attribute(results: list[BaseResult]) -> str:
    """Return the value of the attribute `sources`. It is JSON text, so that a Dataset can still be saved as netCDF."""
    sources = Sources(
        [str(result.path.absolute()) for result in results if isinstance(result, Result)],
        sorted({path for result in results for path in _inputs_of(result)}),
        sorted({size for result in results for size in result.input_sizes}),
    )
    return json.dumps(vars(sources))


@functools.lru_cache(maxsize=8)
def _parse(text: str) -> Sources:
    return Sources(**json.loads(text))


def of(attrs: Mapping[Hashable, Any]) -> Sources:
    """Return the sources that the attributes of a Dataset or a table name. There are none if they lack `sources`."""
    return _parse(attrs["sources"]) if "sources" in attrs else Sources([], [], [])


def sigmf_pair(path: PathLike) -> tuple[Path, Path]:
    """Return the metadata file and the data file of the recording NAME, NAME.sigmf-meta or NAME.sigmf-data."""
    stem = str(path).removesuffix(META).removesuffix(DATA)
    return Path(stem + META), Path(stem + DATA)


def _identity(path: Path) -> tuple[int, int] | None:
    """Return the device and the inode, which all links to a file share, or None if the path leads to no file."""
    try:
        status = path.stat()
    except (OSError, ValueError):
        return None
    return status.st_dev, status.st_ino


def _global_field(metadata: Path, key: str) -> str:
    """Return the text of a global field of a SigMF metadata file, or "" if it cannot be read."""
    try:
        return str(json.loads(metadata.read_text("utf-8-sig", "surrogateescape"))["global"][key] or "")
    except (OSError, ValueError, LookupError, TypeError):
        return ""


def _files_of(path: Path) -> list[Path]:
    """Return the files that an input's path may stand for. The last is the one whose size the result records."""
    metadata, data = sigmf_pair(path)
    if not _identity(metadata):
        return [path, data] if _identity(data) and not _identity(path) else [path]
    dataset = _global_field(metadata, "core:dataset")
    pair = [metadata, metadata.parent / dataset if dataset else data]
    # A file that is called NAME is read itself, and not as the name of a pair.
    return [path] if path not in (metadata, data) and _is_file(path) else pair


def _is_file(path: Path) -> bool:
    return bool(_identity(path)) and path.is_file()


def _has_input_size(path: Path, sources: Sources) -> bool:
    """Return whether a file's size allows it to be an input. A size that is unknown allows it."""
    return not sources.sizes or not _is_file(path) or path.stat().st_size in sources.sizes


def _moved_inputs(sources: Sources, folders: set[Path], job: str | None) -> Iterator[Path]:
    """Yield the files in `folders` that may be inputs, because they have an input's name and nothing rules them out.

    Another size rules a file out. So does a description that ends with the text `job`, which marks an earlier export.
    """
    for name in {Path(path).name for path in sources.inputs}:
        for folder in folders:
            files = _files_of(folder / name)
            is_export = job and files[0].suffix == META and _global_field(files[0], "core:description").endswith(job)
            if _has_input_size(files[-1], sources) and not is_export:
                yield from files


def _protected(sources: Sources, outputs: list[Path], job: str | None) -> dict[tuple[int, int] | None, str]:
    """Return the identity of each file that must not be replaced, with the words that say what it is."""
    results = [Path(path) for path in sources.results]
    folders = {each.parent for path in [*outputs, *results] for each in (path.absolute(), path.resolve())}
    stored = [file for path in sources.inputs for file in _files_of(Path(path))]
    moved = list(_moved_inputs(sources, folders, job))
    if sources.sizes and not all(map(_identity, stored)):
        # An input has moved, and the folder of a hard link's other name cannot be looked up.
        moved += [path for path in outputs if path.stat().st_nlink > 1 and _has_input_size(path, sources)]
    return {
        **{_identity(path): f"{path}, which may be an input of the job that was moved or copied" for path in moved},
        **{_identity(path): f"{path}, which is an input of the job" for path in stored},
        **{_identity(path): f"the result file {path}" for path in results},
    }


def check_outputs(attrs: Mapping[Hashable, Any], outputs: Iterable[Path]) -> None:
    """Raise ResultError if writing one of `outputs` would replace one of the sources that `attrs` name."""
    existing = [path for path in outputs if _identity(path)]
    protected = _protected(of(attrs), existing, attrs.get("job")) if existing else {}
    for path in existing:
        if what := protected.get(_identity(path)):
            raise ResultError(f"writing {path} would overwrite {what}; give the output another name")
