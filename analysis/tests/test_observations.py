"""Tests of opening, computing and plotting the beams of observations."""

from pathlib import Path

import numpy as np
import pytest
from driver import assert_close
from matplotlib.figure import Figure
from observations import START_GPS_S, observation, save_image, save_metafits, save_sky
from unfinished import undo_units

import sigsweep
from sigsweep import figures, pixels, plot

SOURCES = "name,ra_deg,dec_deg\n_a $\\x$,10,-30\nb,50,-37\n"


def catalogue():
    Path("sources.csv").write_text(SOURCES)
    return {"file": "sources.csv"}


def test_frequencies_and_names_are_coordinates(program):
    raw = program.run({"beam": observation(catalogue()), "sweep": {"time_s": [0, 60]}})
    chosen = sigsweep.open("job.h5").sel(frequency=151.04e6, tile_label="T2", source_label="b")
    assert_close(chosen.jones.values, raw["jones"][:, 2, 1, 1])


def test_files_with_and_without_metafits_are_joined_without_loss(program):
    tiles = [{"frequencies_hz": 1e8}, {"metafits": save_metafits("a")}, {"metafits": save_metafits("b", 5)}]
    for number, each in enumerate(tiles):
        program.run({"beam": {"model": "mwa_pb", "directions": {"sobol": 4}, **each}})
        Path("job.h5").rename(f"{number}.h5")
    for order in (1, -1):
        paths = ["0.h5", "1.h5", "2.h5"][::order]
        results = sigsweep.open_many(paths).isel(point=slice(None, None, order))
        assert results.tile_name.values[:, 3].tolist() == ["", "", "T3"]
        np.testing.assert_array_equal(results.flagged[:, :4], [[np.nan] * 4, [0, 1, 0, np.nan], [0, 1, 0, 0]])
        times = sigsweep.table(paths)["beam_gps_time_s"][::order]
        np.testing.assert_array_equal(times, [np.nan, START_GPS_S + 56, START_GPS_S + 56])


@pytest.mark.parametrize("form", ["arrays", "file", "image", "healpix", "sky"])
def test_the_library_gives_the_bits_of_the_program(command, device, form):
    given = {
        "arrays": {"ra_deg": [10.0, 50.0, 0.0], "dec_deg": [-30.0, -37.0, 5.0]},
        "file": catalogue(),
        "image": {"image": save_image("sky.fits")},
        "healpix": {"healpix": 2},
        "sky": {"sky": save_sky("map.fits")},
    }[form]
    job = observation(given, average_tiles=True, batch=2 if form == "arrays" else 20)
    command.run({"beam": job})
    wanted = sigsweep.open("job.h5")
    kinds = {list: np.array, str: Path, int: int}
    job |= {"metafits": Path(job["metafits"]), "directions": {k: kinds[type(v)](v) for k, v in given.items()}}
    assert sigsweep.compute({"beam": job}, device=device).equals(wanted)
    simulator = sigsweep.Simulator("beam", device=device, **job)
    for name, array in simulator().items():
        np.testing.assert_array_equal(array, wanted[name].values, name)
    joined = np.concatenate([batch["mean_power"] for batch in simulator.batches()], axis=1)
    np.testing.assert_array_equal(joined, wanted.mean_power.values)


def test_more_sources_than_a_job_can_list_go_to_the_library_as_arrays(device):
    simulator = sigsweep.Simulator("beam", device=device, model="mwa_pb", frequencies_hz=1e8, store=False)
    south_pole = {"ra_deg": np.zeros(1_300_000), "dec_deg": np.full(1_300_000, -90)}
    assert_close(simulator(gps_time_s=START_GPS_S, directions=south_pole)["top_za_deg"], 63.3, absolute=0.2)


@pytest.mark.parametrize("directions", [{"healpix": 1}, {"healpix": 5}, {"grid_step_deg": 25}], ids=str)
def test_the_angles_of_generated_directions_are_those_of_the_program(device, directions):
    raw = sigsweep.compute(
        {"beam": {"model": "mwa_pb", "frequencies_hz": 1e8, "directions": directions}}, device=device
    )
    az, za = pixels.generated_angles(raw, np.arange(len(raw["az_rad"])))
    assert_close(za * np.exp(1j * az), raw["za_rad"] * np.exp(1j * raw["az_rad"]), absolute=1e-12)


def test_sources_are_followed_in_order_of_time_and_keep_their_names(program, ax):
    job = {"beam": observation(catalogue(), store_power=True), "sweep": {"time_s": [7200, 0, 14400, 9000]}}
    raw = program.run(job)
    undo_units("job.h5", [len(raw["progress/checksum"]) - 1])
    results, order, sky = sigsweep.open("job.h5"), [1, 0, 2], Figure().subplots()
    line = plot.source_power(results, ax=ax).lines[1]
    assert_close(line.get_xydata().T, [[0, 2, 4], raw["power"][order, ::2, 0, 1].mean(axis=(1, 2))], absolute=1e-6)
    east, north = plot.source_tracks(results, ax=sky).lines[1].get_xydata().T
    wanted = np.degrees(raw["za_rad"]) * np.exp(1j * raw["az_rad"])
    assert_close(north + 1j * east, wanted[order, 1], absolute=1e-9)
    ax.figure.draw_without_rendering()
    assert [text.get_text().strip() for text in ax.get_legend().texts] == ["_a \\$\\x\\$", "b"]


def test_the_image_map_shows_the_mean_power_on_sky_axes(program):
    raw = program.beam(**observation({"image": save_image("sky.fits")}, store=False, average_tiles=True))
    drawing = figures.drawing(sigsweep.open("job.h5"), None)
    drawing.figure.draw_without_rendering()
    ax = drawing.figure.axes[0]
    assert ax.coords[0].get_axislabel() == "Right ascension (J2000)"
    np.testing.assert_array_equal(ax.images[0].get_array().filled(np.nan).ravel(), raw["mean_power"][0].mean(axis=1))


@pytest.mark.parametrize(("sweep", "x"), [({}, [149.76, 151.04]), ({"sweep": {"time_s": [0, 60, 240]}}, [0, 1, 4])])
def test_a_uniform_sky_has_its_temperature_at_every_time_and_frequency(device, ax, sweep, x):
    job = {"beam": observation({"sky": save_sky("map.fits")}, store=False), **sweep}
    line = plot.antenna_temperature(sigsweep.compute(job, device=device), ax=ax).lines[0]
    assert_close(line.get_xydata().T, [x, [100] * len(x)], absolute=1e-3)


def test_a_mean_beam_on_healpix_gets_sky_maps_and_named_tiles(program):
    program.run({"beam": observation({"healpix": 8}, store=False, average_tiles=True)})
    drawn = {drawing.name: drawing.figure.axes[0] for drawing in figures.drawings(sigsweep.open("job.h5"))}
    assert drawn["power_map"].get_title() == "mean of 2 unflagged tiles, 149.76 MHz"
    assert [label.get_text() for label in drawn["tile_peaks"].get_xticklabels()] == ["T0", "T1", "T2"]
