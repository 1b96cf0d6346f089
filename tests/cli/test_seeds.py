"""Tests how points get their seeds, and the warnings about points that repeat each other."""

import ctypes
import struct

import pytest
from driver import assert_identical
from gps import noise, save_sigmf

FGN = {"length": 16, "paths": 2}
HASHED = {"point_seeds": "hashed"}
BEAM = {"model": "mwa_pb", "frequencies_hz": 1.5e8, "directions": {"sobol": 2}}
DATA_SET = {"sweep_mode": "sobol", "sweep_points": 8}
HURSTS = {"hurst": {"from": 0.1, "to": 0.9}}
SEEDS = {"seed": [1, 2, 3]}


def xxh64(data, seed=0):
    function = ctypes.CDLL("libxxhash.so.0").XXH64
    function.argtypes, function.restype = [ctypes.c_char_p, ctypes.c_size_t, ctypes.c_uint64], ctypes.c_uint64
    return function(data, len(data), seed)


def hashed_seed(seed, values, width=0):
    """Returns the seed that docs/job-files.md defines, from the bytes of each swept value."""
    total = sum(xxh64(data, xxh64(name.encode(), width)) for name, data in values.items())
    return xxh64(struct.pack("<QQ", seed, total % 2**64)) >> 1


def test_hashed_seeds_are_the_released_ones(sigsweep):
    """These values are a promise to users, so never change them."""
    out = sigsweep.run({"seed": 7, "fgn": {}, **HASHED, "sweep": {"hurst": [0.3, 0.7], "length": [100]}})
    assert out["point_seed"].tolist() == [4257214142849493825, 2249047487439546127]


def doubles(*numbers):
    return struct.pack(f"<{len(numbers)}d", *numbers)


@pytest.mark.parametrize(
    ("job", "values", "width"),
    [
        (
            {"channel": {"length": 8}, "sweep": {"snr_db": [-0.0], "profile": ["tdl-a"], "rx_antennas": [2.0]}},
            {"profile": b"TDL-A", "rx_antennas": struct.pack("<q", 2), "snr_db": doubles(0)},
            0,
        ),
        (
            {"beam": BEAM, "sweep": {"frequencies_hz": [[1e8, 2e8]], "normalise": [True]}},
            {"frequencies_hz": doubles(1e8, 2e8), "normalise": struct.pack("<q", 1)},
            0,
        ),
        ({"beam": BEAM, "sweep": {"frequencies_hz": [1e8]}}, {"frequencies_hz": doubles(1e8)}, 0),
        ({"beam": BEAM, "sweep": {"delays": [[[1] * 16, [2] * 16]]}}, {"delays": doubles(*[1] * 16, *[2] * 16)}, 16),
        (
            {"beam": {**BEAM, "directions": {}}, "sweep": {"directions": {"file": ["./sky.csv"]}}},
            {"directions.file": b"sky.csv"},
            0,
        ),
    ],
)
def test_a_hashed_seed_follows_its_definition_for_every_type(sigsweep, job, values, width):
    (sigsweep.folder / "sky.csv").write_text("az_deg,za_deg\n1,2\n")
    seed = 2**63 - 1
    assert sigsweep.run({**job, **HASHED, "seed": seed})["point_seed"].tolist() == [hashed_seed(seed, values, width)]


def test_a_hashed_point_is_the_same_in_any_sweep_and_alone(sigsweep):
    job = {"fgn": FGN, **HASHED, "seed": 5, "sweep": {"hurst": [0.3], "lags": [4]}}
    first = sigsweep.run(job)
    (seed,) = first["point_seed"]
    grown = {"lags": [2, 4], "seed": [4, 5], "hurst": {"from": 0.1, "to": 0.3, "step": 0.1}}
    out = sigsweep.run({"fgn": FGN, **HASHED, "sweep": grown})
    assert (out["point_seed"][-1], len(set(out["point_seed"]))) == (seed, 12)
    assert out["samples"][-1].tobytes() == first["samples"].tobytes()
    assert sigsweep.call("verify", "job.h5").returncode == 0
    assert sigsweep.fgn(int(seed), **FGN, hurst=0.3)["samples"].tobytes() == first["samples"].tobytes()
    alone = sigsweep.run(job, "--set", "hurst=0.3", "--set", "lags=4", "--set", f"seed={seed}")
    assert alone["samples"].tobytes() == first["samples"].tobytes()


SWEEP = {"fgn": FGN, "seed": 3, "sweep": {"hurst": [0.3, 0.4]}}


def test_independent_points_and_consecutive_seeds_are_one_job(sigsweep):
    out = sigsweep.run({**SWEEP, "independent_points": True})
    stored = sigsweep.call("show", "job.h5", "--job").stdout
    assert "point_seed" not in out
    for independent in ({}, {"independent_points": True}, {"independent_points": False}):
        assert sigsweep.attempt({**SWEEP, "point_seeds": "consecutive", **independent}).returncode == 0
    sigsweep.refused({**SWEEP, **HASHED}, "point_seeds")
    assert_identical(sigsweep.run(stored), out)
    assert sigsweep.fgn(4, **FGN, hurst=0.4)["samples"].tobytes() == out["samples"][1].tobytes()


@pytest.mark.parametrize("choice", ["shared", "hashed"])
def test_independent_points_is_refused_beside_another_choice(sigsweep, choice):
    sigsweep.refused({**SWEEP, "point_seeds": choice, "independent_points": True}, "job.cfg:", "point_seeds", choice)
    sigsweep.refused(SWEEP, "--set", flags=["--set", f"point_seeds={choice}", "--set", "independent_points=true"])


@pytest.mark.parametrize(
    ("before", "override", "after"),
    [
        ("shared", "independent_points=true", "consecutive"),
        ("consecutive", "independent_points=false", "shared"),
        ("consecutive", "point_seeds=hashed", "hashed"),
        ("hashed", "independent_points=false", "hashed"),
    ],
)
def test_an_override_changes_the_seeds_of_a_stored_job(sigsweep, before, override, after):
    wanted = sigsweep.run({**SWEEP, "point_seeds": after})
    sigsweep.run({**SWEEP, "point_seeds": before})
    assert_identical(sigsweep.run(sigsweep.call("show", "job.h5", "--job").stdout, "--set", override), wanted)


def warnings(sigsweep, job):
    """Returns the lines that `plan` prints on stderr. The job may read a/x.sigmf-meta and b/x.sigmf-meta."""
    for folder in (sigsweep.folder / "a", sigsweep.folder / "b"):
        folder.mkdir()
        (folder / save_sigmf(folder, noise(2e6, 3), rate_hz=2e6)).rename(folder / "x.sigmf-meta")
        next(folder.glob("*.sigmf-data")).rename(folder / "x.sigmf-data")
    done = sigsweep.call("plan", sigsweep.write(job))
    assert done.returncode == 0, done.stderr
    return done.stderr.splitlines()


INPUTS = {"input": ["a/x.sigmf-meta", "b/x.sigmf-meta"]}
SEARCH = {"coherent_ms": 1, "noncoherent": 1}


@pytest.mark.parametrize(
    ("job", "words"),
    [
        ({"sobol": {"count": 4}, "sweep": SEEDS}, "scramble"),
        ({"beam": BEAM, "sweep": SEEDS}, "dead_fraction"),
        ({"acquire": {**SEARCH, "recording": "a/x.sigmf-meta"}, "sweep": SEEDS}, "recording"),
        ({"channel": {"waveform": "constant", "noise_power": 0}, "sweep": SEEDS}, "noise_power"),
        (
            {"fgn": FGN, "independent_points": True, "sweep": {"hurst": [0.3, 0.4], "seed": [0, 1, 2, 3]}},
            "points 2 and 4 both get the seed 4",
        ),
        ({"fgn": FGN, **DATA_SET, "sweep": HURSTS}, "set point_seeds"),
        ({"fgn": FGN, **DATA_SET, "sweep": {**HURSTS, **SEEDS}}, "set point_seeds"),
        ({"channel": {}, **DATA_SET, "sweep": {"snr_db": {"from": 0, "to": 9}}}, "set point_seeds"),
        ({"fgn": FGN, **DATA_SET, **HASHED, "sweep": {"hurst": [0.3, 0.4]}}, "same values"),
        ({"channel": {}, **HASHED, "sweep": INPUTS}, "different names"),
        ({"fgn": FGN, "sweep": {"offset": [0, 2, 3]}}, "offset is 2 and 3, but paths is 2"),
        ({"detect": {}, "sweep_mode": "zip", "sweep": {"offset": [0, 9], "trials": [10, 5]}}, "trials is 10"),
        ({"link": {"mcs": 0, "realizations": 10}, "sweep": {"offset": [0, 9]}}, "realizations is 10"),
    ],
)
def test_points_that_repeat_each_other_get_one_warning(sigsweep, job, words):
    (line,) = warnings(sigsweep, job)
    assert line.startswith("warning: ")
    assert words in line


@pytest.mark.parametrize(
    "job",
    [
        {"fgn": FGN, "sweep": {"hurst": [0.3, 0.3], **SEEDS}},
        {"fgn": FGN, **HASHED, "sweep": {"hurst": [0.3, 0.3], **SEEDS}},
        {"sobol": {"count": 4}, "sweep": {"scramble": ["none", "owen"], **SEEDS}},
        {"sobol": {"count": 4}, "sweep": {"offset": [0, 1]}},
        {"beam": BEAM, "sweep": {"dead_fraction": [0, 0.1], **SEEDS}},
        {"acquire": {**SEARCH, "simulate": {}}, "sweep": SEEDS},
        {"channel": {"noise_power": 0}, "sweep": SEEDS},
        {"channel": {}, "sweep": INPUTS},
        {"fgn": FGN, "independent_points": True, "sweep": {"seed": [0, 2, 4], "hurst": [0.3, 0.4]}},
        {"fgn": {"store": False}, **DATA_SET, "sweep": HURSTS},
        {"fgn": FGN, **DATA_SET, **HASHED, "sweep": HURSTS},
        {"fgn": FGN, **DATA_SET, "independent_points": True, "sweep": HURSTS},
        {"fgn": FGN, **DATA_SET, "sweep": {**HURSTS, "seed": {"from": 0, "to": 1000}}},
        {"detect": {}, **DATA_SET, "sweep": {"cn0_dbhz": {"from": 30, "to": 40}}},
        {"fgn": {}, "sweep": {"offset": [0, 2, 4], "paths": [1, 2], "hurst": [0.3, 0.4]}},
        {"fgn": FGN, "sweep_mode": "zip", "sweep": {"offset": [0, 1], "hurst": [0.3, 0.4]}},
    ],
)
def test_an_ordinary_job_gets_no_warning(sigsweep, job):
    assert warnings(sigsweep, job) == []


def test_a_quiet_run_on_two_ranks_warns_once(sigsweep):
    sigsweep.run({"sobol": {"count": 4}, "sweep": SEEDS}, "--quiet", ranks=2)
    assert sigsweep.done.stderr.count("warning: seed is swept") == 1
