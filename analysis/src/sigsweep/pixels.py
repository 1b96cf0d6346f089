"""Describes how the directions of `beam` lie on an image, on a grid or on HEALPix rings."""

from typing import Any

import numpy as np
import xarray as xr
from numpy.typing import NDArray

from .errors import ResultError
from .job import setting


def image_cards(point: xr.Dataset) -> list[str]:
    """Return the cards of the image's FITS header. The list is empty if the directions are not those of an image."""
    if "image_header" not in point:
        return []
    return [card.ljust(80) for card in np.atleast_1d(point["image_header"].values) if card]


def image_shape(cards: list[str]) -> tuple[int, int]:
    """Return the numbers of rows and columns of the image that has these cards."""
    values = {card[:8].strip(): card[9:].partition("/")[0] for card in reversed(cards)}
    if not {"NAXIS1", "NAXIS2"} <= values.keys():
        raise ResultError("the image's header lacks its size; do not select along the axis card")
    return int(values["NAXIS2"]), int(values["NAXIS1"])


def grid_shape(step_deg: float) -> tuple[int, int]:
    """Return the numbers of zenith angles and azimuths of a grid."""
    # The factors near 1 keep rounding from changing the counts when the step divides 360 or 90 degrees.
    return int(90 / step_deg * (1 + 1e-9)) + 1, int(np.ceil(360 / step_deg * (1 - 1e-9)))


def generated_shape(point: xr.Dataset) -> tuple[int, ...]:
    """Return the shape of the job's grid or of its local HEALPix pixels, or () if it has other directions."""
    if step_deg := setting(point, "directions.grid_step_deg"):
        return grid_shape(step_deg)
    nside = int(setting(point, "directions.healpix", 0))
    return (6 * nside**2 + 2 * nside,) if nside else ()


def _healpix_angles(nside: int, pixels: NDArray[np.intp]) -> tuple[NDArray[Any], NDArray[Any]]:
    """Return the azimuths and zenith angles of RING pixels on or above the horizon (Gorski et al. 2005, section 4)."""
    rings = np.arange(1, 2 * nside + 1)
    lengths = 4 * np.minimum(rings, nside)
    starts = np.cumsum(lengths) - lengths
    index = np.searchsorted(starts, pixels, "right") - 1
    ring = rings[index]
    height = np.where(ring < nside, 1 - ring**2 / (3 * nside**2), (4 * nside - 2 * ring) / (3 * nside))
    shift = np.where((ring < nside) | ((ring - nside) % 2 == 0), 0.5, 0)
    phi = 2 * np.pi * (pixels - starts[index] + shift) / lengths[index]
    return (np.pi / 2 - phi) % (2 * np.pi), np.arccos(height)


def generated_angles(point: xr.Dataset, directions: NDArray[np.intp]) -> tuple[NDArray[Any], NDArray[Any]]:
    """Return the azimuths and zenith angles, in radians, of some directions of a grid or of local HEALPix pixels."""
    if step_deg := setting(point, "directions.grid_step_deg"):
        row, column = np.divmod(directions, grid_shape(step_deg)[1])
        return np.radians(column * step_deg), np.radians(row * step_deg)
    return _healpix_angles(int(setting(point, "directions.healpix")), directions)
