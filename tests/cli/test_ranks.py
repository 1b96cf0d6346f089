"""The same bits on any number of ranks and threads, and bounded memory."""

import fits
import pytest
from driver import assert_identical
from gps import noise, satellite, save_sigmf
from mwa import random_modes, save_coefficients

SKY = {"sample_rate": 2.1e6, "prns": [2, 150], "doppler_hz": [-8100, -7100], "cn0_dbhz": [44, 50]}
SEARCH = {"prns": "1-4", "coherent_ms": 8, "noncoherent": 3, "doppler_min_hz": -9000, "doppler_max_hz": -7000}
LINK = {"profile": "TDL-D", "tx_antennas": 2, "rx_antennas": 3, "subcarriers": 60, "cyclic_prefix": 40}
JOBS = {
    "beam": {
        "beam": {
            "coefficients": "c.h5",
            "frequencies_hz": [1e8, 2e8],
            "dead_fraction": 0.3,
            "store_power": True,
            "batch": 900,
        },
        "sweep": {"tiles": [2, 19], "directions": {"sobol": [2001, 9]}},
    },
    "observations": {
        "beam": {"coefficients": "c.h5", "directions": {"sky": "map.fits"}, "average_tiles": True, "batch": 200},
        "sweep": {"metafits": ["a.metafits", "b.metafits"], "frequency_interpolation": ["nearest", "linear"]},
    },
    "channel": {
        "channel": {
            **LINK,
            "realizations": 23,
            "batch": 5,
            "measure_ber": True,
            "store_gains": True,
            "linewidth_hz": 9,
        },
        "sweep": {"length": [3001, 150], "doppler_hz": [0, 900], "phase_noise": ["white", "wiener"]},
    },
    "detect": {
        "detect": {
            **{"trials": 41, "batch": 9, "coherent_ms": 2, "doppler_max_hz": 700, "store_samples": True},
            **{"antenna": "dipole", "fading": "rayleigh", "fading_doppler_hz": 50, "allan_deviation": 1e-9},
        },
        "sweep": {"adc_bits": [0, 2], "noncoherent": [3, 1]},
    },
    "fgn": {
        "fgn": {"paths": 301, "offset": 5, "batch": 37, "lags": 9, "process": "fbm"},
        "sweep": {"length": [700, 150], "hurst": [0.2, 0.9]},
    },
    "link": {
        "link": {
            **{"mcs": 11, "realizations": 11, "batch": 3, "store": True, "snr_db": 6, "redundancy_versions": [0, 2]},
            **{"profile": "TDLA30", "doppler_hz": 200, "estimation": "dmrs"},
        },
        "sweep": {"prbs": [2, 1], "layers": [1, 2]},
    },
    "sobol": {
        "sobol": {"dimensions": 3, "replicates": 2, "scramble": "owen", "offset": 99, "batch": 100_001},
        "sweep": {"count": [300_000, 7], "distribution": ["normal", "uniform"]},
    },
    "one point in many units": {"acquire": {"simulate": SKY, **SEARCH, "batch": 9}},
    "many points": {
        "acquire": {"simulate": SKY, **SEARCH},
        "sweep": {"seed": [1, 2, 3], "coherent_ms": [8, 3], "method": ["fast", "exact"]},
    },
    "stored": {
        "acquire": {"recording": "x", **SEARCH, "store_caf": True, "batch": 20},
        "sweep": {"coherent_ms": [2, 3]},
    },
}


@pytest.mark.parametrize("name", JOBS)
def test_ranks_threads_and_writers_do_not_change_a_bit(sigsweep, name):
    save_sigmf(sigsweep.folder, satellite(2.5e6, 12, 2, -8100, 1e-4, 48) + noise(2.5e6, 12))
    save_coefficients(sigsweep.folder / "c.h5", {10**8: random_modes(6, 0.5), 2 * 10**8: random_modes(7, 0.5)})
    if name == "observations":
        fits.save_study(sigsweep)
    wanted = sigsweep.run(JOBS[name], env={"OMP_NUM_THREADS": "3"})
    stored = wanted.get("samples", wanted.get("jones", wanted.get("llr")))
    assert wanted["detected"][:, 1].all() if "prn" in wanted else stored.any()
    table = sigsweep.done.stdout
    for ranks, flags in ((1, []), (2, []), (3, []), (3, ["--single-writer"])):
        assert_identical(sigsweep.run(JOBS[name], *flags, ranks=ranks), wanted)
        assert f"{ranks} rank" in sigsweep.done.stderr
        assert sigsweep.done.stdout == table


@pytest.mark.parametrize("flags", [[], ["--single-writer"]])
def test_ranks_that_talk_over_tcp_alone_give_the_same_bits(sigsweep, flags):
    for job in (JOBS["fgn"], JOBS["sobol"], JOBS["many points"]):
        assert_identical(sigsweep.run(job, *flags, ranks=3, mpi=sigsweep.TCP_ONLY), sigsweep.run(job))


def test_ranks_that_crowd_one_device_with_new_fft_plans_give_the_same_bits(sigsweep):
    """Each point has plans of its own. On a busy GPU, their tables arrive late."""
    job = {
        "fgn": {"paths": 3},
        "sweep": {"seed": list(range(40)), "length": list(range(8, 129, 8)), "hurst": [0.3, 0.6]},
    }
    assert_identical(sigsweep.run(job, ranks=12 if sigsweep.device == "gpu" else 2), sigsweep.run(job))


def test_ranks_may_outnumber_the_units(sigsweep):
    job = {"acquire": {"simulate": SKY, **SEARCH, "prns": 2}}
    assert_identical(sigsweep.run(job, ranks=3), sigsweep.run(job))


def test_one_mistake_is_one_message_on_many_ranks(sigsweep):
    for job, flags, cause in (
        ({"acquire": {"recording": "gone"}}, [], "No such file"),
        (JOBS["many points"], ["--fast"], "--fast"),
    ):
        done = sigsweep.attempt(job, *flags, ranks=3)
        assert (done.returncode, done.stderr.count(cause), sigsweep.output.exists()) == (2, 1, False)


def test_ranks_on_different_kinds_of_device_are_refused(sigsweep):
    sigsweep.run({"acquire": {"simulate": SKY, **SEARCH}})
    if "baseline" in sigsweep.done.stderr:
        pytest.skip("this processor has one vector level")
    second = [
        ":",
        "-n",
        "1",
        "-x",
        "SIGSWEEP_VECTOR=baseline",
        sigsweep.program,
        "run",
        "job.cfg",
        "--overwrite",
        "--device",
        "cpu",
    ]
    done = sigsweep.call("run", "job.cfg", "--overwrite", "--device", sigsweep.device, *second, ranks=1)
    assert (done.returncode, "the kind of device is" in done.stderr) == (2, True), done.stderr


def test_the_default_search_of_a_long_recording_needs_under_a_gigabyte(sigsweep):
    save_sigmf(sigsweep.folder, b"", "ci16_le", 8e6)
    with (sigsweep.folder / "x.sigmf-data").open("r+b") as sparse:
        sparse.seek(3000 * 32_000_000)
        sparse.write((100 * noise(8e6, 300).view(float)).astype("<i2").tobytes())
    assert sigsweep.peak_bytes({"acquire": {"recording": "x", "start_s": 3000, "prns": "1-2"}}) < 1e9


@pytest.mark.parametrize(("workload", "size", "items"), [("fgn", "paths", 10_000), ("sobol", "count", 2**24)])
def test_ten_times_the_work_in_one_unit_needs_no_more_memory(sigsweep, workload, size, items):
    small, large = (
        sigsweep.peak_bytes({workload: {size: n, "batch": n, "store": workload == "sobol"}})
        for n in (items, 10 * items)
    )
    assert large < small + 10e6


@pytest.mark.parametrize("measure_ber", [False, True])
def test_a_channels_memory_grows_with_neither_length_nor_realizations(sigsweep, measure_ber):
    job = {"measure_ber": measure_ber, "store": False, "profile": "rayleigh", "batch": 10**6}
    small, *large = (
        sigsweep.peak_bytes({"channel": {**job, "length": length, "realizations": realizations}})
        for length, realizations in ((1000, 2000), (1000, 40_000), (40_000_000, 1))
    )
    assert max(large) < small + 10e6


@pytest.mark.parametrize("store", [False, True])
def test_a_beams_memory_does_not_grow_with_its_directions(sigsweep, store):
    job = {"model": "mwa_pb", "frequencies_hz": 1e8, "store": False, "store_power": store, "batch": 10**9}
    small, large = (sigsweep.peak_bytes({"beam": {**job, "directions": {"sobol": n}}}) for n in (10**6, 10**7))
    assert large < small + 10e6
