"""Times calls and programs by the wall clock."""

import statistics
import subprocess
import time
from collections.abc import Callable, Sequence

Work = Callable[[], object]

ROUNDS, ENOUGH_S = 9, 1.0


def elapsed(work: Work) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def median_seconds(work: Work, rounds: int = ROUNDS) -> float:
    """Return the median time of `rounds` calls, or of as many as start within ENOUGH_S."""
    times: list[float] = []
    while len(times) < rounds and sum(times) < ENOUGH_S:
        times.append(elapsed(work))
    return statistics.median(times)


def execute(command: Sequence[object]) -> str:
    """Run a program and return its output. If it fails, the exception has its last words."""
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, check=False)
    if done.returncode:
        raise RuntimeError(f"exit code {done.returncode}: {(done.stderr or done.stdout)[-2000:]}")
    return done.stdout


def program_seconds(command: Sequence[object]) -> float:
    """Return a program's time from start to exit."""
    return elapsed(lambda: execute(command))
