"""Tests the link workload against the direct formulas of nr.py, against theory and against published error rates."""

from fractions import Fraction

import nr
import numpy as np
import pytest
from driver import assert_close, assert_identical
from scipy.stats import binomtest

STORED = {"store": True, "realizations": 2, "iterations": 1}
SMALL = {"mcs": 7, "prbs": 2}
DATA_SYMBOLS = [0, 1, 3, 4, 5, 6, 7, 8, 9, 10, 12, 13]


def zipped(sigsweep, link, names, rows):
    """Runs a point for each row, which has a value for each of the names."""
    sweep = {name: list(column) for name, column in zip(names.split(), zip(*rows, strict=True), strict=True)}
    return sigsweep.run({"link": link, "sweep_mode": "zip", "sweep": sweep})


def power(values):
    return np.mean(abs(values) ** 2)


def faded(out):
    """Returns the sum over the layers of the response times what was transmitted."""
    return np.einsum("...rlsk,...lsk->...rsk", out["response"], out["transmitted"])


# ---- The transmitter ----

SIZES = "payload_bits coded_bits waveform layers redundancy_versions"
CODES = {
    "tiny": [(bits, 2 * (bits + 30 + bits % 7), "qpsk", 1, [bits % 4]) for bits in range(1, 51)],
    "either side of each rule": [
        *[(bits, 1400, "qpsk", 1, [0]) for bits in (176, 177, 544, 545, 624, 625)],
        *[(bits, 400, "16qam", 1, [0]) for bits in (292, 293)],
        *[(bits, 1200, "64qam", 2, [0]) for bits in (804, 805)],
        *[(bits, 7200, "256qam", 3, [0]) for bits in (3824, 3825)],
        *[(bits, 15360, "256qam", 4, [0]) for bits in (3840, 3841)],
        *[(bits, 9600, "256qam", 4, [0]) for bits in (8424, 8426)],
    ],
    "unequal blocks": [
        (8430, 10002, "qpsk", 1, [0]),
        (16827, 18 * 1202, "64qam", 3, [1]),
        (7641, 32 * 961, "256qam", 4, [2]),
        (25276, 8 * 3503, "16qam", 2, [3]),
    ],
    "repeated": [
        *[(9, 1002, "64qam", 1, [version]) for version in range(4)],
        *[(203, 4008, "16qam", 3, [version]) for version in range(4)],
        (3826, 44002, "qpsk", 1, [3]),
    ],
    "every version": [(bits, 1608, "16qam", 2, [version, 0]) for bits in (641, 1205) for version in range(4)],
}


def assert_transmits(out, point, code, order, layers, version=0, slot=(14, (2, 11)), seeds=(1, 0)):
    """Compares the last realization of a point with the direct transmitter."""
    payload, count = out["payload"][point, -1, : out["transport_block_bits"][point]], out["transmitted_bits"][point]
    assert code == nr.Code(*(out[name][point] for name in ("base_graph", "lifting", "code_blocks")))
    coded = nr.coded_bits(payload, code, count, order, layers, version)
    assert np.array_equal(out["coded"][point, -1, :count], coded), (len(payload), count, version)
    grid = nr.slot(nr.qam(coded ^ nr.scrambler(count, *seeds), order), layers, *slot, seeds[1])
    assert_close(out["transmitted"][point, -1][tuple(map(slice, grid.shape))], grid, absolute=1e-6)


@pytest.mark.parametrize("name", CODES)
def test_the_coded_bits_and_the_slot_are_those_of_the_direct_transmitter(sigsweep, name):
    out = zipped(sigsweep, STORED, SIZES, CODES[name])
    for point, (bits, count, waveform, layers, versions) in enumerate(CODES[name]):
        code = nr.code_for(bits, Fraction(bits, count))
        assert_transmits(out, point, code, nr.BITS_PER_SYMBOL[waveform], layers, versions[0])


def test_every_size_is_decoded_from_a_clean_channel(sigsweep):
    rows = [(*row[:4], [*row[4], 0]) for rows in CODES.values() for row in rows]
    out = zipped(sigsweep, {"realizations": 3, "snr_db": 40}, SIZES, rows)
    assert out["block_errors"].tolist() == out["ber"].tolist() == [0] * len(rows)


def test_unusual_slots_and_scramblers_are_those_of_the_direct_transmitter(sigsweep):
    rows = [
        (1, [], 1, 0, 0),
        (2, [0], 4, 65535, 1023),
        (7, [6, 0, 3], 3, 12345, 511),
        (14, [], 2, 32768, 1),
        (14, list(range(1, 14)), 4, 7, 1000),
    ]
    link = STORED | {"payload_bits": 301, "coded_bits": 1008, "waveform": "16qam"}
    out = zipped(sigsweep, link, "symbols dmrs_symbols layers rnti scrambling_id", rows)
    for point, row in enumerate(rows):
        assert_transmits(out, point, nr.Code(2, 40, 1), 4, row[2], slot=row[:2], seeds=row[3:])


def test_the_base_graph_of_an_mcs_goes_by_its_target_rate(sigsweep):
    """The second scheme's target is above 0.67, but without pilots its true rate is below that."""
    rows = [(1, 9, 3, [2, 11]), (1, 23, 2, []), (3, 0, 60, [2]), (2, 27, 1, [2, 11])]
    out = zipped(sigsweep, STORED, "mcs_table mcs prbs dmrs_symbols", rows)
    for point, (order, rate) in enumerate([(2, 679), (6, 719), (2, 30), (8, 948)]):
        code = nr.code_for(out["transport_block_bits"][point], Fraction(rate, 1024))
        assert_transmits(out, point, code, order, 1, slot=(14, rows[point][3]))
    assert out["base_graph"].tolist() == [2, 1, 2, 1]


def test_transport_blocks_have_the_standards_sizes(sigsweep):
    sizes = {
        # These three are reference channels of TS 38.104, annex A.
        (1, 2, 25, 1, 2): 1352,
        (1, 16, 25, 1, 2): 9224,
        (1, 20, 25, 1, 2): 12040,
        (3, 0, 1, 1, 2): 24,  # N_info is 8.4, and no size is less than 24.
        (1, 0, 1, 1, 2): 32,  # N_info is 33.75.
        (1, 0, 113, 1, 2): 3824,  # N_info is 3813.75, which is in the table's range.
        (1, 0, 114, 1, 2): 3848,  # N_info is 3847.5, and 3,840 bits with their CRC cut into two blocks of whole bytes.
        (1, 11, 112, 4, 2): 96264,  # N_info - 24 is 46.5 steps, and a half rounds up.
        (2, 27, 273, 4, 1): 1277992,  # This is the largest block of a 100 MHz carrier.
        (2, 27, 273, 4, 0): 1277992,  # No more than 156 elements of a PRB count.
    }
    rows = [(*key[:4], [2, 11][: key[4]]) for key in sizes]
    link = {"realizations": 1, "snr_db": 40}
    out = zipped(sigsweep, link, "mcs_table mcs prbs layers dmrs_symbols", rows)
    assert out["transport_block_bits"].tolist() == list(sizes.values())
    assert (out["transmitted_bits"][-1], out["code_blocks"][-1]) == (273 * 168 * 8 * 4, 152)
    assert not out["block_errors"].any()


def test_payload_hex_fixes_the_payload_and_others_are_random(sigsweep):
    link = STORED | {"payload_bits": 37, "coded_bits": 120}
    fixed = sigsweep.link(**link, payload_hex="80fA5c3e18")["payload"]
    assert ["".join(map(str, row)) for row in fixed] == [f"{0x80FA5C3E18 >> 3:037b}"] * 2
    random = sigsweep.link(**link | {"realizations": 400})["payload"]
    assert len(np.unique(random, axis=0)) == 400
    assert_close(random.mean(0), 0.5, absolute=0.11)


# ---- The channel ----

ROUTES = {"shortcut": {}, "samples": {"frequency_offset_hz": 1e-6}}


@pytest.mark.parametrize("route", ROUTES)
@pytest.mark.parametrize("profile", ["none", "TDLA30"])
def test_what_is_received_is_the_faded_slot_plus_white_noise(sigsweep, route, profile):
    link = STORED | ROUTES[route] | {"mcs": 10, "prbs": 14, "layers": 2, "rx_antennas": 3, "profile": profile}
    out = sigsweep.run({"link": link, "sweep": {"snr_db": [-100, 10, 300]}})
    noise = out["received"] - faded(out)
    assert_close([power(noise[0]), power(noise[1])], [1e10, 0.1], relative=0.04)
    assert_close(noise[0] / 1e5, noise[1] / 0.1**0.5, absolute=0.01)  # The points share their noise.
    assert power(noise[2]) < 2e-7
    for axis in range(4):
        assert abs(np.mean(noise[1] * np.roll(noise[1], 1, axis).conj())) < 0.004
    if profile == "none":
        assert (out["response"] == np.array([[1, 0], [0, 1], [1, 0]])[:, :, None, None]).all()


def test_a_vanishing_doppler_shift_or_offset_changes_nothing(sigsweep):
    link = STORED | {"mcs": 4, "prbs": 14, "layers": 3, "rx_antennas": 4, "profile": "TDLA30", "rx_correlation": 0.5}
    out = zipped(sigsweep, link, "frequency_offset_hz doppler_hz", [(0, 0), (1e-6, 0), (0, 1e-6)])
    assert 0 < abs(out["received"][1] - out["received"][0]).max() < 2e-3
    assert_close(out["received"][2], faded(out)[2] + (out["received"] - faded(out))[0], absolute=2e-3)


def test_the_layers_share_the_power_that_snr_db_counts(sigsweep):
    link = STORED | SMALL | {"profile": "rayleigh", "rx_antennas": 4, "symbols": 1, "dmrs_symbols": []}
    for layers in (1, 4):
        out = sigsweep.link(**link | {"layers": layers, "realizations": 500})
        assert_close(layers * power(out["response"]), 1, relative=0.08)


def path_gains(response, delays_s, spacing_hz=30e3):
    """Fits paths to a response whose last axis has the subcarriers, and returns their gains and what is left over."""
    count = response.shape[-1]
    paths = np.exp(-2j * np.pi * spacing_hz * np.outer(delays_s, np.arange(count) - count // 2))
    gains = response @ np.linalg.pinv(paths)
    return gains, response - gains @ paths


def test_the_response_has_the_profiles_delays_and_powers(sigsweep):
    delays_s, powers_db = [0, 0.33e-6, 1.01e-6], [-3, 0, -10]
    link = {"profile": "custom", "path_delays_s": delays_s, "path_powers_db": powers_db, "rx_antennas": 8}
    out = sigsweep.link(**STORED | link | {"mcs": 0, "prbs": 12, "symbols": 1, "dmrs_symbols": [], "realizations": 150})
    gains, rest = path_gains(out["response"], delays_s)
    assert power(rest) < 1e-4
    wanted = 10 ** (np.array(powers_db) / 10)
    assert_close(np.mean(abs(gains.reshape(-1, 3)) ** 2, 0), wanted / wanted.sum(), relative=0.12)


def test_a_doppler_spread_gives_the_interference_of_jakes_spectrum(sigsweep):
    """Its power is (pi f T)^2 / 6, but only against the response in the middle of each symbol."""
    link = STORED | {"mcs": 0, "prbs": 6, "profile": "rayleigh", "doppler_hz": 1500, "snr_db": 300}
    out = sigsweep.link(**link | {"realizations": 150})
    assert_close(power(out["received"] - faded(out)), (np.pi * 0.05) ** 2 / 6, relative=0.15)


@pytest.mark.parametrize(("numerology", "prbs", "size"), [(0, 1, 128), (1, 6, 128), (2, 7, 256), (3, 13, 512)])
def test_a_frequency_offset_shows_the_prefixes_and_the_interference_of_theory(sigsweep, numerology, prbs, size):
    spacing_hz, offset = 15000 << numerology, -0.3
    link = {"mcs": 0, "prbs": prbs, "subcarrier_spacing_hz": spacing_hz, "frequency_offset_hz": offset * spacing_hz}
    out = sigsweep.link(**STORED | link | {"snr_db": 300, "realizations": 20})
    sent, received = out["transmitted"], out["received"]
    assert_close(received, nr.with_frequency_offset(sent, size, numerology, offset), absolute=2e-3)
    gains = np.mean(received * sent.conj(), (0, 1, 3))[DATA_SYMBOLS]
    assert_close(abs(gains).mean(), np.sinc(offset), relative=0.02)


def test_only_a_path_beyond_the_prefix_interferes(sigsweep):
    """A path that is late by the fraction e of the FFT turns 2 e of its power into errors."""
    size, prefix, lateness = 2048, 144, [-16, 200]
    delays = [[0, (prefix + late) / (size * 30e3)] for late in lateness]
    link = STORED | {"mcs": 0, "prbs": 100, "snr_db": 300, "profile": "custom", "path_powers_db": [0, -6]}
    out = sigsweep.run({"link": link, "sweep": {"path_delays_s": delays}})
    errors = (out["received"] - faded(out))[..., 4:11, :]
    assert power(errors[0]) < 1e-6
    gains, _ = path_gains(out["response"][1], delays[1])
    assert_close(power(errors[1]), 2 * lateness[1] / size * power(gains[..., 1]), relative=0.1)


# ---- The receiver ----


def assert_llrs(out, response, noise_power, order, data_symbols):
    """Compares the LLRs of the last realization with the direct formula for this response."""
    received, response = (a[..., data_symbols, :].reshape(*a.shape[:-2], -1) for a in (out["received"][-1], response))
    got = out["llr"][-1]
    wanted = nr.max_log_llrs(received, response, noise_power, order)[: len(got)] * (1 - 2 * nr.scrambler(len(got)))
    assert_close(got, np.clip(wanted, -128, 128), relative=1e-3, absolute=0.01)
    assert 0.5 < np.median(abs(got)) < 100


@pytest.mark.parametrize("waveform", nr.BITS_PER_SYMBOL)
@pytest.mark.parametrize(("layers", "rx"), [(1, 1), (2, 5), (3, 4), (4, 4)])
def test_llrs_are_max_log_after_lmmse(sigsweep, waveform, layers, rx):
    order = nr.BITS_PER_SYMBOL[waveform]
    fading = {"profile": "none"} if order == 2 * layers else {"profile": "TDLC300", "doppler_hz": 150 * (order - 2)}
    link = {"payload_bits": 100, "coded_bits": 271 * order * layers, "waveform": waveform, "snr_db": 3 * order}
    out = sigsweep.link(**STORED, **link, **fading, layers=layers, rx_antennas=rx)
    assert_llrs(out, out["response"][-1], 10 ** (-0.3 * order), order, DATA_SYMBOLS)


@pytest.mark.parametrize(
    ("layers", "prbs", "dmrs_symbols", "averaged"),
    [(1, 1, [5], 6), (2, 3, [2, 11], 2), (3, 2, [4, 6], 100), (4, 4, [11, 3, 0, 7], 6), (4, 5, [2, 11], 12)],
)
def test_the_dmrs_estimate_follows_its_direct_formula(sigsweep, layers, prbs, dmrs_symbols, averaged):
    link = {"mcs": 10, "prbs": prbs, "profile": "TDLB100", "doppler_hz": 300, "snr_db": 10, "estimation": "dmrs"}
    link |= {"layers": layers, "rx_antennas": layers + 1, "dmrs_symbols": dmrs_symbols, "averaged_pilots": averaged}
    out = sigsweep.link(**STORED, **link)
    response = np.stack([nr.estimate(out["received"][-1], port, dmrs_symbols, averaged) for port in range(layers)], 1)
    # Each layer's estimate has the noise of the mean of its pilots, whose power is 2.
    noise_power = 0.1 * (1 + layers / (2 * min(averaged, 6 * prbs)))
    assert_llrs(out, response, noise_power, 4, np.setdiff1d(range(14), dmrs_symbols))


# ---- Error rates ----


@pytest.mark.parametrize(
    ("link", "errors", "blocks"),
    [
        ({"payload_bits": 496, "coded_bits": 1024, "snr_db": 1.5, "iterations": 10, "realizations": 1500}, 102, 548),
        ({"payload_bits": 6120, "coded_bits": 12288, "snr_db": 1.3, "iterations": 10, "realizations": 300}, 105, 408),
        ({"payload_bits": 496, "coded_bits": 1024, "snr_db": 1.25, "decoder": "bp", "realizations": 500}, 105, 450),
    ],
)
def test_the_block_error_rate_in_awgn_is_that_of_aff3ct(sigsweep, link, errors, blocks):
    """The counts are from github.com/aff3ct/error_rate_references, LDPC/AWGN/BPSK, in the files *_5G.txt.

    The tolerance is three standard errors, which on these curves is less than 0.1 dB.
    """
    bler = errors / blocks
    deviation = np.sqrt(bler * (1 - bler) * (1 / blocks + 1 / link["realizations"]))
    assert_close(sigsweep.link(**link)["bler"], bler, absolute=3 * deviation)


def test_the_receiver_meets_an_uplink_requirement_of_3gpp(sigsweep):
    """TS 38.104, section 8.2.1, asks for 70% of the throughput at about -2.3 dB."""
    link = {"mcs": 2, "subcarrier_spacing_hz": 15e3, "rx_antennas": 2, "profile": "TDLB100", "doppler_hz": 400}
    link |= {"estimation": "dmrs", "redundancy_versions": [0, 2, 3, 1], "realizations": 24}
    poor, required = sigsweep.run({"link": link, "sweep": {"snr_db": [-7.3, -2.3]}})["throughput"]
    assert poor < 0.7 < required


def test_the_counts_of_harq_add_up(sigsweep):
    versions = [[0, 2, 3, 1][:count] for count in range(1, 5)]
    link = SMALL | {"profile": "rayleigh", "snr_db": 0, "realizations": 301, "subcarrier_spacing_hz": 60e3}
    out = sigsweep.run(
        {"link": link | {"early_stop": False, "iterations": 7}, "sweep": {"redundancy_versions": versions}}
    )
    errors = out["block_errors"]
    assert (np.diff([301, *errors, 0]) < 0).all()
    assert out["blocks"].tolist() == [301] * 4
    assert out["transmissions"].tolist() == np.cumsum([301, *errors[:-1]]).tolist()
    assert out["mean_iterations"].tolist() == [7] * 4
    assert_close(out["bler"], errors / 301, relative=1e-12)
    assert_close(out["first_bler"], errors[0] / 301, relative=1e-12)
    assert_close(out["throughput"], (301 - errors) / out["transmissions"], relative=1e-12)
    assert_close(out["throughput_bps"], out["throughput"] * out["transport_block_bits"] / 0.25e-3, relative=1e-12)


def test_sixteen_repeats_gain_12_db(sigsweep):
    rows = [(1.2, [0]), (1.2 - 10 * np.log10(16), [0] * 16)]
    once, repeated = zipped(sigsweep, SMALL | {"realizations": 400}, "snr_db redundancy_versions", rows)["bler"]
    assert 0.2 < once < 0.8
    assert_close(repeated, once, absolute=0.12)


def test_the_interval_is_wilsons_and_a_dead_channel_decodes_nothing(sigsweep):
    out = sigsweep.run({"link": SMALL | {"realizations": 150}, "sweep": {"snr_db": [-100, 1.2, 300]}})
    assert out["block_errors"][0] == 150 > out["block_errors"][1] > out["block_errors"][2] == 0
    assert not out["undetected_errors"].any()
    assert_close(out["ber"][[0, 2]], [0.5, 0], relative=0.03)
    for errors, low, high in zip(out["block_errors"], out["bler_low"], out["bler_high"], strict=True):
        assert_close([low, high], binomtest(errors, 150).proportion_ci(method="wilson"), absolute=1e-5)


def test_a_16_bit_crc_misses_one_wrong_block_in_65536(sigsweep):
    link = {"payload_bits": 16, "coded_bits": 32, "symbols": 2, "dmrs_symbols": [], "snr_db": -6, "iterations": 1}
    out = sigsweep.link(**link, realizations=300_000)
    assert out["bler"] > 0.99
    assert 1 <= out["undetected_errors"] <= 14


# ---- Units ----

HARQ = SMALL | {"profile": "TDLA30", "layers": 2, "snr_db": 5, "redundancy_versions": [0, 3], "estimation": "dmrs"}
COUNTS = ["blocks", "block_errors", "first_bler", "ber", "transmissions", "mean_iterations"]


def test_a_realization_is_the_same_in_any_batch_and_at_any_offset(sigsweep):
    """The channel is flat, so there are no FFTs, whose last bits on a GPU can depend on the batch."""
    link = HARQ | {"profile": "rayleigh", "store": True, "realizations": 37, "offset": 2**63 - 38}
    whole = sigsweep.link(**link)
    assert 0 < whole["bler"] < whole["first_bler"] < 1
    assert_identical(sigsweep.link(**link, batch=5), whole)
    tail = sigsweep.link(**link | {"realizations": 4, "offset": 2**63 - 5})
    for name in ("payload", "llr", "received", "response"):
        assert tail[name].tobytes() == whole[name][-4:].tobytes()


def test_min_errors_gives_the_shortest_plain_job_that_has_the_errors(sigsweep):
    link = HARQ | {"batch": 8}
    job = {"link": link | {"min_errors": 20, "realizations": 301}, "sweep": {"snr_db": [5, 40]}}
    out = sigsweep.run(job)
    assert_identical(sigsweep.run(job, ranks=3, env={"OMP_NUM_THREADS": "1"}), out)
    used = int(out["blocks"][0])
    assert (used % 8, out["blocks"][1]) == (0, 301)
    plain = sigsweep.run({"link": link, "sweep": {"realizations": [used, used - 8]}})
    assert plain["block_errors"][0] >= 20 > plain["block_errors"][1]
    assert [plain[name][0] for name in COUNTS] == [out[name][0] for name in COUNTS]


# ---- Refusals and warnings ----

SIZED = {"payload_bits": 100, "coded_bits": 240}


@pytest.mark.parametrize(
    ("words", "link"),
    [
        ("mcs is missing", {}),
        ("payload_bits and mcs exclude", SMALL | SIZED),
        ("coded_bits and mcs exclude", SMALL | {"coded_bits": 240}),
        ("waveform follows from mcs", SMALL | {"waveform": "qpsk"}),
        ("payload_bits needs coded_bits", {"payload_bits": 100}),
        ("coded_bits needs payload_bits", {"coded_bits": 240}),
        ("mcs_table needs mcs", SIZED | {"mcs_table": 1}),
        ("prbs follows from coded_bits", SIZED | {"prbs": 25}),
        ("mcs_table 2 ends at 27", {"mcs": 28, "mcs_table": 2}),
        ("must be 15000, 30000", SMALL | {"subcarrier_spacing_hz": 45e3}),
        ("rx_antennas is less than layers", SMALL | {"layers": 3, "rx_antennas": 2}),
        ("needs pilots", SMALL | {"estimation": "dmrs", "dmrs_symbols": []}),
        ("averaged_pilots must be even", SMALL | {"averaged_pilots": 3}),
        ("1 to 16 versions", SMALL | {"redundancy_versions": []}),
        ("1 to 16 versions", SMALL | {"redundancy_versions": [0] * 17}),
        ("set store = false", SMALL | {"min_errors": 1, "store": True}),
        ("11 by default, but symbols is 11", SMALL | {"symbols": 11}),
        ("has 4, but symbols is 4", SMALL | {"symbols": 4, "dmrs_symbols": [4]}),
        ("has 3 twice", SMALL | {"dmrs_symbols": [3, 5, 3]}),
        ("none of the symbols for data", SMALL | {"symbols": 2, "dmrs_symbols": [1, 0]}),
        ("multiple of 18", SIZED | {"waveform": "64qam", "layers": 3}),
        ("holds 79200", SIZED | {"coded_bits": 79202}),
        ("2 equal code blocks; 8426 would", {"payload_bits": 8425, "coded_bits": 20000}),
        ("without a symbol", {"payload_bits": 8426, "coded_bits": 2}),
        ("character 2 of payload_hex", SIZED | {"payload_hex": "0x" + "f" * 23}),
        ("26 digits, but the payload's 100 bits take 25", SIZED | {"payload_hex": "f" * 26}),
        ("frequency_offset_hz", SMALL | {"frequency_offset_hz": 2e6}),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_mistake_is_refused(sigsweep, words, link):
    sigsweep.refused({"link": link}, "job.cfg", words)


@pytest.mark.parametrize(
    ("words", "link", "cure"),
    [
        ("raise coded_bits", {"payload_bits": 100, "coded_bits": 118}, {"coded_bits": 240}),
        ("raise prbs", {"mcs": 0, "prbs": 1, "symbols": 1, "dmrs_symbols": []}, {"prbs": 4}),
        ("remove payload_hex", SIZED | {"payload_hex": "0" * 25}, {"payload_hex": "0" * 24 + "1"}),
        ("redundancy_versions", {"mcs": 20, "redundancy_versions": [1]}, {"redundancy_versions": [0, 1]}),
        ('estimation = "dmrs"', SMALL | {"frequency_offset_hz": 600}, {"estimation": "dmrs"}),
        ("min_sum_offset", SMALL | {"min_sum_offset": 0.3}, {"min_sum_offset": 0.375}),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_warning_names_its_cure(sigsweep, words, link, cure):
    sigsweep.link(**link, realizations=3)
    assert words in sigsweep.done.stderr
    assert sigsweep.link(**link | cure, realizations=3)["block_errors"] == 0
    assert "warning" not in sigsweep.done.stderr


@pytest.mark.parametrize(
    ("words", "link", "sweep"),
    [
        ("raise prbs", {"mcs": 0, "symbols": 1, "dmrs_symbols": []}, {"prbs": [4, 1, 8]}),
        ("remove payload_hex", SIZED, {"payload_hex": ["1" * 25, "0" * 25, "2" * 25]}),
        ("min_sum_offset", SMALL, {"min_sum_offset": [0.25, 0.3, 0.5]}),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_mistake_in_the_middle_of_a_sweep_gets_its_warning(sigsweep, words, link, sweep):
    sigsweep.run({"link": link | {"realizations": 3}, "sweep": sweep})
    assert words in sigsweep.done.stderr
