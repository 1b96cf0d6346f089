"""Writes a beam on an image's grid. The pixels are streamed, so the memory needed does not grow with the image."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import xarray as xr
from astropy.io import fits
from numpy.typing import NDArray

from .. import beams, pixels
from ..job import setting
from . import keywords
from .image_header import celestial_header

_RECORD_BYTES = 2880  # FITS pads each header and each array to a multiple of this size.
_BASIS_TAGS = {"zenith angle": "ZA", "azimuth": "AZ", "east": "EAST", "north": "NORTH"}


@dataclass(frozen=True)
class Plane:
    """The description of one HDU. A part of the Jones matrix has no Stokes code."""

    name: str
    meaning: str
    stokes: int | None = None


_POWER_PLANES = [
    Plane("I", "Stokes I power, (XX + YY) / 2", 1),
    Plane("XX", "Power of the east-west feed", -5),
    Plane("YY", "Power of the north-south feed", -6),
]


def _jones_planes(point: xr.Dataset) -> list[Plane]:
    """Describe the tile's Stokes I power, and then the eight parts of its Jones matrix in stored order."""
    return _POWER_PLANES[:1] + [
        Plane(f"{feed}_{_BASIS_TAGS[basis]}_{part[:2].upper()}", f"Feed {feed} along {basis}, {part} part")
        for feed in beams.feed_names(point)
        for basis in beams.basis_names(point)
        for part in ("real", "imaginary")
    ]


def _blocks(point: xr.Dataset, jones: bool) -> Iterator[list[NDArray[Any]]]:
    """Yield the next pixels of every plane, frequency by frequency."""
    for beam in beams.each_frequency(point):
        for block in beams.direction_blocks(beam):
            if jones:
                elements = block["jones"].transpose("feed", "basis", "direction").values.reshape(4, -1)
                parts = [part for element in elements for part in (element.real, element.imag)]
                yield [np.sum(abs(elements) ** 2, axis=0) / 2, *parts]
            else:
                xx, yy = beams.xy_power(block).T
                yield [(xx + yy) / 2, xx, yy]


def _structure(shape: tuple[int, ...], dtype: np.dtype[Any], is_primary: bool) -> fits.Header:
    """Return the mandatory cards of an HDU that holds floating-point numbers."""
    lengths = [(f"NAXIS{axis}", length) for axis, length in enumerate(reversed(shape), 1)]
    array = [("BITPIX", -8 * dtype.itemsize), ("NAXIS", len(shape)), *lengths]
    if is_primary:
        return fits.Header([("SIMPLE", True), *array, ("EXTEND", True)])
    return fits.Header([("XTENSION", "IMAGE"), *array, ("PCOUNT", 0), ("GCOUNT", 1)])


def _description(plane: Plane, celestial: fits.Header, frequencies_hz: NDArray[Any]) -> fits.Header:
    """Return the cards that name a plane and describe its four axes."""
    header = fits.Header([("EXTNAME", plane.name), ("BTYPE", plane.meaning), ("BUNIT", "", "Dimensionless")])
    header.extend(celestial.copy())
    if step_hz := keywords.even_step(frequencies_hz):
        keywords.set_axis(header, 3, "FREQ", float(frequencies_hz[0]), step_hz, "Hz")
        header["SPECSYS"] = "TOPOCENT"
    else:
        keywords.set_axis(header, 3, "CHANNEL")
        header.comments["CTYPE3"] = "Row of the table FREQUENCIES"
    keywords.set_axis(header, 4, "STOKES" if plane.stokes else "JONES", plane.stokes or 1)
    return header


def _stream(path: Path, headers: list[fits.Header], blocks: Iterable[list[NDArray[Any]]], dtype: np.dtype[Any]) -> None:
    """Write HDUs of equal shape, with one pass over the blocks that hold a part of each."""
    size = dtype.itemsize * math.prod(headers[0][f"NAXIS{axis}"] for axis in range(1, 5))
    with path.open("wb") as file:
        starts = []
        for header in headers:
            file.write(header.tostring().encode("ascii"))
            starts.append(file.tell())
            file.seek(file.tell() + size + -size % _RECORD_BYTES)
        file.truncate()
        written = 0
        for block in blocks:
            for start, values in zip(starts, block, strict=True):
                file.seek(start + written)
                file.write(values.astype(dtype).tobytes())
            written += len(block[0]) * dtype.itemsize


def write(point: xr.Dataset, path: Path, jones: bool) -> None:
    """Write the power planes of a point, or the Jones planes of a single tile."""
    cards, frequencies_hz = pixels.image_cards(point), np.atleast_1d(point["frequency_hz"].values)
    shape = (1, len(frequencies_hz), *pixels.image_shape(cards))
    dtype = np.dtype(">f8" if setting(point, "precision") == "double" else ">f4")
    celestial, provenance = celestial_header(cards), keywords.provenance(point, beams.power_title(point))
    headers = [
        fits.Header([*_structure(shape, dtype, i == 0).cards, *_description(plane, celestial, frequencies_hz).cards])
        for i, plane in enumerate(_jones_planes(point) if jones else _POWER_PLANES)
    ]
    for header in headers:
        header.extend(provenance.copy(), strip=False)
    _stream(path, headers, _blocks(point, jones), dtype)
    if not keywords.even_step(frequencies_hz):
        table = fits.BinTableHDU.from_columns([fits.Column("FREQ", "D", "Hz", array=frequencies_hz)])
        table.name = "FREQUENCIES"
        fits.append(path.absolute(), table.data, table.header, verify=False)
