"""Calls and workloads beside the peers that run on a CPU. Both sides have all cores."""

from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from functools import cache, partial
from typing import Any

import gps
import h5py
import numpy as np
from numpy.typing import NDArray
from scipy import fft
from scipy.stats import qmc

import torch_peers
from bench import BEAM_HZ, CORES, Bench, Job
from signals import QUICK_SEARCH
from table import Row, Table, beside, duration, rate
from timing import Work, elapsed

GPS_RATE_HZ, COHERENT_SAMPLES, PRN = 8_000_000, 160_000, 7
CHANNEL_RATE_HZ, CARRIER_HZ = 30.72e6, 3.5e9

# ---- Single calls ----


def call_row(
    bench: Bench, name: str, ours: Callable[..., Work], peer: str, theirs: Callable[[], Work], calls: int
) -> Row:
    """Return the row of a call in both precisions. The peers compute in double precision, so Ratio compares that."""

    def cells() -> list[str]:
        single_s, double_s = (bench.seconds(ours(precision=each), calls) for each in ("single", "double"))
        peers = {peer: lambda: bench.seconds(theirs(), calls)}
        return [duration(single_s), duration(double_s), *beside(double_s, peers, duration)]

    return name, cells


def call_rows(bench: Bench) -> Iterator[Row]:
    def beam(precision: str) -> Work:
        directions = {"az_rad": np.array([1.0]), "za_rad": np.array([0.5])}
        return partial(bench.simulator("beam", **bench.beam, precision=precision), directions=directions)

    def hyperbeam() -> Work:
        peer = bench.peer("mwa_hyperbeam").FEEBeam(str(bench.coefficients))
        return partial(peer.calc_jones, 1.0, 0.5, BEAM_HZ, [0] * 16, [1.0] * 16, True)

    def scipy_sobol() -> Work:
        bench.peer("scipy")
        return lambda: qmc.Sobol(128).random_base2(bits)

    yield call_row(bench, "One direction of the embedded-element beam", beam, "mwa_hyperbeam", hyperbeam, 1000)
    fgn = partial(bench.simulator, "fgn", length=256, paths=64)
    stochastic = partial(stochastic_fgn, bench, 64, 256)
    yield call_row(bench, "64 paths of fGn with 256 steps", fgn, "stochastic-rs", stochastic, 100)
    bits = bench.size(18, 18, 6)
    sobol = partial(bench.simulator, "sobol", dimensions=128, count=2**bits, scramble="owen")
    yield call_row(bench, "2^18 scrambled Sobol points of 128 dimensions", sobol, "SciPy", scipy_sobol, 1)


# ---- acquire ----


def scipy_peak(x: NDArray[np.complex64], intervals: int, dopplers_hz: NDArray[np.float64]) -> float:
    """Return the CAF's peak from its definition, in single precision. Each core takes one Doppler bin at a time."""
    length, margin = COHERENT_SAMPLES, 16  # The margin is more samples than any code shift.
    size = fft.next_fast_len(2 * length + 2 * margin)
    padded = np.pad(x, (margin, size))
    spectra = fft.fft([padded[k * length : k * length + size] for k in range(intervals)], workers=CORES)
    n = np.arange(length)
    code = gps.ca_code(PRN)[n * 1_023_000 // GPS_RATE_HZ % 1023]

    def peak(doppler_hz: float) -> float:
        replica = (code * np.exp(2j * np.pi * doppler_hz / GPS_RATE_HZ * n)).astype(np.complex64)
        lags = fft.ifft(spectra * fft.fft(replica, size).conj(), overwrite_x=True)
        starts = [margin + round(-k * length * doppler_hz / gps.L1_HZ) for k in range(intervals)]
        return float(np.sum([abs(lags[k, at : at + length]) ** 2 for k, at in enumerate(starts)], axis=0).max())

    with ThreadPoolExecutor(CORES) as pool:
        return max(pool.map(peak, dopplers_hz))


def acquire_rows(bench: Bench) -> Iterator[Row]:
    settings = QUICK_SEARCH if bench.quick else {}
    intervals = settings.get("noncoherent", 14)
    ms = 20 * (intervals + 1)
    x = (gps.satellite(GPS_RATE_HZ, ms, PRN, 1234, 0.003, 30) + gps.noise(GPS_RATE_HZ, ms)).astype(np.complex64)

    @cache
    def scipy_search() -> tuple[float, float]:
        peaks, dopplers_hz = [], bench.result("caf_doppler_hz").ravel()
        return elapsed(lambda: peaks.append(scipy_peak(x, intervals, dopplers_hz))), peaks[0]

    def scipy_seconds() -> float:
        bench.peer("scipy")
        seconds, peak = scipy_search()
        np.testing.assert_allclose(bench.result("caf_peak")[0, 0], peak, rtol=1e-4)
        return seconds

    def cells(method: str) -> list[str]:
        recording = bench.folder / gps.save_sigmf(bench.folder, x, rate_hz=GPS_RATE_HZ)
        job = {"acquire": {"recording": recording, "prns": PRN, "method": method, **settings}}
        seconds = bench.seconds(partial(bench.run, job), warm_up=False)
        return [duration(seconds), *beside(seconds, {"SciPy's FFT": scipy_seconds}, duration)]

    yield "`acquire` `fast`, one PRN, from start to exit", partial(cells, "fast")
    yield "`acquire` `exact`", partial(cells, "exact")


# ---- beam ----


def beam_cells(bench: Bench, directions: int, points: int) -> list[str]:
    """Time one point of a sweep over delays, in which neither program can reuse a tile.

    sigsweep reads the directions from a file and stores its results. Subtracting a short sweep cancels its start-up.
    """
    rng, sky = np.random.default_rng(1), bench.folder / "sky.h5"
    az, za = 2 * np.pi * rng.random(directions), np.arccos(rng.random(directions))
    delays = rng.integers(0, 32, (points + 1, 16)).tolist()
    with h5py.File(sky, "w") as file:
        file["az_rad"], file["za_rad"] = az, za

    def sweep_seconds(some: list[list[int]]) -> float:
        job = {"beam": {**bench.beam, "precision": "double", "directions": {"file": sky}}, "sweep": {"delays": some}}
        return bench.seconds(partial(bench.run, job), warm_up=False)

    def hyperbeam_seconds() -> float:
        beam = bench.peer("mwa_hyperbeam").FEEBeam(str(bench.coefficients))
        matrices: list[Any] = []

        def next_point() -> None:
            matrices.append(beam.calc_jones_array(az, za, BEAM_HZ, delays[len(matrices)], [1.0] * 16, True))

        theirs_s = bench.seconds(next_point, warm_up=False)
        with h5py.File(bench.output) as file:  # The two normalisations differ by some 1e-6.
            np.testing.assert_allclose(file["jones"][0].reshape(-1, 4), matrices[0], atol=1e-4 * abs(matrices[0]).max())
        return theirs_s

    start_up_s = 0 if bench.quick else sweep_seconds(delays[:1])
    seconds = (sweep_seconds(delays) - start_up_s) / points
    return [duration(seconds), *beside(seconds, {"mwa_hyperbeam": hyperbeam_seconds}, duration)]


# ---- channel ----


def sionna_channel_seconds(bench: Bench, doppler_hz: float, length: int) -> float:
    """Return Sionna's time for one sample, with the same 45 taps. It computes static taps only once."""
    phy, torch = bench.peer("sionna.phy"), bench.torch()
    phy.config.device = "cpu"
    speed, batch = doppler_hz * 299_792_458 / CARRIER_HZ, 1 if doppler_hz else 8
    model = phy.channel.tr38901.TDL("A", 100e-9, CARRIER_HZ, min_speed=speed, num_rx_ant=4, num_tx_ant=4)
    apply, x = phy.channel.ApplyTimeChannel(length, 45), torch.ones(batch, 1, 4, length, dtype=torch.complex64)

    def channel() -> Any:
        gains, delays = model(batch, length + 44 if doppler_hz else 1, CHANNEL_RATE_HZ)
        return apply(x, phy.channel.cir_to_time_channel(CHANNEL_RATE_HZ, gains, delays, -7, 37), 0.01)

    return bench.seconds(channel) / (4 * length * batch)


def channel_cells(bench: Bench, doppler_hz: float) -> list[str]:
    length, count = bench.size(15_360, 15_360, 512), bench.size(1000 * CORES, 1000 * CORES, 1)
    job: Job = {"profile": "TDL-A", "tx_antennas": 4, "rx_antennas": 4, "doppler_hz": doppler_hz, "store": False}
    job |= {"length": length, "realizations": count}
    seconds = bench.seconds(partial(bench.run, {"channel": job}), warm_up=False) / (4 * length * count)
    # Sionna can be faster on short signals, which fit the caches.
    peers = {"Sionna": lambda: min(sionna_channel_seconds(bench, doppler_hz, n) for n in (length // 8, length))}
    if not doppler_hz:
        peers["PyTorch's FFT"] = lambda: bench.seconds(torch_peers.channel(bench, 8, length)) / (4 * length * 8)
    return [rate(1, seconds), *beside(seconds, peers, partial(rate, 1))]


# ---- fgn and sobol, at the sizes of bench_fgn and bench_sobol ----


def stochastic_fgn(bench: Bench, paths: int, length: int) -> Work:
    return partial(bench.peer("stochastic_rs").PyFgn(0.7, length).sample_par, paths)


def fgn_cells(bench: Bench, length: int) -> list[str]:
    seconds = 1 / bench.engine_rate("fgn", f"double, length = {length}")
    samples, steps = bench.size(2**25, 2**25, 2**12), bench.size(length, length, 2**12)
    peers = {"stochastic-rs": lambda: bench.seconds(stochastic_fgn(bench, samples // steps, steps)) / samples}
    return [rate(1, seconds), *beside(seconds, peers, partial(rate, 1))]


def scipy_points(bits: int) -> None:
    qmc.Sobol(128, scramble=False).random_base2(bits)


def sobol_cells(bench: Bench) -> list[str]:
    def scipy_seconds() -> float:
        """SciPy uses one core, so each process makes a share of the points."""
        bench.peer("scipy")
        bits, share_bits = bench.size(20, 20, 12), CORES.bit_length() - 1
        shares = [bits - share_bits] * 2**share_bits
        with ProcessPoolExecutor(len(shares)) as pool:
            return bench.seconds(lambda: list(pool.map(scipy_points, shares))) / (128 << bits)

    seconds = 1 / bench.engine_rate("sobol", "uniform, double")
    return [rate(1, seconds), *beside(seconds, {"SciPy, a process on each core": scipy_seconds}, partial(rate, 1))]


def with_cores(measure: Callable[[], list[str]]) -> list[str]:
    return [str(CORES), *measure()]


def tables(bench: Bench) -> Iterator[Table]:
    yield Table("Calls on a CPU", ["Call", "Single", "Double", "Peer", "Ratio"], list(call_rows(bench)))
    many, few = bench.size((10**6, 10), (10**6, 10), (100, 1)), bench.size((100, 1000), (100, 1000), (10, 1))
    rows: list[Row] = [
        *acquire_rows(bench),
        ("`beam`, double precision, 1e6 directions", partial(beam_cells, bench, *many)),
        ("`beam`, double precision, 100 directions", partial(beam_cells, bench, *few)),
        ("`channel`, 4 × 4 TDL-A, samples/s", partial(channel_cells, bench, 0)),
        ("`channel`, 4 × 4 TDL-A at 300 Hz", partial(channel_cells, bench, 300)),
        ("`fgn`, double precision, 4,096 steps, samples/s", partial(fgn_cells, bench, 4096)),
        ("`fgn`, double precision, 2^20 steps", partial(fgn_cells, bench, 2**20)),
        ("`sobol`, double precision, uniforms/s", partial(sobol_cells, bench)),
    ]
    header = ["Work", "Cores", "sigsweep", "Peer", "Ratio"]
    yield Table("Workloads on a CPU", header, [(name, partial(with_cores, measure)) for name, measure in rows])
