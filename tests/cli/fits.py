"""Writes small FITS files without a FITS library: metafits files, images, tables and HEALPix maps."""

import numpy as np
import pytest

BLOCK = 2880
START = 1244973688  # The GPS time at which an observation starts, unless a test says otherwise.
POINTING = 4 * [0, 1, 2, 3]


def require(sigsweep):
    """Skips the test if the program cannot read FITS files."""
    (sigsweep.folder / "empty.fits").write_bytes(primary({}))
    if "without cfitsio" in sigsweep.attempt({"beam": {"metafits": "empty.fits", "directions": {"sobol": 1}}}).stderr:
        pytest.skip("the program was built without cfitsio, ERFA and wcslib")


def card(name, value):
    if isinstance(value, str):
        return f"{name:8}= '{value:8}'".ljust(80)
    text = "FT"[value] if isinstance(value, bool) else str(value).upper()
    return f"{name:8}= {text:>20}".ljust(80)


def hdu(keywords, data=b""):
    """Returns a header with its data. A keyword whose value is None is left out."""
    header = "".join(card(name, value) for name, value in keywords.items() if value is not None) + "END"
    return (header + " " * (-len(header) % BLOCK)).encode() + data + bytes(-len(data) % BLOCK)


def primary(keywords):
    return hdu({"SIMPLE": True, "BITPIX": 8, "NAXIS": 0, "EXTEND": True, **keywords})


def cells(values):
    """Returns a column's format, and its bytes as [row, byte]."""
    values = np.asarray(values)
    if values.dtype.kind == "U":
        values = np.char.encode(values)
        form = f"{values.itemsize}A"
    else:
        letter, dtype = ("J", ">i4") if values.dtype.kind == "i" else ("D", ">f8")
        form, values = f"{values[0].size}{letter}", values.astype(dtype)
    return form, np.frombuffer(values.tobytes(), np.uint8).reshape(len(values), -1)


def table(columns, keywords):
    forms, parts = zip(*map(cells, columns.values()), strict=True)
    rows = np.hstack(parts)
    header = {"XTENSION": "BINTABLE", "BITPIX": 8, "NAXIS": 2, "NAXIS1": rows.shape[1], "NAXIS2": len(rows)}
    header |= {"PCOUNT": 0, "GCOUNT": 1, "TFIELDS": len(columns)}
    for number, (name, form) in enumerate(zip(columns, forms, strict=True), 1):
        header |= {f"TTYPE{number}": name, f"TFORM{number}": form}
    return hdu(header | keywords, rows.tobytes())


def save_table(path, columns, **keywords):
    """Writes a binary table. Like the functions below, it returns the file's name."""
    path.write_bytes(primary({}) + table(columns, keywords))
    return path.name


def tile_delays(count):
    """Returns delays [tile, feed, dipole]. Every tile differs, and all but the first have a dipole dead on one feed."""
    delays = np.tile(POINTING, (count, 2, 1))
    for tile in range(1, count):
        delays[tile, :, 15] += tile // 16
        delays[tile, tile % 2, tile % 15] = 32
    return delays


def save_metafits(path, delays, flagged=(), gains=None, without=None, **keywords):
    """Writes an observation from delays and gains [tile, feed, dipole]. Its rows are in reverse order.

    `flagged` lists the flagged tiles, and `without` names a column to leave out.
    """
    antenna = np.arange(len(delays)).repeat(2)
    columns = {"Antenna": antenna, "TileName": [f"Tile{9 + i}" for i in antenna], "Pol": ["X", "Y"] * len(delays)}
    columns |= {"Flag": np.isin(antenna, flagged).astype(int), "Delays": np.reshape(delays, (-1, 16))}
    if gains is not None:
        columns["DipAmps"] = gains.reshape(-1, 16)
    rows = {name: values[::-1] for name, values in columns.items() if name != without}
    path.write_bytes(primary({"GPSTIME": START, "EXPOSURE": 112, "CHANNELS": "117", **keywords}) + table(rows, {}))
    return path.name


def save_image(path, projection, columns, rows, step_deg, centre=(187, -11), **keywords):
    """Writes an image at 160 MHz with the axes that WSClean gives it. `centre` is the RA and Dec of its middle."""
    header = {"SIMPLE": True, "BITPIX": 8, "NAXIS": 4, "NAXIS1": columns, "NAXIS2": rows, "NAXIS3": 1, "NAXIS4": 1}
    axes = [(f"RA---{projection}", (columns + 1) / 2, centre[0], -step_deg)]
    axes += [(f"DEC--{projection}", (rows + 1) / 2, centre[1], step_deg), ("FREQ", 1, 1.6e8, 1e6), ("STOKES", 1, 1, 1)]
    for number, axis in enumerate(axes, 1):
        header |= dict(zip((f"{stem}{number}" for stem in ("CTYPE", "CRPIX", "CRVAL", "CDELT")), axis, strict=True))
    path.write_bytes(hdu({**header, "EQUINOX": 2000.0, **keywords}, bytes(columns * rows)))
    return path.name


def save_sky_map(path, kelvin, **keywords):
    """Writes a HEALPix map with four pixels in a row. It is equatorial and in RING order, unless keywords differ."""
    usual = {"PIXTYPE": "HEALPIX", "ORDERING": "RING", "COORDSYS": "C", "NSIDE": round((len(kelvin) / 12) ** 0.5)}
    return save_table(path, {"T": np.reshape(kelvin, (-1, 4)).astype(float)}, **usual | keywords)


def save_study(sigsweep):
    """Writes the files that the tests of all workloads use: two observations, an image and a map."""
    require(sigsweep)
    save_metafits(sigsweep.folder / "a.metafits", tile_delays(2))
    save_metafits(sigsweep.folder / "b.metafits", tile_delays(18), flagged=[3], CHANNELS="100,140", EXPOSURE=296)
    save_image(sigsweep.folder / "image.fits", "SIN", 24, 19, 6.1)
    save_sky_map(sigsweep.folder / "map.fits", np.random.default_rng(4).normal(50, 100, 12 * 8**2))
