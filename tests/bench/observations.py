"""`beam` on an observation: directions in RA and Dec, and the mean beam on an image."""

import os
import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import mock_observation
import numpy as np
from numpy.typing import NDArray

from bench import BEAM_HZ, Bench, Job
from table import Row, Table, beside, duration, rate, share
from timing import elapsed

FIELD_DEG = 40
SITE = (2.0362898668561042, -0.4660608448386394, 377.827)  # The MWA's longitude and latitude in rad, and height in m.


def pointing_deg(metafits: Path) -> tuple[float, float]:
    """Return the RA and Dec in an observation's header. The made-up observation has none there."""
    text = metafits.read_text("latin-1")
    ra, dec = (re.search(rf"{key:8}= *([-+.\dE]+)", text) for key in ("RA", "DEC"))
    return (float(ra[1]), float(dec[1])) if ra and dec else mock_observation.POINTING_DEG


def compare_coordinates(bench: Bench, all_tiles: bool, count: int) -> list[str]:
    """Time the same directions, which lie around the pointing, in both kinds of coordinates."""
    beam = partial(bench.simulator, "beam", xp=bench.array_library(), **bench.beam)
    on_ground = on_sky = beam(metafits=bench.metafits)
    if not all_tiles:
        start_s = float(on_sky(directions={"sobol": 1})["beam_gps_time_s"])
        on_ground, on_sky = beam(), beam(gps_time_s=start_s)
    rng, offset_deg = np.random.default_rng(1), FIELD_DEG / 2
    ra, dec = (rng.uniform(centre - offset_deg, centre + offset_deg, count) for centre in pointing_deg(bench.metafits))
    sky = {"ra_deg": bench.on_device(ra), "dec_deg": bench.on_device(dec.clip(-90, 90))}
    first = on_sky(directions=sky)
    local, matrices = {key: first[key] for key in ("az_rad", "za_rad")}, int(np.prod(first["jones"].shape)) / 4
    del first
    local_s, sky_s = bench.seconds(partial(on_ground, directions=local)), bench.seconds(partial(on_sky, directions=sky))
    return [rate(matrices, local_s), rate(matrices, sky_s), share(local_s, sky_s)]


def write_image(path: Path, side: int, centre_deg: tuple[float, float]) -> None:
    """Write an image of zeros in the SIN projection, as a sparse file."""
    header: Job = {"SIMPLE": True, "BITPIX": -32, "NAXIS": 2, "NAXIS1": side, "NAXIS2": side}
    for axis, kind, sign in ((1, "RA---SIN", -1), (2, "DEC--SIN", 1)):
        header |= {f"CTYPE{axis}": kind, f"CRVAL{axis}": centre_deg[axis - 1], f"CRPIX{axis}": side // 2 + 1}
        header[f"CDELT{axis}"] = sign * FIELD_DEG / side
    path.write_bytes(mock_observation.hdu(header))
    os.truncate(path, mock_observation.BLOCK_BYTES * (2 + 4 * side**2 // mock_observation.BLOCK_BYTES))


def peers_seconds(bench: Bench, image: Path) -> float:
    """Time a careful script, which computes equal tiles once. It takes the tiles from our result, and must match it."""
    beam = bench.peer("mwa_hyperbeam").FEEBeam(str(bench.coefficients))
    coordinates, units, wcs, time = (bench.peer(f"astropy.{name}") for name in ("coordinates", "units", "wcs", "time"))
    bench.peer("astropy.utils.iers").conf.auto_download = False
    good = bench.result("flagged")[0] == 0
    tiles = np.hstack([bench.result("tile_delays")[0][good], bench.result("tile_amplitudes")[0][good].reshape(-1, 32)])
    moment = time.Time(bench.result("beam_gps_time_s")[0], format="gps")
    site = coordinates.EarthLocation.from_geodetic(SITE[0] * units.rad, SITE[1] * units.rad, SITE[2])

    def power(local: Any, tile: NDArray[np.float64]) -> Any:
        delays, amplitudes = tile[:16].astype(int).tolist(), tile[16:].tolist()
        jones = beam.calc_jones_array(local.az.rad, local.zen.rad, BEAM_HZ, delays, amplitudes, True)
        return (abs(jones.reshape(-1, 2, 2)) ** 2).sum(axis=2)

    def script() -> None:
        grid = wcs.WCS(str(image))
        rows, columns = np.indices(grid.array_shape).reshape(2, -1)
        local = grid.pixel_to_world(columns, rows).transform_to(coordinates.AltAz(obstime=moment, location=site))
        unique = zip(*np.unique(tiles, axis=0, return_counts=True), strict=True)
        mean = sum(count * power(local, tile) for tile, count in unique) / len(tiles)
        np.testing.assert_allclose(bench.result("mean_power")[0, 0], mean, atol=1e-3 * np.max(mean))

    return elapsed(script)


def mean_beam(bench: Bench, side: int) -> list[str]:
    image = bench.folder / "image.fits"
    write_image(image, side, pointing_deg(bench.metafits))
    job = {"metafits": bench.metafits, "directions": {"image": image}, "store": False, "average_tiles": True}
    seconds = bench.seconds(partial(bench.run, {"beam": bench.beam | job}), warm_up=False)
    # On the GPU's large image, the script would need hours.
    peers = {"astropy with mwa_hyperbeam": partial(peers_seconds, bench, image)} if bench.device == "cpu" else {}
    return [duration(seconds), *beside(seconds, peers, duration)]


def tables(bench: Bench) -> Iterator[Table]:
    rows: list[Row] = [
        ("One tile", partial(compare_coordinates, bench, False, bench.size(2**26, 2**21, 64))),
        ("All tiles", partial(compare_coordinates, bench, True, bench.size(2**20, 2**15, 64))),
    ]
    header = ["Jones matrices a second", "By azimuth and zenith angle", "By RA and Dec", "Share"]
    yield Table("Directions on the sky", header, rows)
    side = bench.size(8192, 512, 16)
    rows = [(f"{side:,} × {side:,}", partial(mean_beam, bench, side))]
    yield Table("The mean beam on an image", ["Pixels", "From start to exit", "Peer", "Ratio"], rows)
