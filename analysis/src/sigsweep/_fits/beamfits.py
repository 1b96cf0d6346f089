"""Writes a beam in pyuvdata's beamfits format, whose azimuth runs from east through north."""

import math
from pathlib import Path
from typing import Any

import numpy as np
import xarray as xr
from astropy.io import fits
from numpy.typing import NDArray

from .. import beams, pixels
from ..errors import ResultError
from ..job import setting
from . import keywords


def _efield(point: xr.Dataset) -> NDArray[Any]:
    """Return one tile's E-field as [vector, feed, frequency, direction], along pyuvdata's azimuth and zenith angle."""
    if beams.basis_names(point)[0] != "zenith angle":
        raise ResultError(
            "an E-field beamfits needs Jones matrices along the zenith angle and the azimuth; run the job without "
            "parallactic and with a model other than rts, or with store = false and store_power = true"
        )
    jones = point["jones"] if "frequency" in point.dims else point["jones"].expand_dims("frequency")
    along_za, along_az = jones.transpose("basis", "feed", "frequency", "direction").values
    return np.array([-along_az, along_za], complex)


def _power(point: xr.Dataset) -> NDArray[Any]:
    """Return the power as [1, feed, frequency, direction], with X before Y."""
    power = [beams.whole_xy_power(beam) for beam in beams.each_frequency(point)]
    return np.array(power, float).transpose(2, 0, 1)[np.newaxis]


def _arrange_pixels(point: xr.Dataset, values: NDArray[Any]) -> tuple[NDArray[Any], fits.Header]:
    """Return the values with the pixel axes of pyuvdata, and the cards that describe those axes."""
    step_deg = setting(point, "directions.grid_step_deg")
    header = fits.Header([("COORDSYS", "az_za" if step_deg else "healpix")])
    if not step_deg:
        header.update(NSIDE=int(setting(point, "directions.healpix")), ORDERING="ring")
        keywords.set_axis(header, 1, "Pix_Ind")
        return values, header
    rows, columns = pixels.grid_shape(step_deg)
    if not math.isclose(columns * step_deg, 360, rel_tol=1e-9):
        raise ResultError(f"beamfits needs evenly spaced azimuths, so grid_step_deg = {step_deg:g} must divide 360")
    # The last row's number is also that of the last azimuth up to 90 degrees, where pyuvdata's azimuths begin.
    order = (rows - 1 - np.arange(columns)) % columns
    keywords.set_axis(header, 1, "AZIMUTH", max(0.0, 90 - (rows - 1) * step_deg), step_deg, "deg")
    keywords.set_axis(header, 2, "ZENANGLE", 0.0, step_deg, "deg")
    return values.reshape(*values.shape[:-1], rows, columns)[..., order], header


def _divide_by_peaks(values: NDArray[Any]) -> NDArray[Any]:
    """Scale each frequency of [vector, feed, frequency, direction] to a peak of 1, and return the divisors."""
    peaks = abs(values).max(axis=(0, 1, 3))
    peaks = np.where(peaks > 0, peaks, 1)
    values /= peaks[:, np.newaxis]
    return peaks


def _instrument(point: xr.Dataset, is_efield: bool) -> fits.Header:
    return fits.Header(
        {
            "BTYPE": "efield" if is_efield else "power",
            "NORMSTD": "peak" if setting(point, "normalise") else "physical",
            "TELESCOP": "MWA",
            "FEED": "MWA",
            "FEEDVER": "1.0",
            "MODEL": f"sigsweep {setting(point, 'model')}",
            "MODELVER": keywords.printable(point.attrs["sigsweep_version"]),
            "FEEDLIST": "[x, y]",
            "FEEDANG": f"[{math.pi / 2}, 0.0]",
            "MNTSTA": "phased",
        }
    )


def _set_outer_axes(header: fits.Header, first: int, point: xr.Dataset, is_efield: bool) -> None:
    """Describe the axes that follow those of the pixels, from the number `first` on."""
    frequencies_hz = np.atleast_1d(point["frequency_hz"].values)
    if not (step_hz := keywords.even_step(frequencies_hz)):
        raise ResultError("beamfits needs evenly spaced frequencies; select one with --sel frequency=VALUE")
    keywords.set_axis(header, first, "FREQ", float(frequencies_hz[0]), step_hz, "Hz")
    keywords.set_axis(header, first + 1, *(("FEEDIND", 1, 1) if is_efield else ("STOKES", -5, -1)))
    for axis, kind in enumerate(["IF", "VECIND", "COMPLEX"] if is_efield else ["IF", "VECIND"], first + 2):
        keywords.set_axis(header, axis, kind)


def _basis_vectors(pixel_axes: fits.Header, shape: tuple[int, ...]) -> fits.ImageHDU:
    """Return the HDU which says that the two vectors lie along the azimuth and the zenith angle."""
    hdu = fits.ImageHDU(np.multiply.outer(np.eye(2), np.ones(shape)), pixel_axes, name="BASISVEC")
    keywords.set_axis(hdu.header, len(shape) + 1, "COMPIND")
    keywords.set_axis(hdu.header, len(shape) + 2, "VECCOORD")
    return hdu


def _table(name: str, column: str, code: str, values: NDArray[Any]) -> fits.BinTableHDU:
    return fits.BinTableHDU.from_columns([fits.Column(column, code, array=values)], name=name)


def write(point: xr.Dataset, path: Path, is_efield: bool) -> None:
    """Write the E-field of a single tile, or the power of a point.

    The format has no name for a beam that is normalised to the zenith. Such a beam is normalised to its peak, and the
    divisors become the bandpass, as they do in pyuvdata's `peak_normalize`.
    """
    values = _efield(point) if is_efield else _power(point)
    bandpass = _divide_by_peaks(values) if setting(point, "normalise") else np.ones(values.shape[2])
    values, pixel_axes = _arrange_pixels(point, values)
    shape, values = values.shape[3:], values[:, np.newaxis]
    header = _instrument(point, is_efield) + pixel_axes
    _set_outer_axes(header, len(shape) + 1, point, is_efield)
    header.extend(keywords.provenance(point, beams.power_title(point)))
    hdus = [fits.PrimaryHDU(np.array([values.real, values.imag]) if is_efield else values, header)]
    if is_efield:
        hdus.append(_basis_vectors(pixel_axes, shape))
    if len(shape) == 1:
        hdus.append(_table("HPX_INDS", "hpx_inds", "K", np.arange(shape[0])))
    with path.open("wb") as file:
        fits.HDUList([*hdus, _table("BANDPARM", "bandpass", "D", bandpass)]).writeto(file)
