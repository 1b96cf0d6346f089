"""Writes a made-up MWA observation into a folder, for config/image.cfg and for docs/observations.md.

The files are mock.metafits, the image mock_image.fits and the HEALPix map mock_sky.fits. Nothing in them was observed.

Usage: python examples/mock_observation.py [FOLDER]
"""

import sys
from pathlib import Path
from typing import Any

import numpy as np

BLOCK_BYTES = 2880
TILES, PIXELS, NSIDE = 128, 128, 32
START_GPS_S = 1_411_837_218  # This is 2024-10-01 17:00:00 UTC.
POINTING_DEG = (36.5, -26.0)  # The beam peaks near this right ascension and declination.
DELAYS = [0, 2, 4, 6] * 4  # These delays steer a tile 13 degrees to the east.


def hdu(keywords: dict[str, Any], data: bytes = b"") -> bytes:
    """Return one header and data unit of a FITS file. Writing it here spares the example a FITS library."""
    cards = []
    for name, value in {**keywords, "ORIGIN": "Made up by sigsweep's example"}.items():
        text = f"'{value:8}'" if isinstance(value, str) else f"{'T' if value is True else value:>20}"
        cards.append(f"{name:8}= {text}".ljust(80))
    header = "".join([*cards, "END"]).encode()
    return header + b" " * (-len(header) % BLOCK_BYTES) + data + bytes(-len(data) % BLOCK_BYTES)


def table_file(primary: dict[str, Any], rows: Any, formats: list[str], keywords: dict[str, Any]) -> bytes:
    """Return a FITS file whose second HDU is the table `rows`, a big-endian structured array."""
    header = {"XTENSION": "BINTABLE", "BITPIX": 8, "NAXIS": 2, "NAXIS1": rows.itemsize, "NAXIS2": len(rows)}
    header |= {"PCOUNT": 0, "GCOUNT": 1, "TFIELDS": len(formats)}
    for number, (name, form) in enumerate(zip(rows.dtype.names, formats, strict=True), 1):
        header |= {f"TTYPE{number}": name, f"TFORM{number}": form}
    first = {"SIMPLE": True, "BITPIX": 8, "NAXIS": 0, "EXTEND": True, **primary}
    return hdu(first) + hdu(header | keywords, rows.tobytes())


def metafits(rng: np.random.Generator) -> bytes:
    """Return an observation of 112 s, in which 1% of the dipoles of each feed are dead and the last tile is flagged."""
    columns = [("Antenna", ">i2"), ("TileName", "S8"), ("Pol", "S1"), ("Flag", ">i2"), ("Delays", "(16,)>i2")]
    rows = np.zeros(2 * TILES, columns)
    rows["Antenna"] = np.repeat(range(TILES), 2)
    rows["TileName"] = [f"Mock{antenna:03}" for antenna in rows["Antenna"]]
    rows["Pol"] = ["Y", "X"] * TILES
    rows["Flag"][-2:] = 1
    rows["Delays"] = np.where(rng.random((2 * TILES, 16)) < 0.01, 32, DELAYS)
    keywords = {"GPSTIME": START_GPS_S, "EXPOSURE": 112, "CHANNELS": "116,117,118"}
    return table_file(keywords, rows, ["I", "8A", "A", "I", "16I"], {"EXTNAME": "TILEDATA"})


def image(rng: np.random.Generator) -> bytes:
    """Return an image of noise that is about 50 degrees wide, with the four axes that WSClean writes."""
    axes = [
        (PIXELS, "RA---SIN", PIXELS // 2 + 1, POINTING_DEG[0], -0.4),
        (PIXELS, "DEC--SIN", PIXELS // 2 + 1, POINTING_DEG[1], 0.4),
        (1, "FREQ", 1, 149.76e6, 3.84e6),
        (1, "STOKES", 1, 1, 1),
    ]
    header: dict[str, Any] = {"SIMPLE": True, "BITPIX": -32, "NAXIS": len(axes)}
    for field, stem in enumerate(["NAXIS", "CTYPE", "CRPIX", "CRVAL", "CDELT"]):
        header |= {f"{stem}{number}": axis[field] for number, axis in enumerate(axes, 1)}
    header |= {"EQUINOX": 2000.0, "BUNIT": "JY/BEAM"}
    return hdu(header, rng.normal(0, 0.01, (PIXELS, PIXELS)).astype(">f4").tobytes())


def sky_map() -> bytes:
    """Return a galactic map of 20 K at 408 MHz, with a band of 200 K more along the plane."""
    sine_of_latitude = np.linspace(1, -1, 12 * NSIDE**2)  # RING pixels of equal area run from pole to pole.
    kelvin = 20 + 200 * np.exp(-((sine_of_latitude / 0.1) ** 2))
    keywords = {"TUNIT1": "K", "PIXTYPE": "HEALPIX", "ORDERING": "RING", "NSIDE": NSIDE, "COORDSYS": "G"}
    return table_file({}, kelvin.astype([("TEMPERATURE", ">f4")]), ["E"], keywords)


def main(folder: Path) -> None:
    rng = np.random.default_rng(1)
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "mock.metafits").write_bytes(metafits(rng))
    (folder / "mock_image.fits").write_bytes(image(rng))
    (folder / "mock_sky.fits").write_bytes(sky_map())


if __name__ == "__main__":
    main(Path(sys.argv[1] if len(sys.argv) > 1 else "."))
