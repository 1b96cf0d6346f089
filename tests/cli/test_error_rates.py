"""Checks the BER and the EVM of the channel's receiver against theory and a reference LMMSE equaliser."""

import numpy as np
import pytest
from driver import assert_close
from radio import LEVELS, awgn_ber, bit_errors, complex_samples, faded_ber, lmmse, path_taps
from scipy import stats

BER_ONLY = {"measure_ber": True, "store": False}


@pytest.mark.parametrize(("waveform", "snr_db"), [("qpsk", 9), ("16qam", 3), ("64qam", 21), ("256qam", 12)])
@pytest.mark.parametrize("subcarriers", [0, 91])
def test_errors_in_awgn_follow_theory(sigsweep, waveform, snr_db, subcarriers):
    out = sigsweep.channel(
        waveform=waveform, snr_db=snr_db, subcarriers=subcarriers, length=1001, realizations=999, **BER_ONLY
    )
    ber = awgn_ber(waveform, 10 ** (snr_db / 10))
    assert out["bits"] == 1001 * 999 * 2 * np.log2(LEVELS[waveform])
    assert_close(out["ber"], ber, absolute=4 * out["ber_stderr"])
    assert_close(out["ber_stderr"], np.sqrt(ber * (1 - ber) / out["bits"]), relative=0.2)
    assert_close(out["evm"], 10 ** (-snr_db / 20), relative=0.003)


@pytest.mark.parametrize(
    ("job", "power"),
    [
        ({"profile": "rayleigh"}, stats.expon()),
        ({"profile": "rayleigh", "rx_antennas": 3}, stats.gamma(3)),
        ({"profile": "rayleigh", "doppler_hz": 1e5}, stats.expon()),
        ({"profile": "rice", "rice_k_db": 10}, stats.ncx2(2, 20, scale=1 / 22)),
        ({"profile": "EPA", "sample_rate": 1e8, "subcarriers": 45, "cyclic_prefix": 41, "length": 87}, stats.expon()),
    ],
)
def test_errors_in_fading_follow_theory(sigsweep, job, power):
    out = sigsweep.channel(**{"length": 33, **job}, waveform="16qam", snr_db=11, realizations=20_000, **BER_ONLY)
    assert_close(out["ber"], faded_ber("16qam", 11, power), absolute=4 * out["ber_stderr"])
    assert out["ber_stderr"] < 0.015 * out["ber"]


@pytest.mark.parametrize("used", [1, 36, 63])
def test_snr_db_is_that_of_a_used_subcarrier(sigsweep, used):
    job = {"subcarriers": 64, "used_subcarriers": used, "length": 6400, "realizations": 200, **BER_ONLY}
    out = sigsweep.channel(**job, waveform="16qam", snr_db=10)
    assert out["bits"] == 200 * 100 * used * 4
    assert_close(out["ber"], awgn_ber("16qam", 10), absolute=4 * out["ber_stderr"])
    assert_close(out["evm"], 10**-0.5, relative=0.015)
    assert_close(out["output_power"], 1e6 * (1 + 0.1 * 64 / used), relative=0.01)


def test_guard_bands_keep_the_filters_droop_out_of_the_error_rate(sigsweep):
    job = {"profile": "TDL-C", "subcarriers": 64, "cyclic_prefix": 48, "length": 112, "realizations": 20_000}
    out = sigsweep.run({"channel": {**job, "snr_db": 10, **BER_ONLY}, "sweep": {"used_subcarriers": [38, 64]}})
    guarded, full = (out["ber"] - faded_ber("qpsk", 10, stats.expon())) / out["ber_stderr"]
    assert abs(guarded) < 4 < full


def test_the_standard_error_is_the_spread_between_seeds(sigsweep):
    job = {"profile": "rayleigh", "snr_db": 5, "length": 200, "realizations": 50, "batch": 20, **BER_ONLY}
    out = sigsweep.run({"channel": job, "sweep": {"seed": {"from": 1, "to": 400, "step": 1}}})
    assert_close(out["ber"].std(), np.sqrt(np.mean(out["ber_stderr"] ** 2)), relative=0.12)
    assert np.isnan(sigsweep.channel(**BER_ONLY)["ber_stderr"])


@pytest.mark.parametrize(
    "job",
    [
        {"tx_antennas": 3, "rx_antennas": 5, "profile": "TDL-A", "subcarriers": 75, "cyclic_prefix": 50},
        {"tx_antennas": 3, "rx_antennas": 2, "profile": "rayleigh", "doppler_hz": 3000},
        {
            "tx_antennas": 2,
            "rx_antennas": 2,
            "profile": "EPA",
            "subcarriers": 64,
            "cyclic_prefix": 32,
            "doppler_hz": 900,
        },
        {"tx_antennas": 17, "rx_antennas": 19, "profile": "rayleigh", "rx_correlation": 0.2},
        {"rx_antennas": 2, "frequency_offset_hz": 3000, "amplitude": 30_000},
    ],
)
def test_the_receiver_is_lmmse_on_the_stored_samples(sigsweep, job):
    stores = {"store_transmitted": True, "store_gains": True, "gain_step": 1, "length": 399, "realizations": 3}
    out = sigsweep.channel(**job, **stores, waveform="64qam", snr_db=17, measure_ber=True)
    size, prefix, tx = job.get("subcarriers", 1), job.get("cyclic_prefix", 0), job.get("tx_antennas", 1)
    windows = np.arange(prefix, 400 - size, size + prefix)[:, None] + np.arange(size)
    taps = path_taps(out)
    responses = taps @ np.exp(-2j * np.pi * np.outer(np.arange(taps.shape[1]), np.arange(size)) / size)
    h = np.einsum("nrtpb,pk->nbkrt", out["gains"][..., windows[:, size // 2]], responses)
    level = job.get("amplitude", 1000) / np.sqrt(42 * tx)
    y, x = (
        np.moveaxis(np.fft.fft(z[..., windows], norm="ortho"), 1, -1) / level
        for z in (complex_samples(out), out["transmitted"])
    )
    estimates = lmmse(h, y, tx * 10**-1.7)
    assert out["bits"] == 6 * x.size
    assert_close(out["bit_errors"], bit_errors(estimates, x, 8), absolute=3)
    assert_close(out["evm"], np.sqrt(np.mean(abs(estimates - x) ** 2) / 42), relative=1e-3)


def test_the_fft_window_follows_the_filters_delay_when_the_prefix_is_tight(sigsweep):
    job = {"profile": "TDLA30", "subcarriers": 256, "cyclic_prefix": 9, "length": 530, "realizations": 200}
    out = sigsweep.channel(**job, noise_power=0, measure_ber=True)
    assert out["bits"] == 200 * 2 * 256 * 2
    assert out["evm"] < 0.025
    assert_close(out["output_power"], np.mean(abs(complex_samples(out)) ** 2), relative=1e-6)


def test_a_short_prefix_costs_errors_where_it_is_allowed(sigsweep):
    job = {"profile": "ETU", "sample_rate": 1e7, "subcarriers": 64, "length": 1000, "realizations": 100, **BER_ONLY}
    sweep = {"cyclic_prefix": [4, 64]}
    ber = sigsweep.run({"channel": {**job, "noise_power": 0, "allow_short_prefix": True}, "sweep": sweep})["ber"]
    assert ber[0] > 0.02
    assert ber[1] < 1e-4


def test_a_long_realization_is_decided_chunk_by_chunk(sigsweep):
    length = 1_000_003 if sigsweep.device == "cpu" else 30_000_001  # This is longer than one chunk.
    job = {"subcarriers": 100, "cyclic_prefix": 7, "length": length, "realizations": 2, "snr_db": 6, "store": False}
    out = sigsweep.channel(**job, measure_ber=True)
    assert out["bits"] == 2 * (length // 107) * 200
    assert_close(out["ber"], awgn_ber("qpsk", 10**0.6), relative=0.015)
    assert_close(out["output_power"], sigsweep.channel(**job)["output_power"], relative=1e-9)
