"""Tests input that is just past the limits of docs/limits.md, and ranges that are too long to be stored."""

import h5py
import numpy as np
import pytest

BEAM = {"model": "rts", "frequencies_hz": 1.5e8, "directions": {"sobol": 1}}
MILLION_VALUES = {"from": 0.1, "to": 0.9, "count": 10**6}
TILE_ROW = "1," * 15 + "1\n"


@pytest.mark.parametrize(
    ("words", "job"),
    [
        ("100 characters", "a" * 101 + " = 1;"),
        ("1200000 values", "a = [" + "1," * 1_200_000 + "1];"),
        ("1000001 points", {"fgn": {}, "sweep": {"hurst": {**MILLION_VALUES, "count": 10**6 + 1}}}),
        ("1000000 points", {"fgn": {}, "sweep": {"hurst": MILLION_VALUES, "horizon": MILLION_VALUES}}),
        ("below 1, not 1", {"fgn": {}, "sweep": {"hurst": {**MILLION_VALUES, "to": 1}}}),
        ("length cannot be", {"fgn": {}, "sweep": {"length": {"from": 1, "to": 7501, "count": 5001}}}),
        (
            "(at doppler_min_hz = 20000)",
            {"acquire": {"simulate": {}}, "sweep": {"doppler_min_hz": {**MILLION_VALUES, "to": 2e4}}},
        ),
        ("raise batch", {"fgn": {"paths": 1e9, "batch": 1}}),
        ("stored as text", {"beam": BEAM, "sweep": {"delays": [[[0] * 16] * 21], "dead_fraction": MILLION_VALUES}}),
        ("1024", {"acquire": {"simulate": {"prns": [1] * 1025}}}),
        ("limit is 4096", {"link": {"mcs": 0, "profile": "TDL-A", "delay_spread_s": 1e-4}}),
        ("65536 values", {"beam": {**BEAM, "frequencies_hz": [1e8] * 65537}}),
        ("40000000", {"beam": {**BEAM, "tiles": 40001, "frequencies_hz": [1e8] * 1000}}),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "",
)
def test_a_job_past_a_limit_is_refused(sigsweep, words, job):
    sigsweep.refused(job, "job.cfg", words)


@pytest.mark.parametrize(
    ("words", "text"),
    [("65536 tiles", TILE_ROW * 65537), ("100 rows", "title\n" * 100 + TILE_ROW), ("256 KiB", "\n" * 2**18 + TILE_ROW)],
    ids=["tiles", "rows", "bytes"],
)
def test_a_table_past_a_limit_is_refused(sigsweep, words, text):
    (sigsweep.folder / "t.csv").write_text(text)
    sigsweep.refused({"beam": {**BEAM, "delays": "t.csv"}}, "t.csv", words)


def test_too_many_modes_are_refused(sigsweep):
    with h5py.File(sigsweep.folder / "c.h5", "w") as file:
        file.create_dataset("modes", (3, 2**20 + 1), "f8")
    sigsweep.refused({"beam": {**BEAM, "model": "fee", "coefficients": "c.h5"}}, "limit is 1048576")


@pytest.mark.parametrize(("item", "count"), [("{}", 250_000), ("1", 1_000_001)])
def test_metadata_with_too_many_objects_or_values_is_refused(sigsweep, item, count):
    (sigsweep.folder / "x.sigmf-meta").write_text("[" + ",".join([item] * count) + "]")
    sigsweep.refused({"acquire": {"recording": "x.sigmf-meta"}}, "250000 objects", "1000000 values")


def test_long_ranges_give_exact_decimal_values(sigsweep):
    count = 4201
    sweep = {"mean": {"from": -0.7, "to": 3.5, "step": 0.001}, "seed": {"from": 1, "to": count, "count": count}}
    out = sigsweep.run({"sobol": {"count": 1, "store": False}, "sweep_mode": "zip", "sweep": sweep})
    assert out["mean"].tolist() == (np.arange(-700, 3501) / 1000).tolist()
    assert out["seed"].tolist() == list(range(1, count + 1))
