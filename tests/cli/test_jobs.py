"""Tests the syntax of job files, overrides with --set, and sweeps."""

import json
import os

import h5py
import numpy as np
import pytest
from driver import assert_close, assert_identical, load, settings
from gps import noise, save_sigmf
from scipy.stats import qmc

TEXT = """seed = 6000000000L;
acquire = {
  prns = [3, 4, 5];
  coherent_ms = 1;
  noncoherent = 2;
  doppler_max_hz = 500.0;
  doppler_min_hz = -500.0;
  method = "exact";
  simulate = { sample_rate = 2000000.0; };
};
"""
SMALL = {
    "simulate": {"sample_rate": 1.1e6, "prns": 3, "cn0_dbhz": 50},
    "prns": "3-4",
    "coherent_ms": 1,
    "noncoherent": 2,
    "doppler_min_hz": -500,
    "doppler_max_hz": 500,
}


def test_every_spelling_gives_the_same_result(sigsweep):
    wanted = sigsweep.run(TEXT)
    edits = [
        ("000L", "000"),
        ("6000000000L", "6e9"),
        ("2000000.0", "2e6"),
        ("2000000.0", "2000000"),
        ("= 2;", "= 2.0;"),
        ("[3, 4, 5]", "(5, 3.0, 4, 4,)"),
        ("[3, 4, 5]", '" 3 - 4; 5"'),
        ("\n", "\r\n"),
        ("\n", ' # café "\r'),
        (";", ""),
        (" = ", ":\t"),
        ('"exact"', '"EXACT"'),
        ("seed", '\ufeff/* a\n"b */seed'),
        ("};\n};\n", "};\n}; // end"),
    ]
    for old, new in edits:
        assert_identical(sigsweep.run(TEXT.replace(old, new)), wanted)
    other = sigsweep.run(TEXT.replace("6000000000L", str(6_000_000_000 - 2**32)))
    assert (other["caf_peak"] != wanted["caf_peak"]).all()


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("coherent_ms", "coherent", [":4:", '"coherent"', 'mean "coherent_ms"']),
        ("method", "Method", [":8:", 'mean "method"']),
        ("method", "cn0_dbhz", [":8:", "simulate.cn0_dbhz"]),
        ("method", "seed", [":8:", "outside"]),
        ("seed", "batch", [":1:", "inside"]),
        ("acquire", "aquire", [":2:", 'mean "acquire"']),
        ("= 2;", "= 2.5;", [":5:", "noncoherent", "2.5"]),
        ("= 2;", "= 0;", [":5:", "1 to 100000"]),
        ("= 2;", "= 010;", [":5:", "leading zeros"]),
        ("= 2;", "= 0x10;", [":5:", "0x10"]),
        ("= 2;", "= [2, 3];", [":5:", "sweep"]),
        ("= 2;", '= "2";', [":5:", "integer"]),
        ("= 2;", "= true;", [":5:", "integer"]),
        ("= 500.0", "= 500,5", [":6:", "point for decimals"]),
        ("= 500.0", "= 1e999", [":6:", "range"]),
        ("= 500.0", "= .", [":6:"]),
        ("= 500.0", "= 5kHz", [":6:", "5kHz"]),
        ("-500.0", "\u2212500.0", [":7:", "ASCII"]),
        ("6000000000L;", "", [":2:", "missing before acquire"]),
        ('"exact"', "exact", [":8:", "quotes"]),
        ('"exact"', '"slow"', [":8:", '"fast" or "exact"']),
        ('"exact"', '"ex" "act"', [":8:", "two strings"]),
        ('"exact"', '"exact', [":8:", "not closed"]),
        ('"exact"', '"C:\\new"', [":8:", "backslash"]),
        ("[3, 4, 5]", "[1,000]", [":3:", "separators"]),
        ("[3, 4, 5]", "[]", [":3:", "empty"]),
        ("[3, 4, 5]", '"5-3"', [":3:", "5-3"]),
        ("[3, 4, 5]", '"1-99999999999999999999"', [":3:", "210"]),
        ("6000000000L", "9223372036854775808", [":1:", "range"]),
        ("6000000000L", "9007199254740993.0", [":1:", "without a point"]),
        ("6000000000L", "-1", [":1:", "seed"]),
        ("{ sample_rate = 2000000.0; }", "3", [":9:", "group"]),
        ("simulate = {", "simulate.prns = {", [":9:", "nests"]),
        ("noncoherent", "coherent_ms", [":5:", "duplicate"]),
        ("};\n};\n", "};\n", ["still open"]),
        ("seed", "/* seed", [":1:", "comment"]),
        ("seed", '@include "other.cfg"\nseed', [":1:", "@include"]),
        (TEXT, "", ["workload"]),
        (TEXT, TEXT + "fgn = {};", ["acquire and fgn"]),
        (TEXT, "x = " + "[" * 50, ["16 deep"]),
        (TEXT, "".join(f"a{i} = 1;" for i in range(5000)), ["4096 names"]),
        (TEXT, " " * 16_000_001, ["16 MB"]),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "",
)
def test_a_mistake_is_named_with_its_line(sigsweep, old, new, words):
    sigsweep.refused(TEXT.replace(old, new), "job.cfg", *words)


def test_a_file_that_is_not_text_is_refused(sigsweep):
    sigsweep.refused(TEXT.encode("utf-16"), "job.cfg", "UTF-8")


@pytest.mark.parametrize(
    ("sweep", "words"),
    [
        ("noncoherent = [1, 0];", ["noncoherent", "not 0"]),
        ("doppler_min_hz = [0, 900];", ["above", "(at doppler_min_hz = 900)"]),
        ("noncoherent = [];", ["no values"]),
        ("prns = [1, 2];", ["prns cannot be swept"]),
        ("store_caf = [true];", ["store_caf cannot be swept"]),
        ("noncoherent = { from = 1; to = 2; count = 3; };", ["1.5"]),
        ("start_s = { from = 0; to = 1; step = 0; };", ["step"]),
        ("start_s = { from = 0; to = 1; };", ["step or count"]),
        ("start_s = { from = 0; to = 1; count = 3; log = true; };", ["log"]),
        ("seed = { from = 1e18; to = 1000000000000000003; count = 3; };", ["seed", "integer"]),
        ("seed = { from = 9007199254740993.0; to = 1e16; count = 2; };", ["without a point"]),
        ("start_s = { from = 0; until = 1; };", ["until"]),
        ("seed = { from = 0; to = 1e12; step = 1; };", ["1000000"]),
        ("seed = { from = 0; to = 1000; step = 1; }; batch = { from = 1; to = 1000; step = 1; };", ["1000000 points"]),
    ],
)
def test_a_faulty_sweep_is_refused_before_any_point_runs(sigsweep, sweep, words):
    sigsweep.refused(TEXT + f"sweep = {{ {sweep} }};", "job.cfg:11:", *words)


def test_a_grid_point_equals_the_job_run_alone_and_is_padded_with_zeros(sigsweep):
    job = {**SMALL, "store_caf": True}
    out = sigsweep.run({"acquire": job, "sweep": {"simulate": {"cn0_dbhz": [45, 50.5]}, "coherent_ms": [3, 1, 2]}})
    assert out["simulate.cn0_dbhz"].tolist() == [45] * 3 + [50.5] * 3
    assert out["coherent_ms"].tolist() == [3, 1, 2] * 2
    assert out["doppler_count"].tolist() == [13, 5, 9] * 2
    assert out["delay_count"].tolist() == [3300, 1100, 2200] * 2
    alone = sigsweep.acquire(**{**job, "coherent_ms": 2, "simulate": {**SMALL["simulate"], "cn0_dbhz": 50.5}})
    for name, array in alone.items():
        swept = out[name] if name == "prn" else out[name][5]
        padded = (
            np.pad(array, [(0, big - own) for big, own in zip(swept.shape, array.shape, strict=True)])
            if array.ndim
            else array
        )
        assert np.array_equal(swept, padded), name


@pytest.mark.parametrize(
    ("span", "values"),
    [
        ({"from": 0.1, "to": 0.3, "step": 0.1}, [0.1, 0.2, 0.3]),
        ({"from": -0.3, "to": 0.15, "step": 0.1}, [-0.3, -0.2, -0.1, 0, 0.1]),
        ({"from": 2, "to": 1, "count": 4}, [2, 1.66666666666667, 1.33333333333333, 1]),
        ({"from": 1, "to": 1e-3, "count": 4, "log": True}, [1, 0.1, 0.01, 0.001]),
    ],
)
def test_ranges_give_exact_decimal_values(sigsweep, span, values):
    out = sigsweep.run({"acquire": SMALL, "sweep": {"simulate": {"doppler_hz": span}}})
    assert out["simulate.doppler_hz"].tolist() == values


def test_zip_pairs_the_lists_and_independent_points_add_their_index_to_the_seed(sigsweep):
    job = {
        "seed": 2**63 - 9,
        "acquire": SMALL,
        "sweep_mode": "zip",
        "independent_points": True,
        "sweep": {"method": ["fast", "Exact"], "simulate": {"prns": [[3], [4, 3]], "cn0_dbhz": [[50], [51, 52]]}},
    }
    out = sigsweep.run(job)
    assert out["method"].tolist() == [b"fast", b"exact"]
    assert out["simulate.prns"].tolist() == [b"[3]", b"[4, 3]"]
    simulated = {**SMALL["simulate"], "prns": [4, 3], "cn0_dbhz": [51, 52]}
    alone = sigsweep.acquire(seed=2**63 - 8, **{**SMALL, "simulate": simulated, "method": "exact"})
    assert out["caf_peak"][1].tolist() == alone["caf_peak"].tolist()
    sigsweep.refused({**job, "sweep": {"seed": [1, 2], "batch": [1, 2, 3]}}, "zip", "2 values", "has 3")


def test_a_sobol_sweep_follows_the_sequence_through_ranges_and_lists(sigsweep):
    sweep = {
        "hurst": {"from": 0.1, "to": 0.9},
        "horizon": {"from": 1e-3, "to": 10, "log": True},
        "seed": {"from": 13, "to": 10},
        "process": ["fgn", "fbm"],
        "length": {"from": 8, "to": 127, "log": True},
    }
    job = {"fgn": {"paths": 2}, "sweep": sweep, "sweep_mode": "sobol", "sweep_points": 64}
    out, u = sigsweep.run(job), qmc.Sobol(5, scramble=False).random(64).T
    assert_close(out["hurst"], 0.1 + 0.8 * u[0], relative=1e-14)
    assert_close(out["horizon"], 1e-3 * 1e4 ** u[1], relative=1e-14)
    assert out["seed"].tolist() == (13 - np.floor(4 * u[2])).tolist()
    assert out["process"].tolist() == [b"fbm" if fraction >= 0.5 else b"fgn" for fraction in u[3]]
    assert out["length"].tolist() == np.floor(2 ** (3 + 4 * u[4])).tolist()
    values = {name: out[name][37].item() for name in sweep}
    alone = sigsweep.fgn(**{**values, "process": values["process"].decode()}, paths=2)
    assert np.array_equal(out["samples"][37, :, : values["length"]], alone["samples"])

    sigsweep.refused({**job, "sweep_mode": "grid"}, "sweep_points", "sobol")
    sigsweep.refused({"fgn": {}, "sweep": sweep, "sweep_mode": "sobol"}, "sweep_points", "sobol")
    sigsweep.refused({**job, "sweep": {"hurst": {"from": 0.5, "to": 1}}}, "job.cfg:5", "hurst", "not 1")


def test_set_overrides_a_parameter_and_takes_it_out_of_the_sweep(sigsweep):
    simulated = {**SMALL["simulate"], "prns": [3, 9], "cn0_dbhz": [50, 47]}
    wanted = sigsweep.run({"seed": 8, "acquire": {**SMALL, "simulate": simulated, "method": "exact", "prns": "1-3,9"}})
    flags = [
        "--set",
        "seed=8",
        "--set=method=exact",
        "--set",
        "acquire.prns=1-3,9",
        "--set",
        "simulate.prns=[3,9]",
        "--set",
        "simulate.cn0_dbhz = [50, 47]",
    ]
    assert_identical(sigsweep.run({"acquire": SMALL, "sweep": {"seed": [1, 2]}}, *flags), wanted)
    for word, cause in (
        ("batch", "NAME=VALUE"),
        ("bach=1", 'mean "batch"'),
        ("batch=1;seed=2", "integer"),
        ("delay_max_s=1", "delays end"),
        ("simulate=1", "one by one"),
    ):
        sigsweep.refused({"acquire": SMALL}, "--set", cause, flags=["--set", word])


def test_input_paths_are_relative_to_the_job_file_and_the_stored_job_runs_anywhere(sigsweep):
    inner = sigsweep.folder / 'a "quoted" folder'
    inner.mkdir()
    save_sigmf(inner, noise(2.5e6, 4))
    search = {name: value for name, value in SMALL.items() if name != "simulate"}
    job = {
        "output": "job.h5",
        "acquire": {"recording": "x.sigmf-meta", **search, "start_s": 1e-3 / 3},
        "sweep": {"false_alarm": {"from": 0.1, "to": 1e-3, "count": 2, "log": True}, "conjugate": [True, False]},
    }
    sigsweep.write(job).rename(inner / "inner.cfg")
    assert sigsweep.call("run", inner / "inner.cfg", "--device", sigsweep.device).returncode == 0
    first, stored = load(sigsweep.output), sigsweep.call("show", "job.h5", "--job").stdout
    assert_identical(sigsweep.run(stored), first)
    assert sigsweep.call("show", "job.h5", "--job").stdout == stored


def stored_parameters(sigsweep):
    with h5py.File(sigsweep.output) as file:
        return json.loads(file.attrs["parameters"]), file["progress"].attrs["table_axis"]


def test_the_json_of_the_job_is_nested_like_the_job_file_and_keeps_every_digit(sigsweep):
    sweep = {
        "start_s": [0.1 + 0.2],
        "simulate": {"cn0_dbhz": [[50], 40], "doppler_hz": {"from": 0.1, "to": 10, "count": 2, "log": True}},
        "seed": {"from": 2**63 - 2, "to": 2**63 - 1, "step": 1},
    }
    sigsweep.run({"acquire": SMALL, "sweep": sweep, "output": "job.h5"})
    stored, table_axis = stored_parameters(sigsweep)
    assert (list(stored["sweep"].items()), table_axis) == (list(sweep.items()), "prn")
    acquire = stored.pop("acquire")
    assert stored == {"sweep_mode": "grid", "point_seeds": "shared", "independent_points": False, "sweep": sweep}
    assert acquire["simulate"] == {"sample_rate": 1.1e6, "prns": 3, "data_bits": True}
    assert (acquire["prns"], acquire["method"], "start_s" in acquire) == ([3, 4], "fast", False)


def test_the_json_of_the_job_holds_rows_and_a_path_that_is_not_utf_8(sigsweep):
    (sigsweep.folder / os.fsdecode(b"\xe9.csv")).write_text("az_deg,za_deg\n1,2\n")
    beam = {"model": "mwa_pb", "frequencies_hz": [1e8], "delays": [[1] * 16, [2] * 16], "directions": {"file": "?.csv"}}
    sigsweep.run(settings({"beam": beam}).encode().replace(b"?", b"\xe9"))
    stored, table_axis = stored_parameters(sigsweep)
    wanted = {**beam, "amplitudes": [1] * 16, "directions": {"file": f"{sigsweep.folder}/\\xe9.csv"}}
    assert ({name: stored["beam"][name] for name in wanted}, table_axis) == (wanted, "")


WAVEFORM = {"waveform": "qpsk", "amplitude": 1000, "length": 61440, "sample_rate": 30.72e6}
TRIAL = {"trials": 1, "coherent_ms": 1, "doppler_max_hz": 0}


@pytest.mark.parametrize(
    ("job", "defaults", "absent"),
    [
        ({"channel": {}}, {**WAVEFORM, "snr_db": 20, "profile": "none", "phase_noise": "none"}, ["batch"]),
        ({"channel": {}, "sweep": {"noise_power": [1, 2], "doppler_hz": [0]}}, WAVEFORM, ["snr_db"]),
        ({"channel": {"input": "x"}}, {"snr_db": 20}, list(WAVEFORM)),
        ({"detect": TRIAL}, {"noncoherent": 1, "fading": "none"}, ["dwell_ms"]),
        ({"detect": TRIAL, "sweep": {"dwell_ms": [1, 2]}}, {"fading": "none"}, ["noncoherent"]),
        ({"link": {"mcs": 0, "realizations": 1}}, {"mcs_table": 1, "prbs": 25}, ["waveform", "payload_bits"]),
        ({"link": {"payload_bits": 8, "coded_bits": 48}}, {"waveform": "qpsk"}, ["mcs", "mcs_table", "prbs"]),
        ({"fgn": {}}, {"length": 4096}, ["horizon", "batch"]),
    ],
)
def test_the_stored_job_has_the_constant_defaults_that_apply_and_is_the_same_job(sigsweep, job, defaults, absent):
    workload = next(iter(job))
    if "input" in job[workload]:
        job = {workload: {"input": save_sigmf(sigsweep.folder, noise(2e6, 1), rate_hz=2e6)}}
    out = sigsweep.run(job)
    stored, text = stored_parameters(sigsweep)[0][workload], sigsweep.call("show", "job.h5", "--job").stdout
    assert {name: stored[name] for name in defaults} == defaults
    assert [name for name in [*defaults, *absent] if f" {name} = " in text.split("\nsweep =")[0]] == list(defaults)
    assert not set(absent) & set(stored)
    assert sigsweep.attempt(text).returncode == 0
    assert_identical(sigsweep.run(text), out)
