"""The rate of every workload through the command, beside that of its engine filling a buffer."""

from collections.abc import Iterator

from bench import Bench, Job
from links import HALF_RATE, THIRD_RATE
from signals import QUICK_SEARCH
from table import Figure, Row, Table, attempt, duration, rate

Engine = tuple[str, str]  # The engine of a program bench_ENGINE, and the name of one of its lines.


def row(bench: Bench, name: str, job: Job, items: float, engine: Engine | None = None) -> Row:
    """Return the row of a job that has `items` in a point. Searches are given as times, and all else as rates."""

    def style(seconds: Figure) -> str:
        return duration(seconds) if "acquire" in job else rate(1, seconds)

    def cells() -> list[str]:
        command = style(attempt(lambda: bench.point_seconds(job) / items)) if job else ""
        return [command, style(attempt(lambda: 1 / bench.engine_rate(*engine))) if engine else ""]

    return name, cells


def engine_row(bench: Bench, name: str, engine: Engine) -> Row:
    return row(bench, name, {}, 1, engine)


def acquire_rows(bench: Bench) -> Iterator[Row]:
    def search(name: str, prns: int, engine: Engine | None, sky: Job, **parameters: str) -> Row:
        prns = bench.size(prns, 1, 1)
        job: Job = {"simulate": {"prns": 1, "doppler_hz": 1234, **sky}, "prns": list(range(1, prns + 1)), **parameters}
        return row(bench, name, {"acquire": job | (QUICK_SEARCH if bench.quick else {})}, prns, engine)

    weak = {"sample_rate": 8e6, "delay_s": 0.003, "cn0_dbhz": 30}
    yield search("`acquire` `fast`, time for one PRN", 32, ("acquire", "fast"), weak)
    yield search("`acquire` `exact`", 4, ("acquire", "exact"), weak, method="exact")
    yield search("`acquire`, Galileo E1-C", 50, None, {"sample_rate": 4.092e6, "cn0_dbhz": 40}, signal="galileo_e1c")


def beam_rows(bench: Bench) -> Iterator[Row]:
    def beam(name: str, directions: int, precision: str = "single", tiles: int = 1) -> Row:
        count = bench.size(directions, directions >> 8, 64)
        job = {**bench.beam, "directions": {"sobol": count}, "precision": precision, "store": False}
        job |= {"tiles": tiles, "dead_fraction": 0.5} if tiles > 1 else {}
        return row(bench, name, {"beam": job}, tiles * count, ("beam", f"{precision}, tiles = {tiles}"))

    yield beam("`beam`, Jones matrices/s", 2**31)
    yield beam("`beam`, double precision", 2**29, "double")
    yield beam("`beam`, 128 tiles", 2**25, tiles=128)
    yield engine_row(bench, "`beam`, 128 tiles in double precision", ("beam", "double, tiles = 128"))


def channel_rows(bench: Bench) -> Iterator[Row]:
    def channel(name: str, line: str, realizations: int, **parameters: object) -> Row:
        count, length = bench.size(realizations, realizations // 200, 1), bench.size(122_880, 122_880, 4384)
        job = {"length": length, "rx_antennas": 4, "realizations": count, "store": False, **parameters}
        return row(bench, name, {"channel": job}, 4 * length * count, ("channel", line))

    mimo: Job = {"tx_antennas": 4, "profile": "TDL-A"}
    yield channel("`channel`, AWGN, samples/s", "AWGN and phase noise", 40_000, phase_noise="white")
    yield channel("`channel`, 4 × 4 TDL-A", "4 x 4 TDL-A", 10_000, **mimo)
    yield channel("`channel`, 4 × 4 TDL-A at 300 Hz", "4 x 4 TDL-A at 300 Hz", 5000, **mimo, doppler_hz=300)
    ofdm = mimo | {"subcarriers": 2048, "cyclic_prefix": 144}
    yield channel("`channel`, 4 × 4 TDL-A with OFDM", "4 x 4 TDL-A, OFDM", 5000, **ofdm)


def link_rows(bench: Bench) -> Iterator[Row]:
    blocks = bench.size(200_000, 2000, 2)
    for name, link in (("`link`, rate 1/2, payload bits/s", HALF_RATE), ("`link`, rate 1/3", THIRD_RATE)):
        yield row(bench, name, {"link": link | {"realizations": blocks}}, link["payload_bits"] * blocks)


def fgn_rows(bench: Bench) -> Iterator[Row]:
    def fgn(name: str, length: int, samples: int, precision: str = "single") -> Row:
        steps, count = bench.size(length, length, 4096), bench.size(samples, samples >> 8, 8192)
        job = {"length": steps, "paths": count // steps, "precision": precision, "store": False}
        return row(bench, name, {"fgn": job}, count, ("fgn", f"{precision}, length = {length}"))

    yield fgn("`fgn`, 4,096 steps, samples/s", 4096, 2**34)
    yield fgn("`fgn`, 4,096 steps in double precision", 4096, 2**32, "double")
    yield fgn("`fgn`, 2^20 steps", 2**20, 2**33)
    yield engine_row(bench, "`fgn`, 2^20 steps in double precision", ("fgn", f"double, length = {2**20}"))
    yield engine_row(bench, "`fgn`, 256 steps", ("fgn", "single, length = 256"))
    yield engine_row(bench, "`fgn`, 65,536 steps", ("fgn", "single, length = 65536"))


def sobol_rows(bench: Bench) -> Iterator[Row]:
    count = bench.size(2**30, 2**23, 1024)
    job: Job = {"dimensions": 128, "count": count, "store": False}
    job |= {"scramble": "curand"} if bench.device == "gpu" else {}  # That scramble needs a build with CUDA.
    yield row(bench, "`sobol`, uniforms/s", {"sobol": job}, 128 * count, ("sobol", "uniform"))
    yield engine_row(bench, "`sobol`, Owen's scramble", ("sobol", "uniform, owen"))
    yield engine_row(bench, "`sobol`, double precision", ("sobol", "uniform, double"))


def detect_rows(bench: Bench) -> Iterator[Row]:
    trials = bench.size(2048, 8, 1)
    job = {"trials": trials} | ({"coherent_ms": 1} if bench.quick else {})
    yield row(bench, "`detect`, trials/s", {"detect": job}, trials)


def tables(bench: Bench) -> Iterator[Table]:
    groups = (acquire_rows, beam_rows, channel_rows, link_rows, fgn_rows, sobol_rows, detect_rows)
    yield Table("Every workload", ["Work", "Command", "Engine"], [row for rows in groups for row in rows(bench)])
