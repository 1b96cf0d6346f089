"""Prints measurements as Markdown tables, with numbers in the style of docs/performance.md."""

import sys
import traceback
from collections.abc import Callable, Mapping
from typing import NamedTuple, TypeVar

Value = TypeVar("Value")
Figure = float | str  # A measurement, or the text that says why there is none.
Row = tuple[str, Callable[[], list[str]]]  # A row's name, and a function that measures its other cells.

FAILED = "failed: "


class Skipped(Exception):
    """A measurement lacks a peer or a program, which the message names."""


class Table(NamedTuple):
    title: str
    header: list[str]
    rows: list[Row]


def attempt(measure: Callable[[], Value]) -> Value | str:
    """Return a measurement, or else why it was skipped or has failed. A failure's details go to stderr."""
    try:
        return measure()
    except Skipped as reason:
        return f"skipped: {reason}"
    except Exception as error:
        traceback.print_exc(file=sys.stderr)
        return FAILED + " ".join(f"{type(error).__name__}: {error}".replace("|", " ").split())[:160]


def number(value: Figure) -> str:
    """Write a number with two significant digits, as in 0.14, 490, 27,000 or 1.9e11."""
    if isinstance(value, str):
        return value
    rounded = float(f"{value:.1e}")
    if rounded >= 1e5:
        return f"{rounded:.1e}".replace("e+0", "e").replace("e+", "e")
    return f"{rounded:,.0f}" if rounded >= 10 or rounded == 0 else f"{rounded:#.2g}"


def duration(seconds: Figure) -> str:
    """Write a time, as in 41 µs, 0.47 ms or 14 s."""
    if isinstance(seconds, str):
        return seconds
    scale, unit = (1, "s") if seconds >= 0.1 else (1e3, "ms") if seconds >= 1e-4 else (1e6, "µs")
    return f"{number(scale * seconds)} {unit}"


def rate(items: float, seconds: Figure) -> str:
    return seconds if isinstance(seconds, str) else number(items / seconds)


def share(part: Figure, whole: Figure) -> str:
    return "" if isinstance(part, str) or isinstance(whole, str) else f"{part / whole:.0%}"


def beside(ours_s: Figure, peers: Mapping[str, Callable[[], float]], style: Callable[[Figure], str]) -> list[str]:
    """Time the peers. Return the cells "Peer" and "Ratio", which is the fastest peer's time divided by ours."""
    times = {name: attempt(measure) for name, measure in peers.items()}
    measured = [seconds for seconds in times.values() if not isinstance(seconds, str)]
    ratio = number(min(measured) / ours_s) if measured and not isinstance(ours_s, str) else ""
    return ["; ".join(f"{name}: {style(seconds)}" for name, seconds in times.items()), ratio]


def show(table: Table, machine: str) -> bool:
    """Measure and print a table row by row. Return whether nothing in it has failed."""

    def print_row(cells: list[str]) -> None:
        print("|" + "".join(f" {cell} |" if cell else " |" for cell in cells), flush=True)

    print(f"\n**{table.title}** ({machine})\n")
    print_row(table.header)
    print("|" + "---|" * len(table.header), flush=True)
    passed = True
    for name, measure in table.rows:
        result = attempt(measure)
        cells = [name, result] if isinstance(result, str) else [name, *result]
        print_row(cells + [""] * (len(table.header) - len(cells)))
        passed &= not any(FAILED in cell for cell in cells)
    return passed
