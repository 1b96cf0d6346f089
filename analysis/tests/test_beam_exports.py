"""Tests of the FITS and beamfits exports."""

import sys
from pathlib import Path

import numpy as np
import pytest
from driver import assert_close
from mwa import random_modes, save_coefficients
from observations import START_GPS_S, fits, observation, save_image, save_metafits

import sigsweep
from sigsweep import beams
from sigsweep.__main__ import main
from sigsweep.export import to_beamfits, to_fits

WCS = pytest.importorskip("astropy.wcs").WCS
pytestmark = pytest.mark.filterwarnings("error::astropy.utils.exceptions.AstropyWarning")

CD_MATRIX = {f"CDELT{i}": None for i in range(1, 5)} | {
    "CD1_1": -9.0,
    "CD1_2": 1.0,
    "CD2_2": 9.0,
    "CD3_3": 1,
    "CD4_4": 1,
}


@pytest.fixture
def beam(device):
    """A function that computes the group `beam` of a job in memory, which is quicker than starting the program."""
    return lambda group: sigsweep.compute({"beam": group}, device=device)


def export(*words):
    assert main(["export", "job.h5", *words]) == 0


def assert_same_pixels(got, wanted):
    """Asserts that the same pixels are off the sphere, and that the others agree."""
    blank = np.isnan(wanted.ravel())
    assert 0 < blank.sum() < blank.size
    assert np.array_equal(np.isnan(got.ravel()), blank)
    assert_close(got.ravel()[~blank], wanted.ravel()[~blank], relative=1e-6, absolute=1e-7)


@pytest.mark.parametrize(
    "image", [{}, {"compressed": True}, CD_MATRIX, {"CROTA2": 20.0}, {"PC01_02": 0.1, "PC03_03": 1.0}], ids=str
)
def test_a_fits_beam_has_the_wcs_of_its_image_and_its_own_keywords(beam, image):
    results = beam(observation({"image": save_image("sky.fits", **image)}, frequencies_hz=[1.5e8, 1.6e8]))
    with pytest.warns(Warning, match="datfix|PC0"):
        wanted = WCS(fits.getheader("sky.fits", -1)).celestial.wcs_pix2world([[4, 3], [8, 7]], 0)
    Path("sky.fits").unlink()
    to_fits(results, "beam.fits")
    with fits.open("beam.fits") as hdus:
        hdus.verify("exception")
        assert [hdu.name for hdu in hdus] == ["I", "XX", "YY"]
        for hdu, stokes in zip(hdus, [1, -5, -6], strict=True):
            world = WCS(hdu.header).wcs_pix2world([[4, 3, 0, 0], [8, 7, 1, 0]], 0)
            assert_close(world, np.c_[wanted, [1.5e8, 1.6e8], [stokes] * 2], absolute=1e-9)
            assert hdu.shape == (1, 2, 12, 14)
            assert not {"BMAJ", "DATAMIN", "CHECKSUM", "DATASUM"} & set(hdu.header)
            kept = [hdu.header[key] for key in ("BUNIT", "OBJECT", "DATE-AVG", "BEAMGPS", "METAFITS")]
            assert kept == ["", "field", "2013-10-15T13:49:28.000", START_GPS_S + 56, "obs.metafits"]


@pytest.mark.parametrize(
    "stored",
    [{}, {"store": False, "store_power": True}, {"store": False, "average_tiles": True}],
    ids=["jones", "power", "mean_power"],
)
def test_the_power_is_the_mean_of_the_unflagged_tiles_with_x_east_west(beam, monkeypatch, stored):
    job = observation({"image": save_image("sky.fits")})
    xx, yy = beam(job | {"store_power": True}).power.values[[0, 2], 0].mean(axis=0).T
    results = beam(job | stored | {"parallactic": True, "iau_order": True})
    monkeypatch.setattr(beams, "_BLOCK_BEAMS", 150)
    to_fits(results, "beam.fits")
    for name, wanted in {"I": (xx + yy) / 2, "XX": xx, "YY": yy}.items():
        assert_same_pixels(fits.getdata("beam.fits", name), wanted)


def test_the_jones_parts_are_those_of_the_chosen_tile(program):
    coefficients = save_coefficients(Path("modes"), {150_000_000: random_modes(3)})
    job = observation({"image": save_image("sky.fits")}, model="fee", coefficients=coefficients, average_tiles=True)
    jones = program.beam(**job)["jones"][1, 0]
    export("-o", "jones.fits", "--jones", "--tile", "T1")
    export("-o", "power.FITS", "--tile", "1")
    export("-o", "selected.fits", "--sel", "tile_name=T1")
    for index, name in zip(np.ndindex(2, 2), ["X_ZA", "X_AZ", "Y_ZA", "Y_AZ"], strict=True):
        assert_same_pixels(fits.getdata("jones.fits", f"{name}_RE"), jones[:, index[0], index[1]].real)
        assert_same_pixels(fits.getdata("jones.fits", f"{name}_IM"), jones[:, index[0], index[1]].imag)
    for path in ("jones.fits", "power.FITS", "selected.fits"):
        assert_same_pixels(fits.getdata(path), np.sum(abs(jones) ** 2, axis=(1, 2)) / 2)


def test_uneven_frequencies_are_listed_in_a_table(beam):
    to_fits(beam(observation({"image": save_image("sky.fits")}, frequencies_hz=[1e8, 1.1e8, 2e8])), "beam.fits")
    assert fits.getheader("beam.fits")["CTYPE3"] == "CHANNEL"
    assert fits.getdata("beam.fits", "FREQUENCIES")["FREQ"].tolist() == [1e8, 1.1e8, 2e8]


def test_a_night_gets_a_file_for_each_image(program, capsys):
    sweep = {
        "metafits": [save_metafits("a.metafits"), save_metafits("b.metafits", 5, START_GPS_S + 120)],
        "directions": {"image": [save_image("a.fits"), save_image("b.fits", (9, 13))]},
    }
    raw = program.run({"beam": {"model": "mwa_pb", "average_tiles": True}, "sweep_mode": "zip", "sweep": sweep})
    export("-o", "beam.fits")
    export("-o", "{image}-beam.fits")
    export("-o", "one.fits", "--sel", "metafits=b.metafits")
    assert capsys.readouterr().out.split() == ["beam-0.fits", "beam-1.fits", "a-beam.fits", "b-beam.fits", "one.fits"]
    for path in ("beam-1.fits", "b-beam.fits", "one.fits"):
        assert_same_pixels(fits.getdata(path, "YY"), raw["mean_power"][1, 0, : 9 * 13, 1])
    refusals = {"-o {image}.fits": "input of the job", "--jones": "--tile need", "-o x.fits --sel feed=0": "axis feed"}
    for words, message in refusals.items():
        assert main(["export", "job.h5", *words.split()]) == 2
        (line,) = capsys.readouterr().err.splitlines()
        assert message in line


def efield_of(path):
    """Returns a beamfits file's E-field times its bandpass, as [vector, feed, pixels...] at the first frequency."""
    real, imaginary = fits.getdata(path)[:, :, 0, :, 0]
    return (real + 1j * imaginary) * fits.getdata(path, "BANDPARM")["bandpass"][0]


@pytest.mark.parametrize(("step_deg", "normalise"), [(30, False), (20, True)])
def test_a_beamfits_grid_has_the_azimuths_and_vectors_of_pyuvdata(beam, step_deg, normalise):
    job = observation({"grid_step_deg": step_deg}, normalise=normalise, precision="double")
    to_beamfits(beam(job), "tile.beamfits", tile="T2")
    header = fits.getheader("tile.beamfits")
    assert (header["BTYPE"], header["NORMSTD"]) == ("efield", "peak" if normalise else "physical")
    phi, za = np.meshgrid(*(header[f"CRVAL{i}"] + header[f"CDELT{i}"] * np.arange(header[f"NAXIS{i}"]) for i in (1, 2)))
    directions = {"az_deg": (90 - phi).ravel().tolist(), "za_deg": za.ravel().tolist()}
    along_za, along_az = beam(job | {"directions": directions}).jones.values[2, 0].T
    assert_close(efield_of("tile.beamfits").reshape(2, 2, -1), [-along_az, along_za], absolute=1e-9)


def test_a_healpix_power_beam_has_x_first(program):
    job = observation({"healpix": 2}, model="rts", normalise=False, store=False, average_tiles=True)
    power = program.beam(**job)["mean_power"]
    export("-o", "mean.beamfits")
    assert fits.getdata("mean.beamfits", "HPX_INDS")["hpx_inds"].tolist() == list(range(28))
    assert_close(fits.getdata("mean.beamfits")[0, 0], power.transpose(2, 0, 1)[::-1])


@pytest.mark.parametrize("directions", [{"healpix": 2}, {"grid_step_deg": 30}], ids=str)
def test_pyuvdata_reads_both_kinds_of_beamfits(beam, directions):
    uvbeam = pytest.importorskip("pyuvdata", reason="pyuvdata is not installed").UVBeam
    job = observation(directions, normalise=False)
    to_beamfits(beam(job), "efield.beamfits", tile=0)
    to_beamfits(beam(job | {"store": False, "store_power": True}), "power.beamfits", tile=0)
    efield, power = uvbeam.from_file("efield.beamfits"), uvbeam.from_file("power.beamfits")
    efield.efield_to_power(calc_cross_pols=False)
    assert_close(efield.data_array, power.data_array, relative=1e-5, absolute=1e-9)
    assert (power.freq_array.tolist(), power.polarization_array.tolist()) == ([149.76e6, 151.04e6], [-5, -6])


@pytest.mark.parametrize(
    ("write", "parameters", "options", "message"),
    [
        (to_fits, {}, {"jones": True}, "give --tile a number from 0 to 2, or a name such as T0"),
        (to_fits, {}, {"tile": "T9"}, "there is no tile 'T9'"),
        (to_fits, {"store": False}, {}, "holds no beam"),
        (to_fits, {"store": False, "average_tiles": True}, {"jones": True}, "set store = true"),
        (to_fits, {"store": False, "average_tiles": True}, {"tile": 0}, "only the mean beam"),
        (to_fits, {"directions": {"healpix": 1}}, {}, "export it as NAME.beamfits"),
        (to_beamfits, {}, {}, "export it as NAME.fits"),
        (to_beamfits, {"directions": {"healpix": 1}, "parallactic": True}, {"tile": 0}, "without parallactic"),
        (to_beamfits, {"directions": {"grid_step_deg": 50}}, {"tile": 0}, "must divide 360"),
        (to_beamfits, {"directions": {"healpix": 1}, "frequencies_hz": [1e8, 2e8, 4e8]}, {"tile": 0}, "evenly spaced"),
    ],
)
def test_a_wrong_export_is_refused_before_it_writes(beam, write, parameters, options, message):
    results = beam(observation({"image": save_image("sky.fits")}) | parameters)
    with pytest.raises(sigsweep.ResultError, match=message):
        write(results, "x", **options)
    assert not Path("x").exists()


def test_without_astropy_the_export_says_so_and_the_plot_has_pixels(program, capsys, monkeypatch):
    program.run({"beam": observation({"image": save_image("sky.fits")})})
    monkeypatch.setitem(sys.modules, "astropy", None)
    assert main(["export", "job.h5", "-o", "x.fits"]) == 2
    assert "pip install astropy" in capsys.readouterr().err
    assert main(["plot", "job.h5", "-o", "x.svg"]) == 0
    assert "Column (pixels)" in Path("x.svg").read_text()
