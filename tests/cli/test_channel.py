"""Checks each stage of the channel against theory or its direct formula."""

import re

import numpy as np
import pytest
from driver import assert_close
from gps import save_sigmf
from radio import LEVELS, complex_samples, through_gains
from scipy import special, stats

NOISELESS = {"noise_power": 0, "store_transmitted": True, "store_gains": True}
GAINS = {"store": False, "store_gains": True, "length": 1}


def custom(delays_s, powers_db):
    return {"profile": "custom", "path_delays_s": list(delays_s), "path_powers_db": list(powers_db)}


@pytest.mark.parametrize("waveform", LEVELS)
def test_symbols_are_uniform_independent_and_share_the_amplitude(sigsweep, waveform):
    x = sigsweep.channel(waveform=waveform, amplitude=700, tx_antennas=3, realizations=2, length=20_011, **NOISELESS)
    x, levels = x["transmitted"].reshape(6, -1), LEVELS[waveform]
    grid = x / 700 * np.sqrt(3 * 2 * (levels**2 - 1) / 3)
    assert_close(grid, np.round(grid), absolute=1e-5)
    points, counts = np.unique(np.round(grid), return_counts=True)
    assert np.unique(points.real).tolist() == list(range(1 - levels, levels, 2))
    assert len(points) == levels**2
    assert stats.chisquare(counts).pvalue > 1e-3
    for lag in (0, 1, 8, 128):
        assert_close(x @ np.roll(x, lag, 1).conj().T / 20_011 / (700**2 / 3), np.eye(6) * (lag == 0), absolute=0.025)


@pytest.mark.parametrize(("size", "prefix"), [(64, 16), (75, 0), (13, 13), (1, 1), (512, 512), (2048, 144), (8192, 0)])
def test_ofdm_carries_the_same_symbols_after_a_cyclic_prefix(sigsweep, size, prefix):
    job = {"waveform": "16qam", "tx_antennas": 3, "realizations": 2, **NOISELESS}
    symbols = sigsweep.channel(**job, length=8 * size)["transmitted"].reshape(2, 3, 8, size)
    ofdm_symbols = np.fft.ifft(symbols, norm="ortho")[..., np.arange(-prefix, size)].reshape(2, 3, -1)
    x = sigsweep.channel(**job, subcarriers=size, cyclic_prefix=prefix, length=ofdm_symbols.shape[-1] - 1)[
        "transmitted"
    ]
    assert_close(x, ofdm_symbols[..., :-1], absolute=2e-3)


@pytest.mark.parametrize(
    ("profile", "rate_hz", "spread_s", "rms_s", "paths"),
    [
        *((f"TDL-{name}", 1e6, 3e-7, 3e-7, paths) for name, paths in zip("ABCE", (23, 23, 24, 14), strict=True)),
        ("TDL-D", 1e6, 1e-6, 0.9937e-6, 13),
        ("TDLA30", 1e6, 1e-6, 30e-9, 12),
        ("TDLB100", 1e6, 1e-6, 100.37e-9, 12),
        ("TDLC300", 1e6, 1e-6, 300.29e-9, 12),
        ("EPA", 1e8, 1e-6, 43.13e-9, 7),
        ("EVA", 1e8, 1e-6, 356.65e-9, 9),
        ("ETU", 1e8, 1e-6, 990.94e-9, 9),
    ],
)
def test_profiles_have_unit_power_and_their_delay_spread(sigsweep, profile, rate_hz, spread_s, rms_s, paths):
    job = {"profile": profile.lower(), "sample_rate": rate_hz, "delay_spread_s": spread_s}
    out = sigsweep.channel(**job, **GAINS, realizations=20_000)
    power = np.mean(abs(out["gains"][:, 0, 0, :, 0]) ** 2, axis=0)
    assert len(power) == paths
    assert_close(power.sum(), 1, absolute=0.015)
    assert_close(np.sqrt(np.cov(out["path_delay_s"], aweights=power, ddof=0)), rms_s, relative=0.015)
    assert out["filter_delay"] == (0 if rate_hz == 1e8 else 7)


@pytest.mark.parametrize(
    ("job", "k_db"),
    [
        ({"profile": "rayleigh"}, -np.inf),
        ({"profile": "rayleigh", "doppler_hz": 1e5, "sinusoids": 3}, -np.inf),
        ({"profile": "rice", "rice_k_db": 4, "doppler_hz": 1e5, "rx_correlation": 0.7}, 4),
        ({"profile": "TDL-D"}, 13.3),
        ({"profile": "TDL-E"}, 22),
    ],
)
def test_the_first_path_is_rayleigh_or_rice(sigsweep, job, k_db):
    h = sigsweep.channel(**job, **{**GAINS, "length": 2000}, realizations=8000, rx_antennas=2)["gains"][:, 1, 0, 0, -1]
    k = 10 ** (k_db / 10)
    assert stats.kstest(abs(h) ** 2 / np.mean(abs(h) ** 2) * 2 * (k + 1), stats.ncx2(2, 2 * k).cdf).pvalue > 1e-3
    assert stats.kstest(np.angle(h), stats.uniform(-np.pi, 2 * np.pi).cdf).pvalue > 1e-3


def test_custom_paths_are_independent_and_keep_their_order_and_relative_powers(sigsweep):
    delays_s, powers_db = np.random.default_rng(0).uniform([0, -130], [2e-6, -100], (256, 2)).T
    out = sigsweep.channel(**custom(delays_s, powers_db), **GAINS, realizations=3000)
    powers = 10 ** (powers_db / 10)
    h = out["gains"][:, 0, 0, :, 0] / np.sqrt(powers / powers.sum())
    assert (out["path_delay_s"] == delays_s).all()
    assert_close(h.T @ h.conj() / len(h), np.eye(256), absolute=0.08)
    assert_close(np.mean(abs(h) ** 4), 2, relative=0.02)


def test_a_custom_profile_can_repeat_a_standard_one_and_can_be_swept(sigsweep):
    job = {"length": 500, "doppler_hz": 70, "realizations": 3}
    delays_s = [delay * 1e-9 for delay in (0, 30, 70, 90, 110, 190, 410)]
    sweep = {"path_delays_s": [[0.0], delays_s], "path_powers_db": [[5.0], [0, -1, -2, -3, -8, -17.2, -20.8]]}
    out = sigsweep.run({"channel": {**job, "profile": "custom"}, "sweep": sweep, "sweep_mode": "zip"})
    for samples, profile in zip(out["samples"], ("rayleigh", "EPA"), strict=True):
        assert (samples == sigsweep.channel(**job, profile=profile)["samples"]).all()


def test_gains_follow_jakes_and_the_specular_ray_has_its_doppler_shift(sigsweep):
    job = {**GAINS, "sample_rate": 1e6, "doppler_hz": 100, "length": 60_001, "gain_step": 1000, "realizations": 4000}
    h = sigsweep.channel(**job, profile="rice", rice_k_db=-3)["gains"][:, 0, 0, 0]
    angle, k = 2 * np.pi * 0.1 * np.arange(61), 10**-0.3
    wanted = (special.j0(angle) + k * np.exp(1j * angle * np.sqrt(0.5))) / (1 + k)
    assert_close(np.mean(h * h[:, :1].conj(), axis=0), wanted, absolute=0.05)


@pytest.mark.parametrize(("tx", "rx", "alpha", "beta"), [(3, 5, 0.3, 0.9), (2, 1, 1, 0.5), (1, 64, 0, 0.9)])
def test_antennas_have_the_kronecker_correlation(sigsweep, tx, rx, alpha, beta):
    def side(value, count):
        return value ** (np.subtract.outer(*2 * [np.linspace(0, 1, count)]) ** 2)

    job = {"tx_antennas": tx, "rx_antennas": rx, "tx_correlation": alpha, "rx_correlation": beta}
    h = sigsweep.channel(**job, **GAINS, profile="rayleigh", realizations=20_000)["gains"].reshape(20_000, -1)
    assert_close(h.T @ h.conj() / 20_000, np.kron(side(beta, rx), side(alpha, tx)), absolute=0.025)


@pytest.mark.parametrize(
    "job",
    [
        {"tx_antennas": 3, "rx_antennas": 5, "length": 1237, "profile": "TDL-A"},
        {"tx_antennas": 64, "rx_antennas": 64, "length": 67, "profile": "rice", "rice_k_db": 0, "realizations": 1},
        {"tx_antennas": 2, "length": 3, "profile": "EPA", "sample_rate": 1e8},
        {"length": 5001, "profile": "TDL-C", "delay_spread_s": 15e-6, "filter_taps": 32},
        {"rx_antennas": 3, "length": 515, "profile": "TDL-B", "delay_spread_s": 0},
        {"tx_antennas": 2, "rx_antennas": 3, "length": 4099, "profile": "TDL-D", "doppler_hz": 300, "gain_step": 1},
        {"tx_antennas": 2, "length": 1001, "profile": "EVA", "doppler_hz": 6e4, "gain_step": 1, "subcarriers": 150},
        {"rx_antennas": 2, "length": 1001, "profile": "ETU", "doppler_hz": 2e6, "gain_step": 1},
        {"rx_antennas": 2, "length": 333, "profile": "rayleigh", "doppler_hz": 15.36e6, "gain_step": 1},
        {"length": 301, **custom([3.3e-7], [-90])},
        {"length": 301, "sample_rate": 1e6, **custom([7e-6], [0])},
        {"tx_antennas": 2, "length": 301, **custom([9e-7, 1e-7, 9e-7], [0, -3, 2])},
        {"length": 301, "doppler_hz": 900, "gain_step": 1, **custom(np.linspace(3e-6, 0, 256), np.zeros(256))},
        {"length": 9001, "profile": "rayleigh", "doppler_hz": 0.3, "gain_step": 1},
    ],
    ids=lambda job: "-".join(map(str, job.values())),
)
def test_samples_are_the_waveform_through_the_stored_gains(sigsweep, job):
    job = {"amplitude": 4000, "realizations": 2, "gain_step": 10**6, "allow_short_prefix": True, **job}
    out = sigsweep.channel(**job, **NOISELESS)
    wanted = through_gains(out, job.get("filter_taps", 16))
    assert abs(wanted).max() > 500
    assert_close(complex_samples(out), wanted, absolute=0.8 + 3e-4 * 4000 * ("doppler_hz" in job))


def test_awgn_is_gaussian_white_and_of_the_power_asked_for(sigsweep):
    out = sigsweep.channel(amplitude=0, noise_power=2e6, length=200_003, rx_antennas=3, realizations=3)
    z = complex_samples(out).reshape(9, -1) / np.sqrt(2e6)
    for lag in (0, 1, 2, 4):
        assert_close(z @ np.roll(z, lag, 1).conj().T / 200_003, np.eye(9) * (lag == 0), absolute=0.009)
    edges = np.r_[-np.inf, np.arange(-4000.5, 4001, 127), np.inf]
    counts, _ = np.histogram(out["samples"], edges)
    assert stats.chisquare(counts, np.diff(stats.norm.cdf(edges / 1000)) * counts.sum()).pvalue > 1e-3
    assert_close(out["output_power"], np.mean(abs(complex_samples(out)) ** 2), relative=1e-12)


def test_the_tails_of_the_noise_clip_as_often_as_a_gaussians(sigsweep):
    job = {"amplitude": 0, "length": 10**6, "realizations": 100, "store": False}
    count = sigsweep.channel(**job, noise_power=2 * (32768 / 4.6) ** 2)["clipped"] * 2e8
    assert_close(count, 4e8 * stats.norm.sf(4.6), absolute=4 * np.sqrt(4e8 * stats.norm.sf(4.6)))


def test_white_phase_noise_rotates_each_sample_by_its_own_angle(sigsweep):
    job = {"waveform": "constant", "amplitude": 3e4, "noise_power": 0, "length": 100_001, "rx_antennas": 3}
    y = complex_samples(sigsweep.channel(**job, phase_noise="white", phase_std_rad=0.5))[0]
    assert_close(abs(y), 3e4, absolute=0.75)
    assert stats.kstest(np.angle(y).ravel() / 0.5, "norm").pvalue > 1e-3
    for lag in (0, 1, 2):
        assert_close(np.angle(y) @ np.roll(np.angle(y), lag, 1).T / 25_000, np.eye(3) * (lag == 0), absolute=0.016)
    y = complex_samples(sigsweep.channel(**job, phase_noise="white", sample_rate=100))
    assert_close(np.angle(y).std(), np.sqrt(1e-5 * 2 * np.pi * 300 / 100), relative=0.01)


def test_wiener_phase_has_independent_increments_at_every_scale(sigsweep):
    job = {"waveform": "constant", "amplitude": 3e4, "noise_power": 0, "sample_rate": 1e6, "length": 2**11 + 1}
    y = complex_samples(sigsweep.channel(**job, phase_noise="wiener", linewidth_hz=1000, realizations=1500))[:, 0]
    phase = np.unwrap(np.angle(y)) / np.sqrt(2 * np.pi * 1e-3)
    assert_close(phase[:, 0], 0, absolute=1e-3)
    assert_close(np.diff(phase).var(axis=0), 1, absolute=0.18)
    for lag in (100, 256, 1024, 2048):
        increments = np.diff(phase[:, ::lag]) / np.sqrt(lag)
        assert_close(increments.T @ increments / 1500, np.eye(increments.shape[1]), absolute=0.13)


def test_the_cfo_keeps_its_phase_and_comes_before_the_awgn(sigsweep):
    job = {"waveform": "constant", "length": 2_000_003, "sample_rate": 3e6, "noise_power": 100, "amplitude": 3e4}
    noise = complex_samples(sigsweep.channel(**job)) - 3e4
    y = complex_samples(sigsweep.channel(**job, frequency_offset_hz=-1_234_567.8))
    assert_close(y - noise, [[3e4 * np.exp(-2j * np.pi * 1_234_567.8 / 3e6 * np.arange(2_000_003))]], absolute=1.5)


@pytest.mark.parametrize(("rounding", "whole"), [("nearest", np.rint), ("truncate", np.trunc)])
def test_int16_rounds_and_saturates(sigsweep, rounding, whole):
    edges = [0.5, 1.5, 2.5, 0.999, 32766.5, 32767.4, 32767.5, 32768, 32768.5, 32768.6, 32769, 1e5, 3e9, 1e12]
    x = np.array(edges, "f4") * (1 - 1j)
    out = sigsweep.channel(input=save_sigmf(sigsweep.folder, x), noise_power=0, rounding=rounding)
    wanted = whole(np.stack([x.real, x.imag], -1))
    assert out["samples"][0, 0].tolist() == np.clip(wanted, -32768, 32767).tolist()
    assert out["clipped"] == np.mean((wanted > 32767) | (wanted < -32768))


def test_a_recording_is_sent_unscaled_and_sets_the_rate_and_the_noise(sigsweep):
    parts = np.random.default_rng(1).integers(-900, 900, (70_001, 3, 2)).astype("<i2")
    name = save_sigmf(sigsweep.folder, parts.tobytes(), "ci16_le", 7.68e6, num_channels=3)
    job = {"input": name, "tx_antennas": 3, "rx_antennas": 2, "realizations": 2, "profile": "TDLC300", "snr_db": 10}
    out = sigsweep.channel(**job, store_transmitted=True, store_gains=True, gain_step=10**6)
    x = (parts @ [1, 1j]).T
    assert (out["transmitted"] == [x, x]).all()
    assert out["sample_rate_hz"] == 7.68e6
    assert_close(np.var(complex_samples(out) - through_gains(out)), 0.3 * np.mean(abs(x) ** 2), relative=0.01)


def test_amplitude_scales_a_recording(sigsweep):
    x = 0.01 * np.exp(1j * np.arange(5000))
    job = {"input": save_sigmf(sigsweep.folder, x), "snr_db": 30}
    y = complex_samples(sigsweep.run({"channel": job, "sweep": {"amplitude": [500, 8000]}}))[:, 0, 0]
    assert_close(np.std(y - np.outer([5e4, 8e5], x), axis=1), np.array([500, 8000]) / 10**1.5, relative=0.03)


@pytest.mark.parametrize(("size", "used"), [(64, 36), (64, 1), (45, 7), (45, 44), (16, 16), (1024, 601), (4096, 3276)])
def test_used_subcarriers_are_centred_and_share_the_amplitude(sigsweep, size, used):
    job = {"subcarriers": size, "length": 5 * size, "tx_antennas": 2, "realizations": 3, **NOISELESS}
    full, guarded = (
        np.fft.fft(sigsweep.channel(**job, **more)["transmitted"].reshape(-1, size), norm="ortho")
        for more in ({}, {"used_subcarriers": used})
    )
    is_used = np.isin(np.arange(size), (np.arange(used) - used // 2) % size)
    assert_close(guarded, full * is_used * np.sqrt(size / used), absolute=0.01)


@pytest.mark.parametrize("delay", [1, 300, 1100, 10**13])
@pytest.mark.parametrize("job", [{}, {"profile": "EVA", "doppler_hz": 3000, "subcarriers": 100, "cyclic_prefix": 80}])
def test_the_delay_moves_the_signal_but_not_the_fading_or_the_noise(sigsweep, job, delay):
    job = {**job, "length": 1100, "tx_antennas": 2, "realizations": 2, "noise_power": 1e4}
    noise = complex_samples(sigsweep.channel(**job, amplitude=0))
    out = sigsweep.channel(**job, delay_samples=delay, store_transmitted=True, store_gains=True, gain_step=1)
    out["transmitted"] = np.pad(out["transmitted"], [(0, 0), (0, 0), (min(delay, 1100), 0)])[..., :1100]
    assert_close(complex_samples(out) - noise, through_gains(out), absolute=2)


def test_a_delay_and_the_zeros_after_a_recording_may_fill_whole_chunks(sigsweep):
    delay = 700_001 if sigsweep.device == "cpu" else 17_000_001  # This is longer than one chunk.
    x = 0.01 * np.exp(1j * np.arange(2 * 50)).reshape(50, 2)
    job = {"input": save_sigmf(sigsweep.folder, x, num_channels=2), "tx_antennas": 2, "amplitude": 1000 * 2**0.5}
    job |= custom([0, 4e-6], [0, 0]) | NOISELESS | {"gain_step": 10**9}
    out = sigsweep.channel(**job, delay_samples=delay, length=2 * delay)
    assert_close(out["transmitted"][0, :, :50], 1e5 * x.T, absolute=1e-3)
    assert not out["transmitted"][..., 50:].any()
    wanted = through_gains({**out, "transmitted": out["transmitted"][..., :60]})
    assert_close(out["samples"][:, :, delay : delay + 60] @ [1, 1j], wanted, absolute=0.72)
    assert not np.delete(out["samples"], np.s_[delay : delay + 60], axis=2).any()


def test_the_noise_goes_by_the_recording_and_not_by_the_zeros_after_it(sigsweep):
    out = sigsweep.channel(input=save_sigmf(sigsweep.folder, np.full(5, 1000)), length=50_000, snr_db=20)
    assert_close(np.var(complex_samples(out)[..., 5:]), 1e4, relative=0.02)


FULL_BAND = {"measure_ber": True, "subcarriers": 128, "cyclic_prefix": 64, "length": 192, "profile": "TDL-A"}


@pytest.mark.parametrize(
    ("job", "sweep", "word"),
    [
        ({"input": "faint"}, {}, "amplitude"),
        ({"input": "faint", "noise_power": 100}, {}, "amplitude"),
        ({"input": "burst", "amplitude": 1}, {}, "amplitude"),
        ({}, {"input": ["burst", "faint", "burst"]}, "amplitude"),
        ({"input": "burst"}, {"length": [20_001, 20_000, 20_001]}, "amplitude"),
        ({"input": "burst", "length": 10**5, "noise_power": 0}, {}, None),
        ({"input": "faint", "amplitude": 1000}, {}, None),
        ({"input": "faint", "sample_type": "float32"}, {}, None),
        ({"measure_ber": True, "rx_antennas": 2}, {"tx_antennas": [1, 2, 1]}, "profile"),
        ({"measure_ber": True, "rx_antennas": 2}, {}, None),
        ({"tx_antennas": 2}, {}, None),
        (FULL_BAND, {}, "used_subcarriers"),
        (FULL_BAND, {"used_subcarriers": [64, 126, 64]}, "used_subcarriers"),
        (FULL_BAND, {"used_subcarriers": [76, 100]}, None),
        ({**FULL_BAND, "profile": "EPA", "sample_rate": 1e8}, {}, None),
        ({**FULL_BAND, "measure_ber": False}, {}, None),
    ],
)
def test_a_likely_mistake_at_any_point_gets_one_warning(sigsweep, job, sweep, word):
    np.full(9, 0.3, "<c8").tofile(sigsweep.folder / "faint")
    np.r_[np.full(20_000, 0.3), 50].astype("<c8").tofile(sigsweep.folder / "burst")
    raw = {"datatype": "cf32_le", "sample_rate": 1e6} if "input" in job | sweep else {}
    sigsweep.run({"channel": job | raw} | ({"sweep": sweep} if sweep else {}))
    warnings = [line for line in sigsweep.done.stderr.splitlines() if line.startswith("warning")]
    assert [str(word) in line for line in warnings] == [True] * bool(word)


def test_a_costly_receiver_makes_units_smaller(sigsweep):
    job = {"profile": "rayleigh", "tx_antennas": 8, "rx_antennas": 8, "doppler_hz": 100, "realizations": 40_000}
    plan = sigsweep.call("plan", sigsweep.write({"channel": {**job, "store": False, "measure_ber": True}})).stdout
    assert int(re.search(r"units\D*(\d+)", plan)[1]) > 4000


def test_a_sweep_may_change_the_recording_and_how_much_of_it_is_sent(sigsweep):
    for name, first in (("a", 100), ("b", 3000)):
        np.arange(first, first + 50).astype("<c8").tofile(sigsweep.folder / name)
    job = {"datatype": "cf32_le", "sample_rate": 1e6, "snr_db": 30}
    out = sigsweep.run({"channel": job, "sweep": {"input": ["a", "b"], "length": [50, 9]}})
    for point, (name, length) in enumerate([("a", 50), ("a", 9), ("b", 50), ("b", 9)]):
        alone = sigsweep.channel(**job, input=name, length=length)["samples"]
        assert (out["samples"][point, :, :, :length] == alone).all()


def test_a_sample_depends_on_its_numbers_and_not_on_the_rest_of_the_job(sigsweep):
    """The long job streams through many chunks, and is stored antenna by antenna."""
    job = {"profile": "EVA", "doppler_hz": 3e6, "tx_antennas": 2, "subcarriers": 100, "cyclic_prefix": 80}
    job |= {"phase_noise": "wiener", "linewidth_hz": 500, "frequency_offset_hz": 1e4, "sinusoids": 2}
    job |= {"store_transmitted": True, "store_gains": True, "gain_step": 100, "offset": 2**62}
    short = sigsweep.channel(**job, length=3001, rx_antennas=2, realizations=3)
    long = sigsweep.channel(**{**job, "offset": 2**62 + 2}, length=40_003, rx_antennas=3)
    assert_close(long["samples"][0, :2, :3001], short["samples"][2], absolute=1)
    assert_close(long["transmitted"][0, :, :3001], short["transmitted"][2], absolute=1e-3)
    assert_close(long["gains"][0, :2, ..., :31], short["gains"][2], absolute=1e-6)
    assert_close(long["output_power"], np.mean(abs(complex_samples(long)) ** 2), relative=1e-12)


def test_chunks_of_a_long_realization_join_without_a_seam(sigsweep):
    length = 700_001 if sigsweep.device == "cpu" else 17_000_001  # This is longer than one chunk.
    job = {"tx_antennas": 2, "rx_antennas": 2, "profile": "EPA", "sample_rate": 1e8, "gain_step": 10**9}
    out = sigsweep.channel(**job, **NOISELESS, length=length, offset=3)
    wanted = np.zeros((2, length), "c8")
    for path, delay in enumerate(np.rint(out["path_delay_s"] * 1e8).astype(int)):
        wanted[:, delay:] += out["gains"][0, :, :, path, 0] @ out["transmitted"][0, :, : length - delay]
    assert abs(out["samples"][0] - wanted.view("f4").reshape(2, -1, 2)).max() < 0.51
    assert (
        sigsweep.channel(**job, length=length, offset=3, noise_power=0, store=False)["output_power"]
        == (out["output_power"])
    )


@pytest.mark.parametrize(
    ("job", "words"),
    [
        ({"profile": "TDL-A", "delay_spread_s": 100}, ["delay_spread_s", "in seconds"]),
        ({"profile": "TDL-A", "delay_spread_s": 300e-6}, ["delay_spread_s", "in seconds", "89014 samples"]),
        ({"profile": "ETU", "sample_rate": 1e9}, ["sample_rate", "5000 samples"]),
        ({"profile": "EVA", "subcarriers": 256, "cyclic_prefix": 77}, ["cyclic_prefix", "shorter", "78 samples"]),
        ({"profile": "EPA", "filter_taps": 64, "measure_ber": True}, ["cyclic_prefix of 61 or more"]),
        ({"subcarriers": 16, "cyclic_prefix": 17}, ["cyclic_prefix", "longer"]),
        ({"cyclic_prefix": 16}, ["needs subcarriers"]),
        ({"input": "x", "tx_antennas": 3}, ["2 channels", "tx_antennas is 3"]),
        ({"input": "x"}, ["2 channels", "tx_antennas is 1"]),
        ({"used_subcarriers": 12}, ["used_subcarriers", "needs subcarriers"]),
        ({"subcarriers": 16, "used_subcarriers": 17}, ["used_subcarriers", "more than"]),
        ({"delay_samples": 1, "measure_ber": True}, ["delay_samples", "measure_ber"]),
        ({"min_errors": 9, "store": False}, ["min_errors", "measure_ber = true"]),
        ({"min_errors": 9, "measure_ber": True}, ["min_errors", "store = false"]),
        ({"min_errors": 9, "measure_ber": True, **GAINS}, ["min_errors", "store_gains = false"]),
        ({"path_delays_s": [0], "path_powers_db": [0]}, ["path_delays_s", "custom"]),
        ({"profile": "custom", "path_delays_s": [0]}, ["needs", "path_powers_db"]),
        (custom([0, 1e-7], [0]), ["path_powers_db has 1 value,", "path_delays_s has 2"]),
        (custom([0, 30], [0, 0]), ["path_delays_s", "in seconds"]),
        (custom([0, 0.5], [0, 0]), ["path_delays_s", "in seconds", "15360000 samples"]),
        (custom([-1e-9], [0]), ["path_delays_s"]),
        (custom([0] * 257, [0] * 257), ["257 paths", "limit is 256"]),
        ({"input": "x", "tx_antennas": 2, "sample_rate": 1e6}, ["sample_rate", "2500000"]),
        ({"input": "x", "waveform": "qpsk"}, ["waveform", "input"]),
        (
            {"profile": "TDLA30", "subcarriers": 64, "cyclic_prefix": 16, "filter_taps": 32},
            ["25 samples", "filter_taps"],
        ),
        ({"input": "x", "measure_ber": True}, ["measure_ber", "not known"]),
        ({"input": "gone"}, ["gone", "No such file"]),
        ({"waveform": "constant", "measure_ber": True}, ["measure_ber", "QAM"]),
        ({"profile": "EPA", "measure_ber": True}, ["measure_ber", "OFDM"]),
        ({"subcarriers": 64, "cyclic_prefix": 8, "length": 71, "measure_ber": True}, ["length", "72"]),
        ({"snr_db": 3, "noise_power": 1}, ["snr_db", "noise_power"]),
        ({"doppler_hz": 5}, ["doppler_hz", "profile"]),
        ({"profile": "rice"}, ["rice_k_db"]),
        ({"phase_noise": "wiener"}, ["linewidth_hz"]),
        ({"linewidth_hz": 10}, ["linewidth_hz", "phase_noise"]),
        ({"frequency_offset_hz": -2e7}, ["frequency_offset_hz", "half"]),
        ({"filter_taps": 15}, ["filter_taps", "even"]),
        ({"realizations": 10**15}, ["realizations", "1e17"]),
        ({"subcarriers": 2**20, "length": 2**20, "measure_ber": True, "tx_antennas": 64}, ["2 GB", "subcarriers"]),
    ],
)
def test_mistakes_are_refused_by_their_cause(sigsweep, job, words):
    save_sigmf(sigsweep.folder, np.ones((10, 2)), num_channels=2)
    sigsweep.refused({"channel": job}, "job.cfg:", *words)


@pytest.mark.parametrize(("value", "cause"), [(np.nan, "sample 2 is NaN"), (1e30, "datatype")])
def test_a_nan_or_huge_sample_stops_the_run(sigsweep, value, cause):
    done = sigsweep.attempt({"channel": {"input": save_sigmf(sigsweep.folder, np.array([1, 2, value]))}})
    assert (done.returncode, cause in done.stderr) == (1, True), done.stderr
