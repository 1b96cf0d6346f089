"""Writes results in the formats of other programs: SigMF, the JSON of gnss-dsp, FITS, beamfits and CSV."""

import hashlib
import json
import math
import os
from collections.abc import Iterator
from importlib import util
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from . import beams, gnss, pixels
from .errors import ResultError
from .job import setting
from .points import describe, one_point
from .result import PathLike
from .sources import check_outputs, sigmf_pair

_BLOCK_SAMPLES = 2**21  # A SigMF export holds this many complex samples in memory at once.
_SIGMF_TYPES = {"int16": ("ci16_le", "<i2"), "float32": ("cf32_le", "<f4")}  # SigMF's and NumPy's, by sample_type.


def _finished_point(results: xr.Dataset, workload: str, format_name: str, *required: str) -> xr.Dataset:
    """Return the single point in `results`. It must be finished, of this workload, and have the required arrays."""
    if results.attrs["workload"] != workload:
        raise ResultError(
            f"{format_name} export needs a result of {workload}, but this is a result of {results.attrs['workload']}; "
            "export it as CSV instead"
        )
    point = one_point(results, *required)
    if not point["finished"]:
        raise ResultError(f"{describe(point) or 'the job'} is not finished; run the job again to resume it")
    return point


def _interleaved_blocks(samples: xr.DataArray, dtype: str) -> Iterator[bytes]:
    """Yield `samples[realization, rx, sample, iq]` as `dtype`, in blocks of bounded size.

    The realizations follow one another. Within a realization the antennas are interleaved sample by sample.
    """
    block_length = _BLOCK_SAMPLES // samples.sizes["rx"]
    block_realizations = max(1, block_length // samples.sizes["sample"])
    for realization in range(0, samples.sizes["realization"], block_realizations):
        for first in range(0, samples.sizes["sample"], block_length):
            block = samples[realization : realization + block_realizations, :, first : first + block_length].values
            yield block.swapaxes(1, 2).astype(dtype).tobytes()


def _sigmf_metadata(point: xr.Dataset, samples: xr.DataArray, datatype: str, sha512: str) -> dict[str, Any]:
    """Describe a recording of `samples`, whose data file has the hash `sha512`."""
    core = {
        "datatype": datatype,
        "sample_rate": point["sample_rate_hz"].item(),
        "num_channels": samples.sizes["rx"],
        "version": "1.2.0",
        "sha512": sha512,
        "recorder": f"sigsweep {point.attrs['sigsweep_version']}",
        "description": f"Each capture is one realization. {describe(point)}\n{point.attrs['job']}",
    }
    captures = [{"core:sample_start": i * samples.sizes["sample"]} for i in range(samples.sizes["realization"])]
    return {"global": {f"core:{key}": value for key, value in core.items()}, "captures": captures, "annotations": []}


def to_sigmf(results: xr.Dataset, path: PathLike) -> None:
    """Write the received samples of one point of `channel` as a SigMF recording.

    Its type is `ci16_le`, or `cf32_le` if the job's `sample_type` is "float32". It has a channel for each receive
    antenna, and a capture for each realization.

    Parameters
    ----------
    results
        One finished point of a job with `store = true`. You may first select some of its realizations or antennas.
    path
        The recording's name, with or without a SigMF suffix. NAME.sigmf-meta and NAME.sigmf-data are written.

    Raises
    ------
    ResultError
        If `results` is not one finished point of `channel` with samples, or if the selection includes padding. Also
        if a file to write is the result file or an input of its job; nothing is written then.
    """
    point = _finished_point(results, "channel", "SigMF", "samples")
    samples, digest = point["samples"], hashlib.sha512()
    if samples.sizes.get("iq") != 2 or "sample" not in samples.dims:
        raise ResultError("a SigMF export needs the axis sample and both parts of the axis iq; do not select those")
    for dim in {"realization", "rx"} - set(samples.dims):
        samples = samples.expand_dims(dim)
    samples = samples.transpose("realization", "rx", "sample", "iq")
    if samples[-1, -1, -1].isnull().any():
        raise ResultError(
            f"the selected samples are only padding at the point with {describe(point)}; "
            "select a point that has these samples"
        )
    meta_path, data_path = sigmf_pair(path)
    check_outputs(results.attrs, [data_path, meta_path])
    datatype, dtype = _SIGMF_TYPES[setting(point, "sample_type", "int16")]
    with data_path.open("wb") as data:
        for block in _interleaved_blocks(samples, dtype):
            digest.update(block)
            data.write(block)
    meta_path.write_text(json.dumps(_sigmf_metadata(point, samples, datatype, digest.hexdigest()), indent=2) + "\n")


def _gnss_dsp_record(satellite: xr.Dataset) -> dict[str, Any]:
    """Return one PRN's entry in the `acquisition_results` of gnss-dsp. Its `time` counts from the recording's start."""
    rate_hz, doppler_hz = satellite["sample_rate_hz"].item(), satellite["doppler_hz"].item()
    sample_offset, delay_bin = (
        int(rate_hz * setting(satellite, "start_s") + 0.5),
        round(rate_hz * satellite["delay_s"].item()),
    )
    return {
        "prn": gnss.satellite_name(gnss.signal_of(satellite), satellite["prn"].item()),
        "max_doppler_bin": int(np.argmin(abs(satellite["caf_doppler_hz"].values - doppler_hz))),
        "max_time_bin": delay_bin,
        "doppler": doppler_hz,
        "time": (delay_bin + sample_offset) / rate_hz,
        **{name: _finite_or_none(satellite[name].item()) for name in ("caf_peak", "caf_mean", "caf_std", "snr")},
        "sample_offset": sample_offset,
        "signal": gnss.signal_of(satellite),
        "detected": bool(satellite["detected"]),
        "cn0_dbhz": _finite_or_none(satellite["cn0_dbhz"].item()),
    }


def _finite_or_none(value: float) -> float | None:
    """Replace NaN and infinity, which JSON cannot represent, by None."""
    return value if np.isfinite(value) else None


def to_json(results: xr.Dataset, path: PathLike) -> None:
    """Write the CAF peak of each PRN in one point of `acquire` as JSON, with the field names of gnss-dsp.

    The CAF values keep sigsweep's scale, and the Doppler and delay bins are indices into sigsweep's search grid. Each
    entry also has `signal`, `detected` and `cn0_dbhz`.

    Parameters
    ----------
    results
        One finished point of `acquire`.
    path
        The JSON file to write.

    Raises
    ------
    ResultError
        If `results` is not one finished point of `acquire`, or if `path` is the result file or an input of its job.
    """
    point = _finished_point(results, "acquire", "JSON")
    check_outputs(results.attrs, [Path(path)])
    point = point.drop_vars(["caf", "peak_by_doppler"], errors="ignore").load()
    point = gnss.searched(point)
    satellites = [point.sel(prn=prn) for prn in point["prn"].values] if "prn" in point.dims else [point]
    Path(path).write_text(json.dumps({"acquisition_results": list(map(_gnss_dsp_record, satellites))}, indent=2) + "\n")


def _beam_to_write(point: xr.Dataset, shape: tuple[int, ...], tile: int | str | None, jones: bool) -> xr.Dataset:
    """Check that a point holds a whole beam on pixels of this shape, and select the tile if a single one is needed."""
    if jones and "jones" not in point:
        raise ResultError("this result has no Jones matrices; set store = true in the job to store them")
    if not beams.has_power(point):
        raise ResultError("this result holds no beam; set average_tiles, store_power or store to true in the job")
    for axis, length in {
        "direction": math.prod(shape),
        "feed": 2,
        **({"basis": 2} if "jones" in point else {}),
    }.items():
        if point.sizes.get(axis) != length:
            raise ResultError(f"this export needs the whole axis {axis}; do not select along it")
    if jones or tile is not None:
        point = beams.one_tile(point, tile)
    if point.sizes.get("tile", 1) > 1 and not beams.unflagged(point).any():
        raise ResultError("every tile is flagged, so there is no mean beam; choose a tile with --tile")
    beams.feed_power(point.isel(direction=slice(1)))  # This raises its error before the file is opened.
    if not util.find_spec("astropy"):
        raise ResultError("FITS and beamfits exports need astropy; install it with `pip install astropy`")
    return point


def to_fits(results: xr.Dataset, path: PathLike, *, jones: bool = False, tile: int | str | None = None) -> None:
    """Write one point of `beam` as a FITS file that has the grid and the sky coordinates of the job's image.

    The primary HDU is the Stokes I power, and the extensions XX and YY are those of the east-west and north-south
    feeds. Each is indexed as [1, frequency, row, column]. This export needs astropy.

    Parameters
    ----------
    results
        One finished point of a job whose directions are an `image`. You may first select some of its frequencies.
    path
        The FITS file to write.
    jones
        If true, the extensions are the eight real and imaginary parts of one tile's Jones matrix.
    tile
        The name of a tile, or its number from 0. The default is the mean over the unflagged tiles.

    Raises
    ------
    ResultError
        If `results` is not one finished point with a beam on an image, if the tile is unknown or is needed and not
        given, or if `path` is the result file or an input of its job.
    """
    point = _finished_point(results, "beam", "FITS")
    if not (cards := pixels.image_cards(point)):
        advice = "export it as NAME.beamfits" if pixels.generated_shape(point) else "set directions.image in the job"
        raise ResultError(f"a FITS export needs a beam on an image; {advice}")
    point = _beam_to_write(point, pixels.image_shape(cards), tile, jones)
    check_outputs(results.attrs, [Path(path)])
    from ._fits import image

    image.write(point, Path(path), jones)


def to_beamfits(results: xr.Dataset, path: PathLike, *, jones: bool = False, tile: int | str | None = None) -> None:
    """Write one point of `beam` in the beamfits format of pyuvdata. This export needs astropy.

    It is one tile's E-field beam if the job stored its Jones matrices, and otherwise a power beam. If the job has
    `average_tiles` and several tiles, the default is their mean power.

    Parameters
    ----------
    results
        One finished point of a job whose directions are `healpix` or `grid_step_deg`, at evenly spaced frequencies.
    path
        The beamfits file to write.
    jones
        If true, refuse to write a power beam.
    tile
        The name of a tile, or its number from 0. The default for a power beam is the mean over the unflagged tiles.

    Raises
    ------
    ResultError
        If `results` is not one finished point with such a beam, if its Jones matrices are rotated to the sky, if the
        tile is unknown or is needed and not given, or if `path` is the result file or an input of its job.
    """
    point = _finished_point(results, "beam", "beamfits")
    if not (shape := pixels.generated_shape(point)):
        advice = "export it as NAME.fits" if pixels.image_cards(point) else "set one of them in the job's directions"
        raise ResultError(f"a beamfits export needs a beam on healpix or grid_step_deg; {advice}")
    wants_mean = "mean_power" in point and tile is None and point.sizes.get("tile", 1) > 1
    is_efield = jones or ("jones" in point and not wants_mean)
    point = _beam_to_write(point, shape, tile, is_efield)
    check_outputs(results.attrs, [Path(path)])
    from ._fits import beamfits

    beamfits.write(point, Path(path), is_efield)


def _escape_formula(cell: Any) -> Any:
    """Put an apostrophe before text that a spreadsheet would otherwise evaluate as a formula."""
    return f"'{cell}" if isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@")) else cell


def to_csv(table: pd.DataFrame, path: PathLike) -> None:
    """Write a DataFrame from `sigsweep.table` to the CSV file `path`.

    Booleans are written as 0 and 1. Text that a spreadsheet would evaluate as a formula gets a leading apostrophe.
    Raises ResultError if `path` is the table's result file or an input of its job.
    """
    path = Path(os.path.expanduser(path))  # noqa: PTH111  # pandas would expand "~" after the check.
    check_outputs(table.attrs, [path])
    safe = table.rename(columns=_escape_formula)
    for name, column in safe.items():
        if pd.api.types.is_bool_dtype(column):
            safe[name] = column.astype("Int8")
        elif not pd.api.types.is_numeric_dtype(column):
            safe[name] = column.map(_escape_formula)
    safe.to_csv(path, index=False)
