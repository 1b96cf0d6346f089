"""The runner: scaling, the load on rank 0, and writing, resuming and reusing results. These need 11 GB of disk."""

import os
import signal
import subprocess
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial
from pathlib import Path
from statistics import mean, median

import h5py
import numpy as np

from bench import CORES, Bench, Job, seeds
from table import Row, Table, duration, number, share
from timing import execute, program_seconds

MPIRUN = ["mpirun", "--allow-run-as-root", "--oversubscribe", "--bind-to", "none"]
TCP_ONLY = ["--mca", "pml", "ob1", "--mca", "btl", "tcp,self", "--mca", "btl_tcp_if_include", "lo"]
SCALED: list[Job] = [  # 128 points of each job keep one core busy for about 5 s.
    {"fgn": {"paths": 1000, "store": False}},
    {"channel": {"profile": "TDL-A", "tx_antennas": 4, "rx_antennas": 4, "realizations": 12, "store": False}},
]
REPORTS_PER_S = 4  # From each rank: see assignment_seconds in runner/worker.c.
SOBOL_POINT_BYTES = 64


def afresh(bench: Bench, command: list[object]) -> float:
    """Return the seconds from start to exit, for a new output and with no other writes pending."""
    bench.output.unlink(missing_ok=True)
    os.sync()
    return program_seconds(command)


def many_points(bench: Bench) -> int:
    return bench.size(100_000, 100_000, 100)


def ten_gb(bench: Bench) -> Job:
    return {"sobol": {"dimensions": 16, "count": bench.size(160_000_000, 160_000_000, 2**20)}}


def scaling(bench: Bench) -> Iterator[Table]:
    """Strong scaling on the CPU. Separate jobs that each do a share show what the cores allow."""
    points_per_core = bench.size(128, 128, 1)

    @cache
    def ranks_seconds(job: int, ranks: int) -> float:
        command = bench.command(SCALED[job] | seeds(points_per_core * CORES), "--device=cpu")
        return afresh(bench, [*MPIRUN, "-x", "OMP_NUM_THREADS=1", "-n", ranks, *command])

    def separate_seconds(job: int) -> float:
        command = bench.command(SCALED[job] | seeds(points_per_core), "--device=cpu", "--overwrite")
        shares = (["env", "OMP_NUM_THREADS=1", *command, "-o", f"{bench.output}{core}"] for core in range(CORES))
        with ThreadPoolExecutor(CORES) as pool:
            return mean(pool.map(program_seconds, shares))

    def cells(ranks: int | None) -> list[str]:
        row = []
        for job in range(len(SCALED)):
            seconds = ranks_seconds(job, ranks) if ranks else separate_seconds(job)
            row += [duration(seconds), share(ranks_seconds(job, 1), (ranks or CORES) * seconds)]
        return row

    rows: list[Row] = [(str(ranks), partial(cells, ranks)) for ranks in sorted({1, max(1, CORES // 2), CORES})]
    rows.append((f"{CORES} separate jobs without MPI, each with a share of the points", partial(cells, None)))
    yield Table("Strong scaling", ["Ranks", "`fgn`", "Efficiency", "`channel`", "Efficiency"], rows)


def rank0(bench: Bench) -> Iterator[Table]:
    @cache
    def report_seconds(units: int, reports: int) -> float:
        program, reports = bench.program("tests/bench_scheduler"), bench.size(reports, reports, 100)
        command = [*MPIRUN, *TCP_ONLY, "-n", max(2, CORES), program, bench.output, units, reports]
        bench.output.unlink(missing_ok=True)
        return median(float(execute(command)) for _ in range(3)) / reports

    def costs() -> tuple[float, float]:
        each_report_s = report_seconds(1, 20_000)
        return each_report_s, (report_seconds(1000, 1000) - each_report_s) / 999

    def projection(unit_s: float) -> list[str]:
        each_report_s, each_unit_s = costs()
        load = REPORTS_PER_S * each_report_s + each_unit_s / unit_s
        return [share(1000 * load, 1), number(1 / load)]

    rows: list[Row] = [
        ("A report that arrives over TCP", lambda: [duration(costs()[0])]),
        ("Each unit in the report", lambda: [duration(costs()[1])]),
    ]
    yield Table("The scheduler's costs", ["Work of rank 0", "Time"], rows)
    header = ["Time for one unit", "Load on rank 0 with 1,000 ranks", "Ranks at which scaling ends"]
    rows = [(duration(unit_s), partial(projection, unit_s)) for unit_s in (0.25, 1e-2, 1e-3, 1e-4)]
    yield Table("The load on rank 0", header, rows)


def tiny(bench: Bench) -> Iterator[Table]:
    def cells(job: Job) -> list[str]:
        return [duration(afresh(bench, bench.command(job | seeds(many_points(bench)))))]

    jobs: dict[str, Job] = {"`fgn`, 64 steps": {"fgn": {"length": 64}}, "`sobol`, 64 values": {"sobol": {"count": 64}}}
    rows: list[Row] = [(name, partial(cells, job)) for name, job in jobs.items()]
    yield Table("Tiny points", ["100,000 points", "From start to exit"], rows)


def disk(bench: Bench) -> Iterator[Table]:
    size = SOBOL_POINT_BYTES * ten_gb(bench)["sobol"]["count"]
    dd: list[object] = ["dd", "if=/dev/zero", f"of={bench.output}", "bs=4M", f"count={size >> 22}", "conv=fsync"]
    one = bench.command(ten_gb(bench))
    two = [*MPIRUN, "-n", 2, *one]
    commands = {"`dd conv=fsync`": dd, "One rank": one, "Two ranks": two}
    commands["Two ranks with `--single-writer`"] = [*two, "--single-writer"]

    def cells(command: list[object]) -> list[str]:
        return [number(1e-9 * size / median(afresh(bench, command) for _ in range(3)))]

    yield Table("Writing", ["Writing 10 GB", "GB/s"], [(name, partial(cells, each)) for name, each in commands.items()])


def share_done(bench: Bench) -> float:
    if not bench.output.exists():
        return 0
    with h5py.File(bench.output, locking=False) as file:
        return float(np.mean(file["progress/checksum"][()] != 0))


def bytes_read() -> int:
    """Return the bytes that this process and its ended children have read, from the disk or its cache."""
    return int(Path("/proc/self/io").read_text().split()[1])


def resume(bench: Bench) -> Iterator[Table]:
    def cells(stop: signal.Signals) -> list[str]:
        bench.output.unlink(missing_ok=True)
        command = list(map(str, bench.command(ten_gb(bench))))
        with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as first:
            while share_done(bench) < 0.9 and first.poll() is None:
                time.sleep(0.01)
            first.send_signal(stop)
        done, before = share_done(bench), bytes_read()
        seconds = program_seconds(command)
        return [share(done, 1), f"{1e-9 * (bytes_read() - before):.1f} GB", duration(seconds)]

    rows: list[Row] = [(stop.name, partial(cells, stop)) for stop in (signal.SIGUSR1, signal.SIGKILL)]
    yield Table("Resuming 10 GB", ["Stopped by", "Done", "Read again", "Time to finish"], rows)


def reuse(bench: Bench) -> Iterator[Table]:
    """--reuse beside cp, which leaves its copy in memory, and beside cp and sync, which like a run does not."""
    old, points = bench.folder / "old.h5", many_points(bench)
    copy: list[object] = ["cp", "--reflink=never", old, bench.output]

    def cells(length: int) -> list[str]:
        job = {"fgn": {"length": length}}
        bench.run(job | seeds(points))
        bench.output.replace(old)
        grown = bench.command(job | seeds(points + 1), "--reuse", old)
        commands = [grown, copy, ["sh", "-c", '"$@" && sync "$4"', "sh", *copy]]
        times = np.median([[afresh(bench, each) for each in commands] for _ in range(bench.size(5, 5, 1))], axis=0)
        return [f"{number(old.stat().st_size / 1e6)} MB", *map(duration, times)]

    header = ["Path length", "File", "`--reuse`", "`cp`", "`cp` and `sync`"]
    yield Table("Reusing points", header, [(f"{length:,}", partial(cells, length)) for length in (4096, 1024, 64)])
