"""Runs the benchmark at tiny sizes and without peers, and checks its tables against the performance page."""

import re
import subprocess
import sys

import fits
import pytest
from driver import ROOT


def benchmark(sigsweep, *words):
    build = sigsweep.program.parent
    if b"__asan_init" in (build / "libsigsweep.so.1").read_bytes():
        pytest.skip("Python cannot load a library that was built with AddressSanitizer")
    command = [sys.executable, "-B", ROOT / "tests/bench/run.py", sigsweep.device, "--build", build]
    return subprocess.run([*command, "--quick", "--no-peers", *words], capture_output=True, text=True, check=False)


def test_the_page_has_the_tables_that_the_benchmark_prints(sigsweep):
    fits.require(sigsweep)
    done = benchmark(sigsweep)
    assert done.returncode == 0, done.stdout + done.stderr
    page = (ROOT / "docs/performance.md").read_text()
    tables = re.findall(r"(?m)^(\|.*\n\|---.*\n)((?:\|.*\n)+)", done.stdout)
    assert len(tables) >= 7
    for header, rows in tables:
        assert header in page
        for row in rows.splitlines():
            name, cells = row[1:].split("|", 1)
            assert f"|{name}|" in page or "Pixels" in header  # The image's size is the name of its row.
            assert re.search(r"\d|skipped: --no-peers", cells), row


def test_a_failing_row_does_not_stop_the_others(sigsweep):
    (sigsweep.folder / "empty.h5").touch()
    done = benchmark(sigsweep, "--coefficients", sigsweep.folder / "empty.h5", "observations", "links")
    assert done.returncode == 1
    assert re.search(r"\| 16 . 16 \| failed: .*\n(.*\n)+\| The same at rate 1/3 \| \d", done.stdout)
