#!/usr/bin/env python3
"""Times `beam` on a real observation: its mean beam on an image, and on a GPU also directions in RA and Dec.

On a CPU, the mean beam is timed beside a script that does the same with astropy and mwa_hyperbeam, and the two are
compared. Run this with a Python that has sigsweep.

Usage: tests/bench/observation.py cpu PROGRAM COEFFICIENTS.h5 METAFITS    (pip install astropy mwa_hyperbeam)
       tests/bench/observation.py gpu PROGRAM COEFFICIENTS.h5 METAFITS    (pip install torch)
"""

import argparse
import os
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import h5py
import numpy as np
from numpy.typing import NDArray

import sigsweep

HZ = 149.76e6
FIELD_DEG = 40
CARD_BYTES, BLOCK_BYTES = 80, 2880


def median_seconds(work: Callable[[], object], rounds: int) -> float:
    """Returns the median time of some work, after a call that warms up."""
    times = []
    for _ in range(rounds + 1):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return statistics.median(times[1:])


def pointing_deg(metafits: Path) -> tuple[float, float]:
    text = metafits.read_text("latin-1")
    ra, dec = (float(text[text.index(f"{key:8}=") + 9 :].split("/", 1)[0]) for key in ("RA", "DEC"))
    return ra, dec


def write_image(path: Path, side: int, centre_deg: tuple[float, float]) -> None:
    """Writes an image of zeros in the SIN projection."""
    cards: dict[str, object] = {"SIMPLE": "T", "BITPIX": -32, "NAXIS": 2, "NAXIS1": side, "NAXIS2": side}
    for axis, kind, sign in ((1, "'RA---SIN'", -1), (2, "'DEC--SIN'", 1)):
        cards |= {f"CTYPE{axis}": kind, f"CRVAL{axis}": centre_deg[axis - 1], f"CRPIX{axis}": side // 2 + 1}
        cards[f"CDELT{axis}"] = sign * FIELD_DEG / side
    lines = [f"{key:8}= {value!s:>20}" for key, value in cards.items()] + ["END"]
    path.write_text("".join(line.ljust(CARD_BYTES) for line in lines).ljust(BLOCK_BYTES))
    os.truncate(path, BLOCK_BYTES * (2 + 4 * side**2 // BLOCK_BYTES))


def time_mean_beam(arguments: argparse.Namespace, folder: Path, side: int) -> float:
    write_image(folder / "image.fits", side, pointing_deg(arguments.metafits))
    (folder / "job.cfg").write_text(f"""
        beam = {{ coefficients = "{arguments.coefficients}"; metafits = "{arguments.metafits}"; frequencies_hz = {HZ};
                 directions = {{ image = "image.fits"; }}; store = false; average_tiles = true; }};""")
    command = [arguments.program, "run", "job.cfg", "--quiet", "--overwrite", "--device", arguments.device]
    peaks_kib = []

    def run() -> None:
        with subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL) as process:
            _, status, usage = os.wait4(process.pid, 0)
        assert status == 0
        peaks_kib.append(usage.ru_maxrss)

    seconds = median_seconds(run, 3)
    print(f"mean beam on {side} x {side} pixels: {seconds:.3g} s, and {max(peaks_kib) * 1024e-9:.2f} GB on the host")
    return seconds


def peers_mean_beam(coefficients: Path, folder: Path) -> NDArray[np.float64]:
    """Returns the mean beam as a careful script does, which computes equal tiles once. It is given the tiles."""
    import mwa_hyperbeam
    from astropy import coordinates, units, utils, wcs
    from astropy.time import Time

    with h5py.File(folder / "job.h5") as file:
        good = file["flagged"][0] == 0
        settings = np.hstack([file["tile_delays"][0][good], file["tile_amplitudes"][0][good].reshape(-1, 32)])
        moment = Time(file["beam_gps_time_s"][0], format="gps")
    utils.iers.conf.auto_download = False
    site = coordinates.EarthLocation.from_geodetic(
        2.0362898668561042 * units.rad, -0.4660608448386394 * units.rad, 377.827
    )
    grid = wcs.WCS(str(folder / "image.fits"))
    rows, columns = np.indices(grid.array_shape).reshape(2, -1)
    local = grid.pixel_to_world(columns, rows).transform_to(coordinates.AltAz(obstime=moment, location=site))
    beam, total = mwa_hyperbeam.FEEBeam(str(coefficients)), np.zeros((len(rows), 2))
    for tile, count in zip(*np.unique(settings, axis=0, return_counts=True), strict=True):
        jones = beam.calc_jones_array(
            local.az.rad, local.zen.rad, HZ, tile[:16].astype(int).tolist(), tile[16:].tolist(), True
        )
        total += count * (abs(jones.reshape(-1, 2, 2)) ** 2).sum(axis=2)
    return total / len(settings)


def compare_on_cpu(arguments: argparse.Namespace, folder: Path) -> None:
    ours = time_mean_beam(arguments, folder, 512)
    start = time.perf_counter()
    wanted = peers_mean_beam(arguments.coefficients, folder)
    theirs = time.perf_counter() - start
    with h5py.File(folder / "job.h5") as file:
        difference = abs(file["mean_power"][0, 0] - wanted).max()
    print(f"astropy with mwa_hyperbeam: {theirs:.3g} s, {theirs / ours:.0f} x; they differ by {difference:.1e}")


def compare_coordinates(arguments: argparse.Namespace) -> None:
    """Times the same directions, which lie around the pointing, in both kinds of coordinates."""
    import torch

    beam = partial(sigsweep.Simulator, "beam", xp=torch, coefficients=arguments.coefficients, frequencies_hz=HZ)
    offsets = FIELD_DEG * (torch.rand(2, 2**26, device="cuda", dtype=torch.float64) - 0.5)
    ra, dec = offsets + torch.tensor(pointing_deg(arguments.metafits), device="cuda")[:, None]
    observed = beam(metafits=arguments.metafits)
    start_s = float(observed(directions={"sobol": 1})["beam_gps_time_s"])
    cases = {"one tile": (beam(), beam(gps_time_s=start_s), 2**26), "all tiles": (observed, observed, 2**20)}
    for name, (on_ground, on_sky, count) in cases.items():
        sky = {"ra_deg": ra[:count], "dec_deg": dec[:count]}
        first = on_sky(directions=sky)
        local, matrices = {key: first[key] for key in ("az_rad", "za_rad")}, first["jones"].numel() / 4
        del first
        rates = [matrices / median_seconds(partial(simulator, directions=directions), 9)
                 for simulator, directions in ((on_ground, local), (on_sky, sky))]  # fmt: skip
        print(f"{name}: {rates[0]:.3g} Jones/s by azimuth, {rates[1]:.3g} by RA and Dec, {rates[1] / rates[0]:.0%}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("device", choices=["cpu", "gpu"])
    for file_name in ("program", "coefficients", "metafits"):
        parser.add_argument(file_name, type=lambda text: Path(text).resolve())
    parsed = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        if parsed.device == "cpu":
            compare_on_cpu(parsed, Path(scratch))
        else:
            time_mean_beam(parsed, Path(scratch), 8192)
            compare_coordinates(parsed)
