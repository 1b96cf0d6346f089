"""Writes the keywords that both FITS exports have: linear axes, the time and the provenance."""

import re
from pathlib import PurePath
from typing import Any

import erfa
import numpy as np
import xarray as xr
from astropy.io import fits
from numpy.typing import NDArray

from ..job import setting
from ..points import describe

_GPS_EPOCH_JD, _TAI_MINUS_GPS_S, _MJD_ZERO_JD = 2444244.5, 19, 2400000.5
_MAX_HISTORY_CHARACTERS = 20_000  # A job with long lists is cut to this length.


def printable(text: str) -> str:
    """Escape the characters that a FITS header cannot hold."""
    return "".join(each if " " <= each <= "~" else each.encode("unicode_escape").decode() for each in text)


def set_axis(header: fits.Header, axis: int, kind: str, first: float = 1, step: float = 1, unit: str = "") -> None:
    """Describe a linear axis, which is numbered from 1."""
    header.update({f"CTYPE{axis}": kind, f"CRPIX{axis}": 1.0, f"CRVAL{axis}": first, f"CDELT{axis}": step})
    if unit:
        header[f"CUNIT{axis}"] = unit
    if any(re.fullmatch(r"CD\d_\d", keyword) for keyword in header):  # A header with a CD matrix ignores CDELT.
        header[f"CD{axis}_{axis}"] = step


def even_step(values: NDArray[Any]) -> float | None:
    """Return the step between evenly spaced frequencies, which is 1 for a single one, or None if there is no step."""
    step = float(values[-1] - values[0]) / (len(values) - 1) if len(values) > 1 else 1.0
    return step if step and np.allclose(np.diff(values), step, rtol=0, atol=1e-3) else None


def _time_cards(gps_s: float) -> list[tuple[Any, ...]]:
    """Return the cards that give an instant in UTC. ERFA's raw functions neither warn nor download leap seconds."""
    day, second = divmod(gps_s + _TAI_MINUS_GPS_S, 86400)
    *utc, _ = erfa.ufunc.taiutc(_GPS_EPOCH_JD + day, second / 86400)
    year, month, day, clock, _ = erfa.ufunc.d2dtf("UTC", 3, *utc)
    date = f"{year:04}-{month:02}-{day:02}T{clock['h']:02}:{clock['m']:02}:{clock['s']:02}.{clock['f']:03}"
    mjd = float(utc[0] - _MJD_ZERO_JD + utc[1])
    return [
        ("TIMESYS", "UTC"),
        *((f"DATE-{kind}", date, "Time of the beam") for kind in ("OBS", "AVG")),
        *((f"MJD-{kind}", mjd, "[d] Time of the beam") for kind in ("OBS", "AVG")),
        ("BEAMGPS", gps_s, "[s] GPS time of the beam"),
    ]


def provenance(point: xr.Dataset, tiles: str) -> fits.Header:
    """Return the cards that say how a beam was computed. `tiles` says whose beam it is."""
    header = fits.Header()
    header["ORIGIN"] = printable(f"sigsweep {point.attrs['sigsweep_version']}")
    header["BEAMMODL"] = setting(point, "model"), "Beam model"
    header["BEAMNORM"] = bool(setting(point, "normalise")), "Divided by an ideal tile's zenith response"
    header["BEAMTILE"] = printable(tiles)
    for keyword, name in (("METAFITS", "metafits"), ("IMAGE", "directions.image")):
        if path := setting(point, name):
            header[keyword] = printable(PurePath(path).name)
    if "beam_gps_time_s" in point and np.isfinite(gps_s := point["beam_gps_time_s"].item()):
        header.extend(_time_cards(gps_s))
    header.add_comment("X is the east-west feed, and Y is the north-south feed.")
    computed_at = ", ".join(f"{hz:.10g}" for hz in np.atleast_1d(point["table_frequency_hz"].values))
    history = f"Computed at {computed_at} Hz on {point.attrs['device']}.\n{describe(point)}\n{point.attrs['job']}"
    for line in filter(None, history[:_MAX_HISTORY_CHARACTERS].splitlines()):
        header.add_history(printable(line))
    return header
