"""Tests of the data that the plots show. The expected values are read from the file with h5py."""

import numpy as np
import pytest
from driver import assert_close, load
from matplotlib import pyplot
from matplotlib.figure import Figure
from radio import awgn_ber, faded_ber
from scipy import stats
from unfinished import undo_units

import sigsweep
from sigsweep import figures, plot, theory
from sigsweep.points import select


@pytest.fixture
def shown(examples):
    """A function that returns an example's raw arrays, and the first Axes of each figure in its report, by name."""

    def show(name):
        path = examples / f"{name}.h5"
        return load(path), {each.name: each.figure.axes[0] for each in figures.drawings(sigsweep.open(path))}

    return show


def db(power):
    with np.errstate(divide="ignore"):
        return 10 * np.log10(power.astype(float))


def assert_line(line, x, y):
    assert_close(line.get_xydata().T, [x, y], relative=1e-5, absolute=1e-5)


def test_satellites_and_doppler_cut_show_the_acquired_peaks(shown):
    raw, axes = shown("sky")
    detected, others = axes["satellites"].containers
    assert [raw["prn"][round(bar.get_center()[0])] for bar in detected] == [3, 8, 14, 22, 31]
    assert_close(detected.datavalues, raw["cn0_dbhz"][raw["detected"] == 1])
    assert_close(others.datavalues, raw["cn0_dbhz"][raw["detected"] == 0])
    best = raw["snr"][0].argmax()
    assert_line(
        axes["doppler_cut"].lines[0],
        raw["caf_doppler_hz"][0],
        db(raw["peak_by_doppler"][0, best] / raw["caf_mean"][0, best]),
    )


def test_the_cuts_and_the_image_show_the_stored_caf(shown):
    raw, axes = shown("caf")
    caf = db(raw["caf"][0, 0] / raw["caf_mean"])
    doppler_bin, delay_bin = np.unravel_index(caf.argmax(), caf.shape)
    assert_line(axes["doppler_cut"].lines[1], raw["caf_doppler_hz"][0], caf[:, delay_bin])
    assert_line(axes["delay_cut"].lines[0], (np.arange(80) - delay_bin) / 4, caf[doppler_bin])
    assert_close(axes["caf"].collections[0].get_array(), caf, absolute=1e-5)


def test_doppler_track_follows_a_satellite_through_a_recording(shown):
    raw, axes = shown("scan")
    (line,) = axes["doppler_track"].lines
    assert line.get_label() == "PRN 12"
    assert_line(line, [0, 1, 2], raw["doppler_hz"][:, 11])


def test_a_summary_is_averaged_over_seeds(shown):
    raw, axes = shown("sensitivity")
    assert_line(axes["summary"].lines[0], raw["simulate.cn0_dbhz"][::10], raw["satellites"].reshape(6, 10).mean(axis=1))
    assert axes["summary"].get_xlabel() == "simulate.cn0_dbhz (dB-Hz)"


def test_a_sky_map_of_a_grid_has_east_to_the_right(examples, shown, ax):
    raw, _ = shown("pointing")
    east = sigsweep.open(examples / "pointing.h5").isel(delays=2)
    mesh, power = plot.power_map(east, ax=ax).collections[0], db(raw["power"][2, 0, 0].reshape(181, 720, 2))
    mean = db(np.mean(10 ** (power / 10), axis=-1))
    assert_close(mesh.get_array(), np.maximum(mean, mean.max() - 50), absolute=1e-4)
    assert_close(
        mesh.get_coordinates()[np.unravel_index(mean.argmax(), mean.shape)], [raw["top_za_deg"][2], 0], absolute=0.5
    )
    x, y = plot.beam_cut(east, ax=Figure().subplots()).lines[1].get_data()
    assert_close([x[182:], y[182:]], [np.arange(1, 181) / 2, power[1:, 180, 1]], absolute=1e-4)
    assert_close(y[:180], power[:0:-1, 540, 1], absolute=1e-4)


def test_beam_plots_show_scattered_directions_and_tile_peaks(shown):
    raw, axes = shown("fee")
    dots, count = axes["jones_map"].collections[0], 2**15
    az, za = raw["az_rad"][0, :count], np.degrees(raw["za_rad"][0, :count])
    assert_close(dots.get_offsets().T, [za * np.sin(az), za * np.cos(az)])
    assert_close(dots.get_array(), abs(raw["jones"][0, 0, 0, :count, 0, 0]))
    assert axes["jones_map"].get_title() == "Feed Y, along north"
    raw, axes = shown("array")
    assert_line(axes["tile_peaks"].lines[2], np.arange(128), db(raw["peak_power"][0, :, 2]))


def test_error_rates_shows_the_ber_with_intervals_and_theory(shown):
    raw, axes = shown("ber")
    ber, margin = raw["ber"].reshape(3, 5), 1.96 * raw["ber_stderr"].reshape(3, 5)
    lines = [line for line in axes["error_rates"].lines if line.get_gid() == "theory"]
    for i, (bars, line, antennas) in enumerate(zip(axes["error_rates"].containers, lines, (1, 2, 4), strict=True)):
        assert bars.get_label() == f"rx_antennas = {antennas}"
        assert_close(bars.lines[0].get_xydata().T.astype(float), [raw["snr_db"][:5], ber[i]])
        assert_close(
            np.array(bars.lines[2][0].get_segments())[..., 1].T,
            [ber[i] - margin[i], ber[i] + margin[i]],
            relative=1e-12,
        )
        x, y = line.get_xydata()[70]
        assert_close(y, faded_ber("16qam", x, stats.gamma(antennas)), relative=1e-4)


def test_zero_ber_is_a_triangle_and_an_impaired_link_has_no_theory_curve(program, ax):
    job = {"measure_ber": True, "length": 500, "phase_noise": "white"}
    program.run({"channel": job, "sweep": {"snr_db": [30, 0]}})
    plot.error_rates(sigsweep.open("job.h5"), ax=ax)
    assert ax.containers[0].lines[0].get_xdata().tolist() == [0]
    assert [line.get_xydata().tolist() for line in ax.lines if line.get_marker() == "v"] == [[[30, 1e-3]], []]
    assert "theory" not in [line.get_gid() for line in ax.lines]


@pytest.mark.parametrize("waveform", theory.QAM_LEVELS)
def test_the_theoretical_ber_matches_the_reference_formula(waveform):
    assert_close(
        theory.ber(waveform, [-3, 14]), [awgn_ber(waveform, 10**-0.3), awgn_ber(waveform, 10**1.4)], relative=1e-6
    )
    assert_close(theory.ber(waveform, 9, 2, 4), faded_ber(waveform, 9, stats.ncx2(4, 16, scale=0.1)), relative=1e-4)


def test_spectrum_delay_profile_and_constellation_match_the_stored_arrays(shown):
    raw, axes = shown("mimo")
    hz, density = axes["spectrum"].lines[1].get_data()
    assert (hz[0], hz[256]) == (-15.36e6, 0)
    assert_close(np.mean(10 ** (density / 10)) * 30.72e6, 2 * np.mean(raw["samples"][0, :, 1] ** 2.0), relative=0.02)
    power = np.mean(abs(raw["gains"][0, ..., 0]) ** 2, axis=(0, 1, 2))
    assert_line(axes["delay_profile"].containers[0].markerline, 1e9 * raw["path_delay_s"][0], db(power))
    raw, axes = shown("replay")
    assert_close(axes["constellation"].collections[0].get_offsets(), raw["samples"][0, 0, 0, :4000])


@pytest.mark.parametrize("job", [{"profile": "rayleigh"}, {"profile": "EVA", "subcarriers": 256, "cyclic_prefix": 99}])
def test_an_equalised_constellation_matches_the_transmitted_one(program, ax, job):
    program.run({"channel": {**job, "tx_antennas": 2, "rx_antennas": 3, "snr_db": 70, "store_gains": True}})
    dots = plot.constellation(sigsweep.open("job.h5"), ax=ax).collections[0].get_offsets()
    assert len(dots) > 2000
    assert_close(abs(dots), 500, absolute=15)


def test_a_constellation_starts_after_the_delay_and_leaves_out_the_guard_bands(program, ax):
    job = {"subcarriers": 64, "used_subcarriers": 16, "cyclic_prefix": 8, "delay_samples": 31, "length": 31 + 720}
    for profile in ("none", "custom"):
        paths = {"profile": profile, "path_delays_s": [1e-7], "path_powers_db": [0], "sample_rate": 2e7}
        program.run({"channel": {**job, **paths, "snr_db": 70, "store_gains": profile == "custom"}})
        dots = plot.constellation(sigsweep.open("job.h5"), ax=ax).collections[-1].get_offsets()
        assert len(dots) == 160
        assert_close(abs(dots), 1000 * np.sqrt(64 / 16 / 2), absolute=15)


def test_the_fgn_plots_show_the_stored_paths_and_autocovariance(shown):
    raw, axes = shown("brownian")
    assert_line(axes["paths"].lines[3], np.arange(1, 253) / 252, raw["samples"][0, 3])
    measured, expected = axes["autocovariance"].lines[:2]
    assert_line(measured, np.arange(8), raw["autocovariance"][0])
    assert_close(expected.get_ydata(), raw["autocovariance"][0], absolute=0.002)
    raw, axes = shown("rough")
    assert_close([line.get_ydata() for line in axes["autocovariance"].lines[:10:2]], raw["autocovariance"])
    assert_line(axes["summary"].lines[0], raw["hurst"], raw["hurst_estimate"])


def test_the_sobol_plots_show_the_stored_points_and_the_spread_of_their_mean(program, shown, ax):
    raw, axes = shown("points")
    assert_close(axes["projection"].collections[0].get_offsets().T, raw["samples"][0, 0, :2, :1024])
    raw, axes = shown("convergence")
    assert_close(
        axes["convergence"].lines[0].get_data(),
        [raw["count"], raw["sample_mean"][..., 0].std(axis=1, ddof=1)],
        relative=1e-9,
    )
    raw = program.run({"sobol": {"count": 300, "replicates": 5, "scramble": "owen", "precision": "double"}})
    last = plot.convergence(sigsweep.open("job.h5"), ax=ax).lines[0].get_xydata()[-1]
    assert_close(last, [256, raw["samples"][0, :, 0, :256].mean(axis=1).std(ddof=1)], relative=1e-6)


def test_a_mean_leaves_out_unfinished_seeds_but_no_other_value(program, ax):
    sweep = {"hurst": [0.3, 0.5, 0.7], "length": [5, 9], "seed": [1, 2]}
    variance = program.run({"fgn": {}, "sweep": sweep})["variance"]
    undo_units("job.h5", [7, 10, 11])
    (line,) = plot.summary(sigsweep.open("job.h5"), "variance", "hurst", ax=ax).lines
    wanted = [variance[:4].mean(), (variance[4:6].mean() + variance[6]) / 2, np.nan]
    np.testing.assert_allclose(line.get_ydata(), wanted)


@pytest.mark.parametrize(
    ("sweep", "scale", "ticks"),
    [
        ({"length": [1, 2, 8]}, "linear", ["1", "2", "8"]),
        ({"length": [100, 2, 10]}, "log", ["2", "10", "100"]),
        ({"offset": [0, 10, 1000]}, "symlog", ["0", "10", "1000"]),
        ({"seed": [10**9, 2, 3]}, "linear", ["1000000000", "2", "3"]),
        ({"process": ["fgn", "fbm"]}, "linear", ["fgn", "fbm"]),
    ],
)
def test_a_parameter_with_few_values_has_a_tick_at_each(program, ax, sweep, scale, ticks):
    raw = program.run({"fgn": {}, "sweep": sweep})
    (line,) = plot.summary(sigsweep.open("job.h5"), "variance", ax=ax).lines
    labels = {tick.get_position()[0]: tick.get_text() for tick in ax.get_xticklabels()}
    assert (ax.get_xscale(), list(labels.values())) == (scale, ticks)
    wanted = dict(zip(map(str, *sweep.values()), raw["variance"], strict=True))
    assert {labels[x]: y for x, y in line.get_xydata()} == wanted


def test_a_zip_sweep_is_drawn_against_its_first_parameter(program, ax):
    raw = program.run({"fgn": {}, "sweep": {"hurst": [0.3, 0.6], "length": [5, 9]}, "sweep_mode": "zip"})
    (dots,) = plot.summary(sigsweep.open("job.h5"), "variance", ax=ax).collections
    assert_close(dots.get_offsets().T, [raw["hurst"], raw["variance"]])


def test_a_summary_against_two_parameters_is_drawn_as_colours_or_lines(program, ax):
    raw = program.run(
        {
            "fgn": {"store": False},
            "sweep": {"length": list(range(10, 22)), "hurst": {"from": 0.1, "to": 0.9, "count": 11}},
        }
    )
    results, variance = sigsweep.open("job.h5"), raw["variance"].reshape(12, 11)
    assert_close(plot.summary(results, "variance", ax=ax).collections[0].get_array(), variance.T)
    lines = plot.summary(results.isel(length=[0, 5]), "variance", "hurst", "length").lines
    assert (lines[1].axes, lines[1].get_label()) == (pyplot.gca(), "length = 15")
    assert_line(lines[1], raw["hurst"][:11], variance[5])
    pyplot.close()
    sweep = {"hurst": {"from": 0.1, "to": 0.9}, "horizon": {"from": 1, "to": 2}}
    raw = program.run({"fgn": {"store": False}, "sweep": sweep, "sweep_mode": "sobol", "sweep_points": 8})
    dots = plot.summary(sigsweep.open("job.h5"), "variance", ax=Figure().subplots()).collections[0]
    assert_close([*dots.get_offsets().T, dots.get_array()], [raw["hurst"], raw["horizon"], raw["variance"]])


def test_a_plot_that_cannot_be_drawn_says_what_it_needs(examples):
    with pytest.raises(sigsweep.ResultError, match=r"one point.*delays"):
        plot.power_map(sigsweep.open(examples / "pointing.h5"))
    with pytest.raises(plot.NothingToPlotError, match="store_caf"):
        plot.caf(sigsweep.open(examples / "sky.h5"))


def test_autocovariances_of_different_scales_are_normalised(program, ax):
    raw = program.run({"fgn": {"length": 1000, "horizon": 1}, "sweep": {"hurst": [0.1, 0.8]}})
    _, _, measured, expected, _ = plot.autocovariance(sigsweep.open("job.h5").isel(lag=[0, 1, 5]), ax=ax).lines
    assert_line(measured, [0, 1, 5], raw["autocovariance"][1, [0, 1, 5]] * 1000**1.6)
    assert_close(expected.get_ydata()[:2], [1, 2**0.6 - 1], relative=1e-12)


@pytest.mark.parametrize("job", [{"process": "fbm"}, {"process": "fgn"}, {"store": False}])
def test_the_mean_square_displacement_follows_the_theory(program, ax, job):
    program.run({"fgn": {**job, "length": 16, "horizon": 4, "paths": 20_000}, "sweep": {"hurst": [0.2, 0.8]}})
    lines = plot.mean_square_displacement(sigsweep.open("job.h5"), ax=ax).lines
    for hurst, measured, expected in zip((0.2, 0.8), lines[0:4:2], lines[1:4:2], strict=True):
        time, msd = measured.get_data()
        assert (time[0], time[-1]) == (0.25, 2 if "store" in job else 4)
        assert_close(msd, time ** (2 * hurst), relative=0.04)
        assert_line(expected, time, time ** (2 * hurst))


@pytest.mark.parametrize(
    ("example", "draw", "cause"),
    [
        ("points", lambda results: plot.projection(results, 0, 999), "y = 999"),
        ("points", lambda results: plot.projection(results, -999), "x = -999"),
        ("points", lambda results: plot.projection(results.isel(dimension=1), 2), "only dimension 1"),
        ("convergence", lambda results: plot.convergence(results, 99), "dimension = 99"),
        ("convergence", lambda results: plot.estimate(results, 99), "dimension = 99"),
        ("convergence", lambda results: plot.summary(results, "mean"), "overall_mean"),
        ("convergence", lambda results: plot.summary(results, "overall_mean", "count", "count"), "both"),
        ("sky", lambda results: plot.doppler_cut(results, 99), "no PRN 99"),
        ("sky", lambda results: plot.doppler_cut(results.sel(prn=3), 8), "no PRN 8"),
        ("caf", lambda results: plot.caf(results, span_s=-1), "span_s = -1"),
        ("array", lambda results: plot.jones_map(results, 2), "feed = 2"),
        ("array", lambda results: plot.jones_map(results, 0, 2), "basis = 2"),
        ("array", lambda results: plot.power_map(results.isel(tile=slice(500, None))), "empty along tile"),
        ("array", lambda results: plot.beam_cut(results.isel(feed=[1])), "whole axis feed"),
        ("mimo", lambda results: plot.spectrum(results, size=0), "size = 0"),
        ("mimo", lambda results: plot.constellation(results.isel(iq=[0])), "whole axis iq"),
        ("mimo", plot.paths, "a result of fgn"),
        ("mimo", lambda _: theory.ber("8psk", 0), "16qam"),
    ],
)
def test_an_index_or_a_name_out_of_range_is_named(examples, example, draw, cause):
    with pytest.raises(sigsweep.ResultError, match=cause):
        draw(sigsweep.open(examples / f"{example}.h5"))


def test_labels_give_the_numbers_of_the_selected_antennas_tiles_and_dimensions(program, examples, ax):
    program.run({"channel": {"length": 64, "rx_antennas": 6}})
    ax.plot([0], [0])
    plot.spectrum(sigsweep.open("job.h5").isel(rx=[2, 5]), ax=ax)
    assert [line.get_label() for line in ax.lines[1:]] == ["antenna 2", "antenna 5"]
    beams, points = sigsweep.open(examples / "array.h5"), sigsweep.open(examples / "points.h5")
    assert plot.power_map(beams.isel(tile=[7, 9]), ax=Figure().subplots()).get_title().startswith("tile 7,")
    assert plot.projection(points.isel(dimension=[1, 0]), ax=Figure().subplots()).get_xlabel() == "Dimension 1"


def test_swept_values_that_look_alike_get_different_labels(program, ax):
    names = ["a/x/rec.bin", "b/x/rec.bin", "c/rec.bin", "other.bin"]
    for name in names:
        (program.folder / name).parent.mkdir(parents=True, exist_ok=True)
        np.ones(9, "<c8").tofile(name)
    job = {"datatype": "cf32_le"}
    program.run({"channel": job, "sweep": {"input": names, "sample_rate": [100_000_001, 100_000_002]}})
    results = sigsweep.open("job.h5")
    plot.summary(results, "output_power", "input", "sample_rate", ax=ax)
    assert [tick.get_text() for tick in ax.get_xticklabels()] == names
    assert [line.get_label() for line in ax.lines] == ["sample_rate = 100000001.0", "sample_rate = 100000002.0"]
    assert "input = b/x/rec.bin," in figures.drawing(select(results, ["input=b/x/rec.bin"]), "spectrum").caption
