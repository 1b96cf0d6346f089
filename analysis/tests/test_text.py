"""Tests of arrays of text and of warnings about a point, with the workload of tests/roster.c."""

import h5py
import numpy as np
import pytest
import xarray as xr
from driver import assert_identical, load

import sigsweep
from sigsweep.__main__ import main
from sigsweep._binding import loader

MIXED = {"roster": {}, "sweep": {"width": [0, 4, 2], "teams": [3, 2]}}
MEMBERS = {0: [""] * 5, 2: ["x0", "1", "x2", "3", "x4"], 4: ["xxx0", "1", "xxx2", "3", "xxx4"]}


@pytest.fixture
def roster(program):
    """A driver of the program that has the workload."""
    program.program = program.program.parent / "tests" / "sigsweep_with_roster"
    return program


@pytest.fixture
def roster_device(device, roster, monkeypatch):
    """The device of the library's tests, while the package uses the library that has the workload."""
    monkeypatch.setenv("SIGSWEEP_LIBRARY", str(roster.program.with_name("libsigsweep_with_roster.so")))
    loader.library.cache_clear()
    yield device
    loader.library.cache_clear()


def widths(*values):
    return {"roster": {}, "sweep": {"width": list(values)}}


def test_a_file_holds_null_padded_text_as_wide_as_the_longest(roster):
    arrays = roster.run(MIXED)
    assert arrays["member_name"].dtype == "S4"
    assert arrays["member_name"][::2].astype(str).tolist() == [MEMBERS[0], MEMBERS[4], MEMBERS[2]]
    assert arrays["team_name"][4:].tolist() == [[b"x0", b"1", b"x2"], [b"x0", b"1", b""]]
    with h5py.File(roster.output) as file:
        stored = file["motto"].id.get_type()
        assert (stored.get_strpad(), stored.get_cset()) == (h5py.h5t.STR_NULLPAD, h5py.h5t.CSET_UTF8)
        assert not [name for name in file if "byte" in name]
    assert roster.call("verify", "job.h5").returncode == 0
    assert roster.call("show", "job.h5", "--csv").stdout.startswith("width,teams\n")
    assert "  member_name[member]:" in roster.call("help", "roster").stdout


def test_a_file_without_text_has_no_trace_of_it(roster):
    roster.run({"roster": {}})
    with h5py.File(roster.output) as file:
        assert set(file) == {"point", "team", "member", "number", "rank", "is_odd", "progress"}
        assert (file["progress"].attrs["axes"], file["progress"].attrs["slabs"]) == ("team member", "number")
        assert file["progress/lengths"][()].tolist() == [[3, 5]]
    assert roster.call("verify", "job.h5").returncode == 0


@pytest.mark.parametrize("name", ["member_name", "team_name"])
def test_damaged_text_is_found_and_repaired(roster, name):
    intact = roster.run(MIXED)
    with h5py.File(roster.output, "r+") as file:
        file[name][4, 1] = b"?"
    assert roster.call("verify", "job.h5").returncode == 1
    assert roster.attempt(MIXED).returncode == 0
    assert_identical(load(roster.output), intact)


@pytest.mark.parametrize(("old", "new"), [((2, 4), (2, 0)), ((2, 0), (4, 2)), ((0,), (4, 0)), ((4, 0), (0,))])
def test_points_are_reused_between_jobs_of_different_widths(roster, old, new):
    fresh = roster.run(widths(*new))
    roster.run(widths(*old), "--quiet")
    roster.output.rename("old.h5")
    assert_identical(roster.run(widths(*new), "--reuse", "old.h5"), fresh)
    assert "reused 1 of" in roster.done.stderr


def test_files_with_and_without_text_join(roster):
    for width, teams in ((0, 4), (4, 2), (2, 3)):
        roster.run({"roster": {"width": width, "teams": teams}})
        roster.output.rename(f"{width}.h5")
    results = sigsweep.open_many(["0.h5", "4.h5", "2.h5"])
    assert results.team_name.values.tolist() == [[""] * 4, ["xxx0", "1", "", ""], ["x0", "1", "x2", ""]]
    assert results.motto.values.tolist() == [["", ""], ["=café", "=c"], ["=café", "=c"]]
    np.testing.assert_array_equal(results["rank"][1:], [[0, 1, np.nan, np.nan], [0, 1, 2, np.nan]])
    np.testing.assert_array_equal(results.is_odd[:2], [[0, 1, 0, 1], [0, 1, np.nan, np.nan]])
    assert main(["export", "0.h5", "4.h5", "-o", "table.csv"]) == main(["report", "0.h5", "4.h5"]) == 0


def test_unfinished_text_is_empty(roster):
    roster.run(widths(0, 2))
    with h5py.File(roster.output, "r+") as file:
        file["progress/finished"][:] = 0
        file["progress/checksum"][10] = 0
    results = sigsweep.open("job.h5")
    assert results.member_name.values.tolist() == [MEMBERS[0], ["x0", "1", "", "", "x4"]]
    assert set(results.team_name.values.flat) == {""}


def test_compute_gives_the_text_of_the_file(roster, roster_device):
    roster.run(MIXED)
    xr.testing.assert_equal(sigsweep.compute(MIXED, device=roster_device), sigsweep.open("job.h5"))


@pytest.mark.parametrize("xp", ["numpy", "torch"])
def test_a_simulator_gives_text_as_numpy_arrays(roster_device, xp):
    simulator = sigsweep.Simulator("roster", device=roster_device, xp=pytest.importorskip(xp), width=4)
    arrays, batches = simulator(), list(simulator.batches())
    assert isinstance(arrays["motto"], np.ndarray)
    assert (arrays["motto"].tolist(), arrays["member_name"].tolist()) == (["=café", "=c"], MEMBERS[4])
    assert np.concatenate([batch["member_name"] for batch in batches]).tolist() == MEMBERS[4]
    assert batches[1].start == {"member": 2}
    assert set(simulator(width=0)) == {"number", "rank", "is_odd"}


@pytest.mark.parametrize("store", [False, True])
def test_a_function_gets_text_and_its_job_warns(roster, roster_device, store):
    (roster.folder / "f.py").write_text(
        "def f(batch):\n"
        "    return {'hit': batch['member_name'] == 'x2' if 'member_name' in batch else batch['number'] < 0}\n"
    )
    job = widths(0, 2, 4) | {"roster": {"store": store, "complaint": 1}, "reduce": {"function": "f.py:f"}}
    with pytest.warns(sigsweep.JobWarning, match="complaint"):
        results = sigsweep.compute(job, device=roster_device)
    assert results.hit.values.tolist() == [0, 0.2, 0]
    assert results.team_name.values[:, 0].tolist() == ["", "x0", "xxx0"]
    assert "member_name" not in results if not store else results.member_name[1].values.tolist() == MEMBERS[2]


def test_each_warning_is_printed_once_without_control_characters(roster):
    job = {"roster": {}, "sweep": {"teams": [1, 2], "complaint": [0, 7, 8]}}
    roster.run(job, "--quiet")
    wanted = "warning: complaint?7\nwarning: complaint?8\n"
    assert roster.done.stderr == roster.call("plan", "job.cfg").stderr == wanted


def test_only_ten_warnings_are_printed(roster):
    roster.write({"roster": {}, "sweep": {"complaint": list(range(1, 31))}})
    lines = roster.call("plan", "job.cfg").stderr.splitlines()
    assert lines[9:] == ["warning: complaint?10", "warning: this job has more warnings, which are not shown"]


def test_a_simulator_warns_of_the_current_call_alone(roster_device):
    simulator = sigsweep.Simulator("roster", device=roster_device)
    for complaint in (3, 4):
        with pytest.warns(sigsweep.JobWarning) as caught:
            simulator(complaint=complaint)
        assert [str(each.message) for each in caught] == [f"complaint?{complaint}"]
