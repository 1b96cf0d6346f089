"""Writes a job that is given as Python values in the syntax of a job file, and sets its input arrays aside."""

import functools
import math
import numbers
import os
import re
from collections.abc import Collection, Mapping, Set
from pathlib import Path
from typing import Any, NamedTuple

from ..errors import JobError

# The parameters that take an array in place of a file. The angles in degrees may also be lists in the job's text.
_SIGNALS = ("recording", "input")
_RADIANS = ("directions.az_rad", "directions.za_rad")
_DEGREES = ("directions.az_deg", "directions.za_deg", "directions.ra_deg", "directions.dec_deg")
ANGLES = frozenset((*_RADIANS, *_DEGREES))
_ARRAYS = ANGLES.union(_SIGNALS)

_TEXTS = (str, bytes, os.PathLike)
_IMMUTABLE = frozenset((bool, int, float, str, type(None)))

# The members of these groups are alternatives to each other, so a call replaces such a group as a whole.
_REPLACED_GROUPS = ("directions",)

_ADVICE = {
    "reduce.function": 'its file and its name, as in "mine.py:payoff"',
    "reduce.arrays": 'its name, as in "torch"',
}

_MAX_BYTES, _MAX_VALUES = 16_000_000, 1_200_000  # These are the parser's limits for one job.


class Job(NamedTuple):
    """What sigsweep_set_job takes."""

    text: bytes
    inputs: dict[str, Any]  # The user's own arrays, by the dotted names of their parameters.
    path: bytes | None = None  # The job file, if there is one.


class Input(NamedTuple):
    """An array among the settings."""

    name: str
    array: Any


# A group of settings by name. Each is the text of its value, an Input, a group of its own, or None if it is unset.
Settings = dict[str, Any]


def _quoted(name: str, value: Any) -> str:
    text = os.fsdecode(value)
    if re.search("[\0\r\n\ud800-\udc7f\udd00-\udfff]", text):
        raise JobError(f"{name} cannot be {text!r}; a text must be one line of valid characters")
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"') + '"'


def _list_text(name: str, values: Any) -> str:
    if type(values) is list and {*map(type, values)} == {int}:
        return str(values)
    if isinstance(values, range) and values[_MAX_VALUES:]:
        raise JobError(f"{name} has more than {_MAX_VALUES} values")
    return "[" + ", ".join(_value_text(name, value) for value in values) + "]"


def _value_text(name: str, value: Any) -> str:
    """Return a number, a flag, a text or a list of them in the syntax of a job file."""
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, int):
        if not -(2**63) <= value < 2**63:
            raise JobError(f"{name} is outside the range that a 64-bit number can hold")
        return int.__repr__(value)
    if isinstance(value, float):
        if not math.isfinite(value):
            raise JobError(f"{name} cannot be {value}; a number must be finite")
        return float.__repr__(value)
    if isinstance(value, _TEXTS):
        return _quoted(name, value)
    if isinstance(value, numbers.Real):
        return _value_text(name, int(value) if isinstance(value, numbers.Integral) else float(value))
    if _is_array(value) and "complex" in str(getattr(value, "dtype", "")):
        raise JobError(f"{name} cannot be a complex array; only recording and input can, and not in a sweep")
    if hasattr(value, "tolist") and not isinstance(value, numbers.Complex):
        if math.prod(getattr(value, "shape", ())) > _MAX_VALUES:
            raise JobError(f"{name} has more than {_MAX_VALUES} values")
        return _value_text(name, value.tolist())
    if isinstance(value, Collection) and not isinstance(value, Mapping):
        return _list_text(name, sorted(value) if isinstance(value, Set) else value)
    advice = _ADVICE.get(name, "a real number, true or false, a text, a path or a list")
    raise JobError(f"{name} cannot be a value of the type {type(value).__name__}; give {advice}")


def _is_array(value: Any) -> bool:
    return bool(getattr(value, "ndim", hasattr(value, "__dlpack__")))


def _is_input(name: str, value: Any, group: Mapping[Any, Any]) -> bool:
    """Return whether the value of a workload's parameter goes to the library as an array."""
    if name in _DEGREES:
        return any(map(_is_array, group.values()))
    return (name in _RADIANS or name in _SIGNALS) and not isinstance(value, _TEXTS)


@functools.lru_cache(maxsize=1024)
def _split_name(name: Any) -> tuple[str, str]:
    """Check a name, so that it cannot hold any of a job's syntax. Return its parts before and after its first dot."""
    if not isinstance(name, str) or not re.fullmatch(r"[A-Za-z][\w-]*(\.[A-Za-z][\w-]*)*", name, re.ASCII):
        raise JobError(f"unknown name {name!r}; a name starts with a letter, and has letters, digits and underscores")
    head, _, rest = name.partition(".")
    return "lambda" if head == "lambda_" else head, rest


def updated(settings: Settings, group: Mapping[Any, Any], prefix: str = "") -> Settings:
    """Return a copy of `settings` in which the values of `group` are set. `prefix` is their group's name and a dot.

    A dict sets those members of a group that it names, and so does a dotted name.
    """
    settings = settings.copy()
    for key, value in group.items():
        head, rest = _split_name(key)
        name = prefix + head
        if rest or isinstance(value, dict) or (hasattr(value, "items") and isinstance(value, Mapping)):
            old = settings.get(head)
            kept = old if isinstance(old, dict) and (rest or name not in _REPLACED_GROUPS) else {}
            settings[head] = updated(kept, {rest: value} if rest else value, name + ".")
        elif value is None:
            settings[head] = None
        else:
            settings[head] = Input(name, value) if _is_input(name, value, group) else _value_text(name, value)
    return settings


def outline(group: dict[str, Any], inputs: dict[str, Any], prefix: str = "") -> list[Any] | None:
    """Return a quick stand-in for the text of a group, and add its arrays to `inputs`.

    Groups with equal outlines have the same text. The outline is None if a value is of a kind that is slow to compare.
    """
    parts: list[Any] = []
    for key, value in group.items():
        kind, name = type(value), f"{prefix}{key}"
        if kind is dict:
            parts.append((key, members := outline(value, inputs, name + ".")))
            if members is None:
                return None
        elif name in _ARRAYS and (getattr(value, "ndim", False) or (isinstance(value, float) and name in _RADIANS)):
            parts.append(key)
            inputs[name] = value
        elif kind in _IMMUTABLE:
            parts.append((key, kind, value))
        else:
            return None
    return parts


def _group_text(settings: Settings, inputs: dict[str, Any]) -> str:
    """Return the text of a group's members, and add its arrays to `inputs`."""
    text = ""
    for name, value in settings.items():
        if type(value) is str:
            text += f"{name} = {value};\n"
        elif type(value) is Input:
            inputs[value.name] = value.array
        elif value is not None:
            text += f"{name} = {{\n{_group_text(value, inputs)}}};\n"
    return text


def job_of(settings: Settings) -> Job:
    """Return the job that has these settings at its top level."""
    inputs: dict[str, Any] = {}
    return Job(os.fsencode(_group_text(settings, inputs)), inputs)


def job_of_dict(job: Mapping[Any, Any]) -> Job:
    """Return the job of a dict that is shaped like a job file. The names in a workload's group have no prefix."""
    settings: Settings = {}
    for key, value in job.items():
        head, rest = _split_name(key)
        if head in ("sweep", "reduce") or not (rest or isinstance(value, Mapping)):
            settings = updated(settings, {key: value})
        else:
            old = settings.get(head)
            settings[head] = updated(old if isinstance(old, dict) else {}, {rest: value} if rest else value)
    return job_of(settings)


def job_of_file(path: str | os.PathLike[str]) -> Job:
    """Return the job in a file."""
    try:
        with Path(path).open("rb") as file:
            text = file.read(_MAX_BYTES + 1)
    except (OSError, ValueError) as error:
        raise JobError(f"{path}: {getattr(error, 'strerror', error)}") from error
    if b"\0" in text:
        raise JobError(f"{path}:1: the file contains NUL bytes; save it as plain text in UTF-8")
    return Job(text, {}, os.fsencode(path))
