"""Writes the small FITS inputs of `beam` for the tests. A test module that imports this is skipped without astropy."""

import numpy as np
import pytest

fits = pytest.importorskip("astropy.io.fits", reason="the tests of FITS files need astropy")

START_GPS_S = 1065880128  # This is 13:48:32 UTC on 15 October 2013, when right ascension 0 is near the meridian.


def save_metafits(path, tiles=3, start=START_GPS_S, flagged=(1,)):
    """Writes an observation of 112 s in which tile t, named T<t>, has dipole t dead on its feed X."""
    antenna, delays = np.repeat(np.arange(tiles), 2), np.tile(np.arange(4), (2 * tiles, 4))
    delays[2 * np.arange(tiles) + 1, np.arange(tiles)] = 32
    columns = [
        fits.Column("Antenna", "I", array=antenna),
        fits.Column("Tile", "I", array=antenna + 11),
        fits.Column("TileName", "8A", array=[f"T{tile}" for tile in antenna]),
        fits.Column("Pol", "A", array=["Y", "X"] * tiles),
        fits.Column("Flag", "I", array=np.isin(antenna, flagged).astype(int)),
        fits.Column("Delays", "16I", array=delays),
    ]
    header = fits.Header({"GPSTIME": start, "EXPOSURE": 112, "CHANNELS": "117,118", "NINPUTS": 2 * tiles})
    fits.HDUList([fits.PrimaryHDU(header=header), fits.BinTableHDU.from_columns(columns)]).writeto(path)
    return str(path)


def save_image(path, shape=(12, 14), compressed=False, **keywords):
    """Writes an image at 150 MHz as WSClean does. Its corners are off the sphere. A keyword of None is left out."""
    cards = {
        "EQUINOX": 2000.0,
        "BUNIT": "JY/BEAM",
        "BMAJ": 0.1,
        "DATAMIN": 0,
        "OBJECT": "field",
        "DATE-OBS": "2013-10-15",
    }
    axes = [("RA---SIN", 0.0, -9.0, 7.0), ("DEC--SIN", -27.0, 9.0, 6.0), ("FREQ", 1.5e8, 3e7, 1.0), ("STOKES", 1, 1, 1)]
    for number, axis in enumerate(axes, 1):
        cards |= {f"{stem}{number}": x for stem, x in zip(("CTYPE", "CRVAL", "CDELT", "CRPIX"), axis, strict=True)}
    header = fits.Header({key: value for key, value in (cards | keywords).items() if value is not None})
    data = np.ones((1, 1, *shape), np.float32)
    hdus = [fits.PrimaryHDU(), fits.CompImageHDU(data, header)] if compressed else [fits.PrimaryHDU(data, header)]
    fits.HDUList(hdus).writeto(path, checksum=True)
    return str(path)


def save_sky(path, kelvin=100.0):
    """Writes a HEALPix map of uniform temperature."""
    table = fits.BinTableHDU.from_columns([fits.Column("TEMPERATURE", "E", "K", array=np.full(192, kelvin))])
    table.header.update(PIXTYPE="HEALPIX", ORDERING="RING", NSIDE=4, COORDSYS="C")
    table.writeto(path)
    return str(path)


def observation(directions, **parameters):
    """Returns the group `beam` of a job for obs.metafits in the working directory, which this writes."""
    return {"model": "mwa_pb", "metafits": save_metafits("obs.metafits"), "directions": directions, **parameters}
