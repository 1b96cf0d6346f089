"""Supplies what the result files of release 1.0 lack, such as the attribute `parameters`."""

import json
import re
from typing import Any

# Matches a string, the start of a setting ("name ="), the last semicolon of a group, or other punctuation.
_TOKEN = re.compile(r'"(?:[^"\\]|\\.)*"|(\w+) =|(;)(?=\s*(?:\}|\Z))|[;()]', re.DOTALL)

# The constant defaults that release 1.0 left out of the stored job, or did not have yet. Each has its value, and the
# parameter whose presence cancels it, if there is one.
_UNSTORED_DEFAULTS: dict[str, dict[str, tuple[Any, str | None]]] = {
    "acquire": {"signal": ("gps_l1ca", None), "clock_ppm": (0, None), "interference": ("none", None)},
    "beam": {
        "delays": ([0] * 16, None),
        "amplitudes": ([1] * 16, None),
        "dead_dipoles": (True, None),
        "frequency_interpolation": ("nearest", None),
        "average_tiles": (False, None),
    },
    "channel": {
        "waveform": ("qpsk", "input"),
        "amplitude": (1000, "input"),
        "length": (61440, "input"),
        "sample_rate": (30_720_000, "input"),
        "profile": ("none", None),
        "delay_samples": (0, None),
        "snr_db": (20, "noise_power"),
        "phase_noise": ("none", None),
        "sample_type": ("int16", None),
        "min_errors": (0, None),
    },
    "detect": {"signal": ("gps_l1ca", None), "fading": ("none", None), "noncoherent": (1, "dwell_ms")},
}

# The arrays that later releases have added. A study that has a file without them leaves them out.
ADDED_ARRAYS = {"acquire": {"doppler_fine_hz", "delay_fine_s", "secondary_index", "searched", "interference_db"}}


def _escape_bytes(text: str) -> str:
    r"""If a JSON string is not UTF-8, write its bytes beyond ASCII as \xNN, as newer files do."""
    if not re.search("[\udc80-\udcff]", text):
        return text
    return "".join(chr(byte) if byte < 0x80 else rf"\\x{byte:02x}" for byte in text.encode("utf-8", "surrogateescape"))


def _as_json(token: re.Match[str]) -> str:
    name, last_semicolon = token.groups()
    if name:
        return f'"{name}":'
    return "" if last_semicolon else {";": ",", "(": "[", ")": "]"}.get(token[0]) or _escape_bytes(token[0])


def _members(text: str) -> list[int]:
    """Return the numbers of a set that is written as text, such as "1-7,9"."""
    ranges = [[int(end) for end in part.split("-")] for part in text.split(",")]
    return [number for ends in ranges for number in range(ends[0], ends[-1] + 1)]


def parameters(job: str, workload: str) -> str:
    """Return the JSON text that a newer file would store for the job text `job`.

    sigsweep writes the job in a subset of libconfig's syntax that differs from JSON only in its punctuation.
    """
    tree = json.loads("{" + _TOKEN.sub(_as_json, job) + "}", strict=False)
    tree.setdefault("point_seeds", "consecutive" if tree["independent_points"] else "shared")
    group = tree[workload]
    given = {*group, *tree.get("sweep", {})}
    for name, (value, cancelled_by) in _UNSTORED_DEFAULTS.get(workload, {}).items():
        if not given & {name, cancelled_by}:
            group[name] = value
    if workload == "acquire":
        group["prns"] = _members(group["prns"])
    return json.dumps(tree)
