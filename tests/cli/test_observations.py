"""Tests beams that start from an observation: metafits files, sky coordinates, images and HEALPix maps."""

import fits
import h5py
import mwa
import numpy as np
import pytest
import sphere
from conftest import driver_for
from driver import assert_close, assert_identical, load
from fits import POINTING, START

HZ, HIGH_HZ = 150_000_000, 170_000_000
ERRORS = {"single": 1e-5, "double": 1e-9}
MODES = {HZ: mwa.random_modes(3), HIGH_HZ: mwa.random_modes(4, 0.6)}
ANALYTIC = {"model": "mwa_pb", "frequencies_hz": HZ}
TIMED = {**ANALYTIC, "gps_time_s": START}
FEW = {"directions": {"sobol": 9}}
ARCSECOND = np.radians(1 / 3600)


@pytest.fixture(scope="module", autouse=True)
def _with_fits(request, tmp_path_factory):
    fits.require(driver_for(request.config, tmp_path_factory.mktemp("probe")))


@pytest.fixture
def fee(sigsweep):
    """The parameters of the fee model at HZ, with a file that also has HIGH_HZ."""
    return {"coefficients": mwa.save_coefficients(sigsweep.folder / "c.h5", MODES), "frequencies_hz": HZ}


def metafits(sigsweep, tiles, name="o.metafits", **options):
    return fits.save_metafits(sigsweep.folder / name, fits.tile_delays(tiles), **options)


def tile_settings(delays, gains=1):
    """Returns the arguments of mwa.fee for the delays [tile, feed, dipole] of a metafits file."""
    return {"delays": delays.min(axis=1), "amplitudes": ((delays != 32) * gains).reshape(-1, 32)}


def power_of(jones):
    return np.sum(abs(jones) ** 2, axis=-1)


def assert_within(got, wanted, precision="single"):
    assert got.shape == wanted.shape
    assert_close(got, wanted, absolute=ERRORS[precision] * abs(wanted).max())


def assert_same_directions(got, wanted, within_rad):
    """Compares azimuths and zenith angles by the distance between them."""
    got, wanted = (mwa.unit_vectors(*angles)[0] for angles in (got, wanted))
    assert_close(np.linalg.norm(got - wanted, axis=0), 0, absolute=within_rad)


def angles_of(out):
    return np.array([out["az_rad"], out["za_rad"]])


def listed(ra_deg, dec_deg):
    return {"ra_deg": np.array(ra_deg, float).tolist(), "dec_deg": np.array(dec_deg, float).tolist()}


def angles_at_start(sigsweep, j2000_rad):
    """Returns where the program sees a list of sources, which the next test pins to astropy."""
    return angles_of(sigsweep.beam(**TIMED, directions=listed(*np.degrees(j2000_rad))))


def names_of(texts):
    return np.char.decode(texts).tolist()


# ---- Sky coordinates ----

# From astropy 8.0.3, as SkyCoord.transform_to(AltAz) at the MWA's site. A key is a GPS time and UT1 - UTC, and a row is
# the RA, Dec, azimuth and zenith angle in degrees. The sources are the poles, one that is 0.3 degrees from the Sun, a
# high one, and one below the horizon.
ASTROPY = {
    (1065880128, 0): [  # 2013-10-15 13:48:32 UTC
        (0, 90, 359.98873, 116.78314),
        (123, -90, 179.97906, 63.22327),
        (200.5, -8.33, 226.56069, 132.74594),
        (1, -11, 40.55691, 20.04959),
        (-179, 5, 212.16814, 154.87913),
    ],
    (1167228017, -0.4): [  # 2016-12-31 14:00:00 UTC
        (0, 90, 0.10345, 116.74085),
        (123, -90, 180.09235, 63.26534),
        (280.98, -22.75, 216.94244, 120.55705),
        (80, -11, 40.64233, 19.98849),
        (-100, 5, 212.22838, 154.93545),
    ],
    (1167264017, -0.4): [  # 2016-12-31 23:59:60 UTC
        (0, 90, 359.93107, 116.62517),
        (123, -90, 179.93687, 63.36459),
        (281.44, -22.72, 101.18325, 57.83728),
        (230, -11, 39.85854, 19.70751),
        (50, 5, 211.50484, 155.18176),
    ],
    (1167264022, 0.6): [  # 2017-01-01 00:00:04 UTC
        (0, 90, 359.93104, 116.62520),
        (123, -90, 179.93684, 63.36457),
        (281.44, -22.72, 101.17614, 57.81898),
        (230, -11, 39.80914, 19.69555),
        (50, 5, 211.46103, 155.19150),
    ],
    (1244973688, -0.85): [  # 2019-06-19 10:01:10 UTC
        (0, 90, 0.01073, 116.60294),
        (123, -90, 180.01131, 63.40823),
        (87.37, 23.71, 292.75446, 97.63509),
        (187, -11, 40.47563, 19.79847),
        (7, 5, 212.02406, 155.11787),
    ],
    (1490000000, 0): [  # 2027-03-25 08:53:02 UTC
        (0, 90, 0.16035, 116.75652),
        (123, -90, 180.16441, 63.25324),
        (3.76, 1.93, 282.00419, 71.81863),
        (85, -11, 39.90894, 19.80553),
        (-95, 5, 211.60941, 155.07238),
    ],
    (1900000000, 0.3): [  # 2040-03-21 17:46:22 UTC
        (0, 90, 359.91026, 116.49621),
        (123, -90, 179.89925, 63.49981),
        (1.07, 0.76, 137.64227, 146.98359),
        (216, -11, 41.70638, 20.01823),
        (36, 5, 213.05228, 154.96208),
    ],
}


def test_sources_are_within_an_arcsecond_of_astropy(sigsweep):
    for (gps_s, dut1_s), rows in ASTROPY.items():
        ra, dec, az, za = np.transpose(rows)
        name = metafits(sigsweep, 1, GPSTIME=gps_s - 56, DUT1=dut1_s or None)
        out = sigsweep.beam(**ANALYTIC, metafits=name, directions=listed(ra, dec))
        assert_same_directions(angles_of(out), np.radians([az, za]), ARCSECOND)
        assert (out["beam_gps_time_s"], out["below_horizon"]) == (gps_s, np.sum(za > 90))
        assert out["jones"].any(axis=(0, 1, 3, 4)).tolist() == (za < 90).tolist()
        assert ((out["az_rad"] >= 0) & (out["az_rad"] < 2 * np.pi)).all()


def test_a_sweep_of_time_s_counts_from_gps_time_s(sigsweep):
    job = {**ANALYTIC, "gps_time_s": 1490000000 - 600, "directions": listed([85], [-11])}
    out = sigsweep.run({"beam": job, "sweep": {"time_s": [0, 600, 600 + 86164.1, 600]}})
    assert_same_directions(angles_of(out)[:, 1:, 0], np.radians([[39.90894], [19.80553]]), 2 * ARCSECOND)
    assert out["za_rad"][0, 0] > out["za_rad"][1, 0] + 0.02


def test_csv_hdf5_and_fits_tables_give_the_bits_of_lists_and_keep_their_names(sigsweep):
    names = ["Hydra A", "Ω Cen", "", "a name that is longer", "e"]
    ra, dec = np.array(ASTROPY[1490000000, 0])[:, :2].T
    rows = "".join(f"{name},{x},{y}\n" for name, x, y in zip(names, ra, dec, strict=True))
    (sigsweep.folder / "s.csv").write_text("name,ra_deg,dec_deg\n" + rows, encoding="utf-8")
    fits.save_table(sigsweep.folder / "s.fits", {"dec_deg": dec, "name": names, "ra_deg": ra})
    with h5py.File(sigsweep.folder / "s.h5", "w") as file:
        file["ra_deg"], file["dec_deg"], file["name"] = ra, dec, names
    job = {**TIMED, "frequencies_hz": [HZ, HIGH_HZ], "batch": 2}
    wanted = sigsweep.beam(**job, directions=listed(ra, dec))
    for file in ("s.csv", "s.fits", "s.h5"):
        out = sigsweep.beam(**job, directions={"file": file})
        assert names_of(out.pop("source_name")) == names
        assert_identical(out, wanted)


# ---- Metafits files ----

# From mwa_hyperbeam 0.10.4, as calc_jones at azimuth 1 and zenith angle 0.4, for POINTING and HZ, not normalised.
# Dipole 5 is dead on X, and dipole 3 on Y. FEEBeam read a file with MODES[HZ]. AnalyticBeam has one set of amplitudes
# for both feeds, so each row is from a call with that feed's amplitudes. The first row of rts is feed Y. The call for
# mwa_pb had the rows of dipoles in reverse order, because mwa_hyperbeam mirrors that model.
HYPERBEAM = {
    "fee": [
        [-3.768896305 + 3.434616274j, 3.059646042 + 11.747460604j],
        [-3.650417833 + 7.488365207j, 8.798126598 - 1.407172538j],
    ],
    "mwa_pb": [
        [0.389483593 - 0.275295210j, 0.271517892 - 0.191914567j],
        [0.286337561 - 0.247390779j, -0.484163733 + 0.418309224j],
    ],
    "rts": [[0.774189833, -0.121163627], [0.049537874, 0.613826378]],
}
# With both feeds' amplitudes in one call, AnalyticBeam kills both dipoles on both feeds. These are the first elements.
HYPERBEAM_BOTH_FEEDS = {"mwa_pb": 0.388816583 - 0.345125120j, "rts": 0.682013750}


@pytest.mark.parametrize("model", HYPERBEAM)
def test_a_dipole_that_is_dead_on_one_feed_gives_hyperbeams_values(sigsweep, fee, model):
    delays = np.tile(POINTING, (1, 2, 1))
    delays[0, 0, 5] = delays[0, 1, 3] = 32
    job = {**fee, "model": model, "precision": "double", "normalise": False, "directions": {"az_rad": 1, "za_rad": 0.4}}
    out = sigsweep.beam(**job, metafits=fits.save_metafits(sigsweep.folder / "o.metafits", delays))
    assert_close(out["jones"][0, 0, 0], HYPERBEAM[model], absolute=1e-8)
    out = sigsweep.beam(**job, delays=POINTING, amplitudes=(delays != 32).astype(int).ravel().tolist())
    assert_close(out["jones"].flat[0], HYPERBEAM_BOTH_FEEDS.get(model, HYPERBEAM["fee"][0][0]), absolute=1e-8)


@pytest.mark.parametrize("model", ["mwa_pb", "rts"])
def test_many_analytic_tiles_keep_their_feeds_apart(sigsweep, model):
    out = sigsweep.beam(model=model, frequencies_hz=HZ, metafits=metafits(sigsweep, 20), **FEW)
    delays = fits.tile_delays(20)
    for row, feed in enumerate([1, 0] if model == "rts" else [0, 1]):
        wanted = mwa.analytic(model, HZ, *angles_of(out), delays.min(axis=1), delays[:, feed] != 32, normalise=True)
        assert_within(out["jones"][:, 0, :, row], wanted[:, :, row])


def test_an_observation_gives_its_tiles_and_its_channels(sigsweep, fee):
    delays, gains = fits.tile_delays(4), np.random.default_rng(1).uniform(0.5, 1, (4, 2, 16))
    delays[2, :, 7] = 32
    name = fits.save_metafits(sigsweep.folder / "o.metafits", delays, [1], gains, CHANNELS="117,133")
    out = sigsweep.beam(coefficients=fee["coefficients"], metafits=name, **FEW)
    assert names_of(out["tile_name"]) == ["Tile9", "Tile10", "Tile11", "Tile12"]
    assert (out["flagged"].tolist(), out["frequency_hz"].tolist()) == ([0, 1, 0, 0], [149.76e6, 170.24e6])
    assert_close(out["tile_delays"], delays.min(axis=1))
    assert_close(out["tile_amplitudes"], gains * (delays != 32))
    for i, hz in enumerate(MODES):
        assert_within(out["jones"][:, i], mwa.fee(MODES[hz], hz, *angles_of(out), **tile_settings(delays, gains)))


def test_without_dead_dipoles_every_tile_is_ideal(sigsweep, fee):
    delays = fits.tile_delays(3)
    delays[0], delays[1, :, 6] = 0, 32  # Old files give a flagged tile delays of 0.
    name = fits.save_metafits(sigsweep.folder / "o.metafits", delays, [0], np.full(delays.shape, 0.5))
    out = sigsweep.beam(**fee, metafits=name, dead_dipoles=False, **FEW)
    assert (out["tile_delays"].tolist(), out["flagged"].tolist()) == (3 * [POINTING], [1, 0, 0])
    assert_close(out["tile_amplitudes"], 1)
    assert_within(out["jones"][:, 0], mwa.fee(MODES[HZ], HZ, *angles_of(out), 3 * [POINTING]))


def test_random_failures_add_to_the_observations_own(sigsweep, fee):
    out = sigsweep.beam(**fee, metafits=metafits(sigsweep, 20), dead_fraction=0.3, **FEW)
    settings = tile_settings(fits.tile_delays(20), 1 - out["dead"][:, None])
    assert_close(out["dead"].mean(), 0.3, absolute=0.1)
    assert_close(out["tile_amplitudes"].reshape(20, 32), settings["amplitudes"])
    assert_within(out["jones"][:, 0], mwa.fee(MODES[HZ], HZ, *angles_of(out), **settings))


def test_each_observation_of_a_sweep_has_its_own_tiles_channels_and_time(sigsweep):
    files = [metafits(sigsweep, 20, "a.fits", CHANNELS="100,101,120"), metafits(sigsweep, 1, "b.fits", DUT1=0.5)]
    files += [metafits(sigsweep, 3, "c.fits", CHANNELS="90,91", EXPOSURE=296, flagged=[2])]
    job = {"model": "mwa_pb", "average_tiles": True, "directions": listed([187, 180], [-11, -30])}
    swept = sigsweep.run({"beam": job, "sweep": {"metafits": files}})
    assert (swept["beam_gps_time_s"] - START).tolist() == [56, 56, 148]
    assert_identical(sigsweep.run(sigsweep.call("show", "job.h5", "--job").stdout), swept)
    for point, file in enumerate(files):
        for name, alone in sigsweep.beam(**job, metafits=file).items():
            assert swept[name][(point, *map(slice, alone.shape))].tolist() == alone.tolist(), name


@pytest.mark.parametrize("changed", ["o.metafits", "d.fits"])
@pytest.mark.parametrize("form", ["image", "sky"])
def test_a_job_resumes_only_while_its_fits_files_are_the_same(sigsweep, form, changed):
    def save(value=1.0, dut1_s=0.1):
        metafits(sigsweep, 2, DUT1=dut1_s)
        if form == "image":
            return fits.save_image(sigsweep.folder / "d.fits", "SIN", 8, 6, value)
        return fits.save_sky_map(sigsweep.folder / "d.fits", np.full(48, value))

    job = {"beam": {"model": "mwa_pb", "metafits": "o.metafits", "batch": 20, "directions": {form: save()}}}
    wanted = sigsweep.run(job)
    assert sigsweep.attempt(job, "--overwrite", "--time-limit", "1e-9").returncode == 75
    save(**{"value" if changed == "d.fits" else "dut1_s": 0.5})
    sigsweep.refused(job, changed)
    save()
    assert "resuming" in sigsweep.attempt(job).stderr
    assert_identical(load(sigsweep.output), wanted)


# ---- Images ----


@pytest.mark.parametrize(
    ("projection", "step_deg"), [("SIN", 6.1), ("TAN", 9), ("STG", 17), ("ZEA", 12.1), ("ARC", 19.1), ("SFL", 14.1)]
)
def test_an_images_pixels_lie_where_its_projection_puts_them(sigsweep, projection, step_deg):
    """The zenithal projections have their own kernel, and SFL goes through wcslib."""
    shape = (projection, 24, 19, step_deg, (187, 0 if projection == "SFL" else -11))
    pixels = sphere.image_pixels(*shape)
    is_off = np.isnan(pixels[0])
    assert is_off.any() == (projection not in ("TAN", "STG"))
    wanted = angles_at_start(sigsweep, pixels[:, ~is_off])
    job = {"model": "mwa_pb", "gps_time_s": START, "tiles": 2, "average_tiles": True, "batch": 100}
    job["directions"] = {"image": fits.save_image(sigsweep.folder / "i.fits", *shape)}
    out, bare = sigsweep.beam(**job, store_power=True), sigsweep.beam(**job, store=False)
    assert_same_directions(angles_of(out)[:, ~is_off], wanted, 1e-9)
    for name, axis in {"az_rad": 0, "za_rad": 0, "mean_power": 1, "power": 2, "jones": 2}.items():
        assert (np.isnan(np.moveaxis(out[name], axis, -1)) == is_off).all(), name
    is_up = wanted[1] < np.pi / 2
    power = power_of(mwa.analytic("mwa_pb", 1.6e8, *wanted, 16 * [0], 16 * [1], normalise=True))[0] * is_up[:, None]
    assert_within(out["mean_power"][0, ~is_off], power)
    assert_close(out["peak_power"], power.mean(axis=-1).max(), relative=1e-5)
    assert (out["below_horizon"], out["frequency_hz"].tolist()) == (np.sum(~is_up), [1.6e8])
    assert fits.card("CTYPE1", f"RA---{projection}") in names_of(out["image_header"])
    assert_identical({name: out[name] for name in bare}, bare)


def test_an_images_frequency_comes_after_the_jobs_and_before_the_observations(sigsweep):
    job = {"model": "mwa_pb", "metafits": metafits(sigsweep, 1), "directions": {"image": "i.fits"}}
    for keywords, given, wanted in [({}, {}, 1.6e8), ({}, ANALYTIC, HZ), ({"CTYPE3": "TIME"}, {}, 149.76e6)]:
        fits.save_image(sigsweep.folder / "i.fits", "SIN", 2, 2, 1, **keywords)
        assert sigsweep.beam(**job | given)["frequency_hz"].tolist() == [wanted]


@pytest.mark.parametrize(
    ("tiles", "side", "precision", "iau_order"),
    [
        (4, 9, "double", True),
        (4, 182, "single", False),
        (20, 9, "single", True),
        (17, 182, "double", False),
        (70, 182, "single", False),
    ],
)
def test_the_mean_power_is_that_of_the_unflagged_tiles(sigsweep, fee, tiles, side, precision, iau_order):
    """Over 16 tiles are summed from the element patterns. The large images have several chunks, and 70 tiles do not
    fit into one buffer on a CPU."""
    job = {**fee, "metafits": metafits(sigsweep, tiles, flagged=[0, tiles - 2]), "store": False}
    job |= {"precision": precision, "parallactic": iau_order, "iau_order": iau_order, "average_tiles": True}
    job["directions"] = {"image": fits.save_image(sigsweep.folder / "i.fits", "SIN", side, side, 40 / side)}
    out, bare = sigsweep.beam(**job, store_power=True), sigsweep.beam(**job, batch=side**2)
    power = np.delete(out["power"], [0, tiles - 2], axis=0)
    assert_close(out["mean_power"], power.mean(axis=0, dtype=float), relative=ERRORS[precision] / 10)
    assert out["mean_power"].dtype == power.dtype
    assert_within(out["peak_power"], out["power"].mean(axis=-1).max(axis=-1), precision)
    assert_identical({name: out[name] for name in bare}, bare)
    some = np.r_[0 : side**2 : side**2 // 40, -1]
    wanted = power_of(mwa.fee(MODES[HZ], HZ, *angles_of(out)[:, some], **tile_settings(fits.tile_delays(tiles))))
    wanted = np.delete(wanted, [0, tiles - 2], axis=0).mean(axis=0)
    assert_within(out["mean_power"][0, some], wanted[:, ::-1] if iau_order else wanted, precision)


def test_tiles_that_are_alike_each_count_in_the_mean(sigsweep):
    delays = fits.tile_delays(3)[[0, 1, 1, 2, 1, 0]]
    name = fits.save_metafits(sigsweep.folder / "o.metafits", delays, flagged=[0, 3])
    out = sigsweep.beam(**ANALYTIC, metafits=name, average_tiles=True, store_power=True, **FEW)
    assert_within(out["mean_power"], (3 * out["power"][1] + out["power"][0]) / 4)


def test_an_observation_without_a_good_tile_has_no_mean(sigsweep):
    out = sigsweep.beam(**ANALYTIC, metafits=metafits(sigsweep, 2, flagged=[0, 1]), average_tiles=True, **FEW)
    assert (np.isnan(out["mean_power"]).all(), np.isfinite(out["jones"]).all()) == (True, True)
    assert "o.metafits flags every tile, so its mean_power is NaN" in sigsweep.done.stderr


# ---- Sums over the sky ----


def sky(sigsweep, kelvin, **keywords):
    return {"sky": fits.save_sky_map(sigsweep.folder / "m.fits", kelvin, **keywords)}


def smooth_sky(j2000_vectors):
    return 300 + np.array([100, -150, 70]) @ j2000_vectors


@pytest.mark.parametrize("nside", [1, 8])
def test_local_pixels_are_the_rings_down_to_the_horizon(sigsweep, nside):
    out = sigsweep.beam(**ANALYTIC, directions={"healpix": nside}, batch=77)
    longitude, latitude = sphere.ring_pixels(nside)[:, : 6 * nside**2 + 2 * nside]
    assert_same_directions(angles_of(out), np.pi / 2 - np.array([longitude, latitude]), 1e-13)
    assert (out["az_rad"].min() >= 0, out["za_rad"].max(), out["below_horizon"]) == (True, np.pi / 2, 0)


def test_the_solid_angle_of_one_dipole_is_its_integral(sigsweep):
    """A dipole at the height h has the power 4 sin^2(k h u) (1 + u^2) / 2 on average over azimuth, at u = cos(za)."""
    job = {"amplitudes": [16] + 15 * [0], "normalise": False, "store": False}
    out = sigsweep.beam(**ANALYTIC, **job, directions={"healpix": 80}, batch=10**6)
    a = 4 * np.pi * HZ / 299_792_458 * 0.278
    assert_close(
        out["solid_angle_sr"],
        2 * np.pi * (4 / 3 - 2 * np.sin(a) / a - 2 * np.cos(a) / a**2 + 2 * np.sin(a) / a**3),
        relative=1e-4,
    )


@pytest.mark.parametrize(("tiles", "precision"), [(3, "single"), (20, "double")])
def test_the_antenna_temperature_leaves_out_blank_pixels_and_keeps_negative_ones(sigsweep, fee, tiles, precision):
    kelvin = np.random.default_rng(2).normal(50, 100, 12 * 8**2)
    kelvin[::7], kelvin[::11] = np.nan, -1.6375e30
    is_valid = kelvin > -1e30
    job = {**fee, "frequencies_hz": list(MODES), "precision": precision, "directions": sky(sigsweep, kelvin)}
    job |= {"metafits": metafits(sigsweep, tiles), "time_s": 0, "sky_frequency_hz": 408e6, "spectral_index": -2.55}
    az, za = angles_at_start(sigsweep, sphere.ring_pixels(8)[:, is_valid])
    out = sigsweep.beam(**job, store=False)
    for i, hz in enumerate(MODES):
        power = power_of(mwa.fee(MODES[hz], hz, az, za, **tile_settings(fits.tile_delays(tiles))))
        power[:, za > np.pi / 2] = 0
        assert_within(out["solid_angle_sr"][:, i], power.sum(axis=1) * 4 * np.pi / len(kelvin), precision)
        wanted = kelvin[is_valid] @ power / power.sum(axis=1) * (hz / 408e6) ** -2.55
        assert_within(out["antenna_temperature_k"][:, i], wanted, precision)


def test_a_uniform_sky_gives_its_temperature_to_every_tile_that_is_not_dead(sigsweep):
    job = {"amplitudes": [16 * [1], 16 * [0], 16 * [1e-3], 16 * [1000]], "delays": POINTING}
    out = sigsweep.beam(**TIMED, **job, directions=sky(sigsweep, np.full(12 * 5**2, 2725), TUNIT1="mK"))
    assert_close(out["antenna_temperature_k"][[0, 2, 3]], 2.725, relative=1e-9)
    assert (np.isnan(out["antenna_temperature_k"][1]).all(), out["solid_angle_sr"][1].any()) == (True, False)


def test_the_ordering_and_the_frame_of_a_map_do_not_change_the_sky(sigsweep):
    job = {**TIMED, "delays": POINTING, "precision": "double", "store": False}
    ring, nested = sphere.vectors(*sphere.ring_pixels(32)), sphere.vectors(*sphere.nested_pixels(32))
    wanted = sigsweep.beam(**job, directions=sky(sigsweep, smooth_sky(ring)))
    for vectors, frame, error in [(nested, "C", 1e-12), (sphere.GALACTIC_AXES.T @ nested, "G", 2e-4)]:
        out = sigsweep.beam(**job, directions=sky(sigsweep, smooth_sky(vectors), ORDERING="NESTED", COORDSYS=frame))
        assert_close(out["antenna_temperature_k"], wanted["antenna_temperature_k"], relative=error)
        assert_close(out["solid_angle_sr"], wanted["solid_angle_sr"], relative=error)


@pytest.mark.parametrize("tiles", [2, 18])
def test_the_sums_have_the_same_bits_for_any_batch(sigsweep, fee, tiles):
    job = {**fee, "metafits": metafits(sigsweep, tiles), "store": False, "average_tiles": True}
    job["directions"] = sky(sigsweep, np.random.default_rng(3).normal(50, 100, 12 * 60**2))
    wanted = sigsweep.beam(**job, batch=10**6)
    assert (wanted["solid_angle_sr"] > 0).all()
    assert_identical(sigsweep.beam(**job, batch=2049), wanted)


# ---- Interpolation in frequency ----


@pytest.mark.parametrize(
    ("tiles", "count", "precision", "parallactic"),
    [
        (1, 5, "double", False),
        (1, 40_000, "single", True),
        (3, 5, "single", True),
        (3, 40_000, "double", False),
        (20, 5, "double", True),
        (17, 33_000, "single", False),
    ],
)
def test_linear_interpolation_weights_the_two_tables(sigsweep, fee, tiles, count, precision, parallactic):
    """Few directions use the direct series, and many use spline tables."""
    settings = {"delays": np.random.default_rng(tiles).integers(0, 33, (tiles, 16)).tolist()}
    job = {**fee, **settings, "frequencies_hz": 155e6, "frequency_interpolation": "linear", "precision": precision}
    job |= {"parallactic": parallactic, "iau_order": parallactic, "directions": {"sobol": count}, "batch": count}
    out, bare = sigsweep.beam(**job, average_tiles=True), sigsweep.beam(**job, average_tiles=True, store=False)
    some = np.r_[1 : count : 1 + count // 50, -1]
    az, za = angles_of(out)[:, some]
    low, high = (mwa.fee(MODES[hz], hz, az, za, **settings) for hz in MODES)
    wanted = 0.75 * low + 0.25 * high
    wanted = mwa.on_the_sky(wanted, az, za)[..., ::-1, ::-1] if parallactic else wanted
    assert_within(out["jones"][:, 0, some], wanted, precision)
    power = power_of(out["jones"])
    assert_within(out["mean_power"], power.mean(axis=0), precision)
    assert_within(out["peak_power"], power.mean(axis=-1).max(axis=-1), precision)
    assert_identical({name: out[name] for name in bare}, bare)
    assert out["table_frequency_hz"].tolist() == [155e6]


def test_linear_interpolation_takes_one_table_at_its_frequency_and_outside_the_range(sigsweep, fee):
    job = {**fee, "frequencies_hz": [1.4e8, 1.5e8, 1.6e8, 1.7e8, 1.8e8], "delays": POINTING, **FEW}
    nearest, linear = sigsweep.beam(**job), sigsweep.beam(**job, frequency_interpolation="linear")
    assert linear["table_frequency_hz"].tolist() == [HZ, HZ, 1.6e8, HIGH_HZ, HIGH_HZ]
    assert np.array_equal(linear["jones"][:, [0, 1, 3, 4]], nearest["jones"][:, [0, 1, 3, 4]])
    assert_within(linear["jones"][:, 2], nearest["jones"][:, [1, 3]].mean(axis=1))


# ---- Names, warnings and refusals ----


def save_tile_table(path, names):
    """Writes a CSV table of POINTING for each name, with a column of notes, and the name last."""
    rows = [[f"d{i}" for i in range(16)] + ["notes", "tile"]] + [[*POINTING, "fine", name] for name in names]
    path.write_text("".join(",".join(map(str, row)) + "\n" for row in rows), encoding="utf-8")
    return path.name


def test_a_sweep_may_mix_files_with_and_without_names(sigsweep):
    (sigsweep.folder / "bare.csv").write_text(",".join(map(str, POINTING)) + "\n")
    (sigsweep.folder / "a.csv").write_text("az_deg,za_deg\n1,2\n3,4\n")
    (sigsweep.folder / "b.csv").write_text("az_deg,za_deg,name\n1,2,Sgr A*\n3,4,η Car \n5,6,x\n", encoding="utf-8")
    sweep = {"delays": ["bare.csv", save_tile_table(sigsweep.folder / "t.csv", ["Tuile é", "LBG8"])]}
    out = sigsweep.run(
        {"beam": {**ANALYTIC, "batch": 2}, "sweep": {**sweep, "directions": {"file": ["a.csv", "b.csv"]}}}
    )
    assert names_of(out["tile_name"]) == 2 * [["", ""]] + 2 * [["Tuile é", "LBG8"]]
    assert names_of(out["source_name"]) == 2 * [["", "", ""], ["Sgr A*", "η Car", "x"]]
    assert sigsweep.call("verify", "job.h5").returncode == 0


@pytest.fixture
def files(sigsweep, fee):
    """Writes the good and the bad files that the cases below name."""
    folder = sigsweep.folder
    metafits(sigsweep, 2)
    metafits(sigsweep, 2, "no_flag.fits", without="Flag")
    (folder / "cut.fits").write_bytes((folder / "o.metafits").read_bytes()[: 2 * fits.BLOCK + 10])
    fits.save_metafits(folder / "dead.fits", np.full((2, 2, 16), [[[0]], [[32]]]))
    fits.save_metafits(folder / "flagged.fits", np.full((2, 2, 16), [[[0]], [[32]]]), flagged=[1])
    fits.save_image(folder / "i.fits", "SIN", 3, 3, 1)
    fits.save_image(folder / "b1950.fits", "SIN", 3, 3, 1, EQUINOX=1950.0)
    fits.save_image(folder / "mhz.fits", "SIN", 3, 3, 1, CRVAL3=160.0)
    fits.save_sky_map(folder / "m.fits", np.ones(48))
    fits.save_sky_map(folder / "ecliptic.fits", np.ones(48), COORDSYS="E")
    fits.save_table(folder / "nan.fits", {"ra_deg": [1.0, 2.0], "dec_deg": [3, np.nan]})
    save_tile_table(folder / "twice.csv", ["Tile11", "Tile12", "Tile12"])


OBSERVED = {"metafits": "o.metafits"}
SOURCE = {"directions": listed([187], [-11])}
IMAGE, MAP = {"directions": {"image": "i.fits"}}, {"directions": {"sky": "m.fits"}}


def usual_job(changes):
    """Returns a job of the fee model with these changes, of which None removes a parameter."""
    job = {"coefficients": "c.h5", "frequencies_hz": HZ, **FEW, **changes}
    return {"beam": {name: value for name, value in job.items() if value is not None}}


@pytest.mark.usefixtures("files")
@pytest.mark.parametrize(
    ("job", "words"),
    [
        ({"frequencies_hz": [HZ, 151.3e6, 155e6]}, ["151.3 MHz is that of 150 MHz", "linear"]),
        ({"frequencies_hz": 180e6, "frequency_interpolation": "linear"}, ["180 MHz is that of 170 MHz", "covers"]),
        ({"delays": [POINTING, 16 * [32]]}, ["tile 1 are all 32"]),
        ({"metafits": "dead.fits"}, ["dead.fits does not flag Tile10"]),
        ({"delays": "twice.csv"}, ["twice.csv names the tile Tile12 more than once"]),
        ({**OBSERVED, "time_s": 3}, ["time_s changes nothing"]),
        ({"gps_time_s": START}, ["gps_time_s changes nothing"]),
        ({**OBSERVED, **SOURCE, "latitude_deg": 52}, ["MWA's site", "latitude_deg"]),
        ({**OBSERVED, **SOURCE, "time_s": 43200}, ["no direction is above the horizon"]),
        ({**OBSERVED, **MAP, "dead_fraction": 1}, ["every tile is dead"]),
        ({"frequencies_hz": HZ + 1.28e6}, []),
        ({"frequencies_hz": 160e6, "frequency_interpolation": "linear"}, []),
        ({"metafits": "flagged.fits", "frequencies_hz": None}, []),
        ({**OBSERVED, **IMAGE, "latitude_deg": -26.7, "time_s": 0}, []),
        ({**OBSERVED, **MAP}, []),
    ],
)
def test_a_doubtful_job_gets_one_warning_and_an_ordinary_job_none(sigsweep, job, words):
    sigsweep.run(usual_job(job))
    warnings = [line for line in sigsweep.done.stderr.splitlines() if "warning" in line]
    assert len(warnings) == bool(words), warnings
    assert [word for word in words if word not in warnings[0]] == []


@pytest.mark.usefixtures("files")
@pytest.mark.parametrize(
    ("job", "words"),
    [
        ({**OBSERVED, "delays": 16 * [0]}, ["delays cannot be set with metafits"]),
        ({**OBSERVED, "amplitudes": 16 * [1]}, ["amplitudes cannot be set with metafits"]),
        ({**OBSERVED, "tiles": 2}, ["tiles cannot be set with metafits"]),
        ({**OBSERVED, "gps_time_s": START}, ["gps_time_s cannot be set with metafits", "time_s counts"]),
        ({**OBSERVED, **SOURCE, "time_s": START}, ["time_s", "gps_time_s takes a GPS time"]),
        ({"delays": "o.metafits"}, ["o.metafits is not a CSV table", "as metafits"]),
        ({"dead_dipoles": False}, ["dead_dipoles", "needs metafits"]),
        ({"frequencies_hz": None}, ["needs frequencies_hz"]),
        ({"metafits": "cut.fits"}, ["cut.fits", "truncated"]),
        ({"metafits": "c.h5"}, ["c.h5", "not a FITS file"]),
        ({"metafits": "i.fits"}, ["i.fits", "not a metafits file"]),
        ({"metafits": "no_flag.fits"}, ["no_flag.fits", "Flag"]),
        ({"metafits": "o.metafits[1]"}, ["o.metafits[1]", "No such file"]),
        (SOURCE, ["metafits or gps_time_s"]),
        ({**IMAGE, "time_s": 3}, ["metafits or gps_time_s"]),
        (MAP, ["metafits or gps_time_s"]),
        ({**OBSERVED, "directions": listed([1], [91])}, ["dec_deg", "91"]),
        ({**OBSERVED, "directions": listed([1, 2], [3])}, ["2 values of ra_deg and 1 of dec_deg"]),
        ({**OBSERVED, "directions": {"ra_deg": 1, "za_deg": 2}}, ["both ra_deg and za_deg"]),
        ({**OBSERVED, "directions": {"image": "i.fits", "healpix": 2}}, ["only one of"]),
        ({**OBSERVED, "directions": {"file": "nan.fits"}}, ["nan.fits", "dec_deg is NaN"]),
        ({**OBSERVED, "directions": {"image": "b1950.fits"}}, ["b1950.fits", "J2000"]),
        ({**OBSERVED, "directions": {"image": "m.fits"}}, ["m.fits", "image"]),
        ({**OBSERVED, "directions": {"image": "mhz.fits"}, "frequencies_hz": None}, ["the frequency of", "mhz.fits"]),
        ({**OBSERVED, "directions": {"sky": "ecliptic.fits"}}, ["ecliptic.fits", "COORDSYS"]),
        ({**OBSERVED, "directions": {"sky": "i.fits"}}, ["i.fits", "HEALPix"]),
        ({"sky_frequency_hz": 408e6}, ["sky_frequency_hz needs a map"]),
        ({"spectral_index": -2}, ["spectral_index needs a map"]),
        ({**OBSERVED, **MAP, "sky_frequency_hz": 408e6}, ["needs spectral_index"]),
        ({**OBSERVED, **MAP, "spectral_index": -2}, ["needs sky_frequency_hz"]),
    ],
)
def test_a_refusal_names_its_cause(sigsweep, job, words):
    sigsweep.refused(usual_job(job), "job.cfg:", *words)
