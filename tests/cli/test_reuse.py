"""Growing a study: `run --reuse` copies the matching points of an old result, and gives the bits of a fresh run."""

import re
import shutil
import signal

import fits
import h5py
import pytest
from driver import ROOT, assert_identical, load, units_done, wait_until
from gps import noise, save_sigmf
from study import STUDY, assert_resumes, become_another_build, plain_result

FGN = {"length": 100, "paths": 7, "batch": 3}
SEARCH = {"prns": "1-2", "coherent_ms": 1, "noncoherent": 1, "store_caf": True, "batch": 9}
GROWN_STUDY = {**STUDY, "sweep": {**STUDY["sweep"], "hurst": [0.1, *STUDY["sweep"]["hurst"]]}}

# Each case is an old job, the job that grows out of it, and how many of its points are reused.
GROWTH = {
    "a fixed value becomes swept, and the arrays get wider": (
        {"fgn": FGN, "sweep": {"hurst": [0.2, 0.4]}},
        {"fgn": FGN, "sweep": {"length": [300, 100, 20], "hurst": [0.4, 0.3, 0.2]}},
        "2 of 9",
    ),
    "a swept value becomes fixed, and the arrays get narrower": (
        {"fgn": FGN, "sweep": {"paths": [7, 30], "length": [100, 300]}},
        {"fgn": FGN},
        "1 of 1",
    ),
    "a default is written out": ({"fgn": FGN}, {"fgn": FGN, "sweep": {"seed": [1, 0], "offset": [0]}}, "1 of 2"),
    "consecutive seeds follow the order of the points": (
        {"fgn": FGN, "independent_points": True, "sweep": {"hurst": [0.2, 0.4, 0.6]}},
        {"fgn": FGN, "point_seeds": "consecutive", "sweep": {"hurst": [0.2, 0.3, 0.4, 0.6]}},
        "1 of 4",
    ),
    "hashed seeds do not": (
        {"fgn": FGN, "point_seeds": "hashed", "sweep": {"hurst": [0.2, 0.6], "paths": [7]}},
        {"fgn": FGN, "point_seeds": "hashed", "sweep": {"paths": [2, 7], "hurst": [0.6, 0.4, 0.2]}},
        "2 of 6",
    ),
    "another seed shares nothing": ({"fgn": FGN, "seed": 1}, {"fgn": FGN, "seed": 2}, "0 of 1"),
    "nor does another workload": ({"sobol": {"count": 8}}, {"fgn": FGN}, "0 of 1"),
    "acquire": (
        {"acquire": {"simulate": {"sample_rate": 2e6}, **SEARCH}, "sweep": {"noncoherent": [2]}},
        {"acquire": {"simulate": {"sample_rate": 2e6}, **SEARCH}, "sweep": {"coherent_ms": [2, 1], "noncoherent": [2]}},
        "1 of 2",
    ),
    "beam": (
        {
            "beam": {
                "model": "mwa_pb",
                "frequencies_hz": [1e8, 2e8],
                "directions": {"sobol": 50},
                "batch": 20,
                "tiles": 1,
            }
        },
        {
            "beam": {"model": "mwa_pb", "frequencies_hz": [1e8, 2e8], "batch": 20},
            "sweep": {"tiles": [3, 1], "directions": {"sobol": [70, 50]}},
        },
        "1 of 4",
    ),
    "channel": (
        {"channel": {"length": 200, "measure_ber": True, "realizations": 5, "batch": 2}},
        {"channel": {"measure_ber": True, "realizations": 5, "batch": 2}, "sweep": {"length": [500, 200]}},
        "1 of 2",
    ),
    "detect": (
        {"detect": {"trials": 3, "coherent_ms": 1, "doppler_max_hz": 0, "cn0_dbhz": 40}},
        {"detect": {"coherent_ms": 1, "doppler_max_hz": 0}, "sweep": {"trials": [5, 3], "cn0_dbhz": [38, 40]}},
        "1 of 4",
    ),
    "link": (
        {"link": {"mcs": 4, "prbs": 1, "realizations": 5, "batch": 2, "store": True}},
        {"link": {"mcs": 4, "realizations": 5, "batch": 2, "store": True}, "sweep": {"prbs": [2, 1]}},
        "1 of 2",
    ),
    "sobol": (
        {"sobol": {"count": 100, "dimensions": 2, "batch": 30}},
        {"sobol": {"count": 100, "batch": 30}, "sweep": {"dimensions": [5, 2]}},
        "1 of 2",
    ),
}


def save_as_old(sigsweep, job):
    sigsweep.run(job)
    return sigsweep.output.rename(sigsweep.folder / "old.h5")


def assert_reuses(sigsweep, job, wanted, count, old="old.h5", **options):
    done = sigsweep.attempt(job, "--reuse", old, "--quiet", **options)
    assert (done.returncode, f"reused {count} point" in done.stderr) == (0, True), done.stderr
    assert_identical(load(sigsweep.output), wanted)
    assert sigsweep.call("verify", "job.h5").returncode == 0
    return done.stderr


@pytest.mark.parametrize("case", GROWTH)
def test_a_grown_job_has_the_bits_of_a_fresh_run(sigsweep, case):
    old_job, job, count = GROWTH[case]
    wanted, old = plain_result(sigsweep, job), save_as_old(sigsweep, old_job)
    before = old.read_bytes()
    assert_reuses(sigsweep, job, wanted, count)
    assert old.read_bytes() == before


@pytest.mark.parametrize("directions", [{"image": "image.fits"}, {"sky": "map.fits"}])
def test_a_night_grows_by_an_observation_with_more_tiles(sigsweep, directions):
    fits.save_study(sigsweep)
    beam = {"model": "mwa_pb", "average_tiles": True, "batch": 200, "directions": directions}
    job = {"beam": beam, "sweep": {"metafits": ["b.metafits", "a.metafits"]}}
    wanted = plain_result(sigsweep, job)
    save_as_old(sigsweep, {"beam": {**beam, "metafits": "a.metafits"}})
    assert_reuses(sigsweep, job, wanted, "1 of 2")


def test_reused_points_are_not_computed(sigsweep):
    wanted = plain_result(sigsweep, GROWN_STUDY)
    save_as_old(sigsweep, STUDY)
    done = sigsweep.attempt(GROWN_STUDY, "--reuse", "old.h5", ranks=3)
    assert "resuming: 84 units done, 0 of them to re-read" in done.stderr
    assert "100%  21 units" in done.stderr
    assert_identical(load(sigsweep.output), wanted)


def test_only_the_finished_points_of_an_incomplete_result_are_reused(sigsweep):
    job = {"fgn": FGN, "sweep": {"hurst": [0.2, 0.4]}}
    wanted = plain_result(sigsweep, job)
    for _ in range(4):
        sigsweep.attempt(job, "-o", "old.h5", "--time-limit", "1e-9")
    assert_reuses(sigsweep, job, wanted, "1 of 2")


@pytest.mark.parametrize(("name", "index"), [("samples", (1, 6, 99)), ("variance", 1), ("progress/checksum", 4)])
def test_a_damaged_point_is_computed_again(sigsweep, name, index):
    job = {"fgn": FGN, "sweep": {"hurst": [0.2, 0.4, 0.6]}}
    wanted = plain_result(sigsweep, job)
    with h5py.File(save_as_old(sigsweep, job), "r+") as file:
        file[name][index] = 7
    assert "warning: 1 of the points in old.h5 did not match" in assert_reuses(sigsweep, job, wanted, "2 of 3")


def test_inputs_match_by_their_contents(sigsweep):
    raw = {"datatype": "cf32_le", "sample_rate": 2e6, **SEARCH}
    samples = noise(2e6, 6).astype("<c8").reshape(3, -1)
    for name, part in zip("ab", samples, strict=False):
        (sigsweep.folder / name).write_bytes(part.tobytes())
    save_as_old(sigsweep, {"acquire": raw, "sweep": {"recording": ["a", "b"]}})
    (sigsweep.folder / "a").rename(sigsweep.folder / "renamed")
    (sigsweep.folder / "b").write_bytes(samples[2].tobytes())
    job = {"acquire": raw, "sweep": {"recording": ["b", "renamed"]}}
    assert_reuses(sigsweep, job, plain_result(sigsweep, job), "1 of 2")


def test_a_change_in_the_middle_of_a_recording_is_seen(sigsweep):
    save_sigmf(sigsweep.folder, noise(2e6, 200), rate_hz=2e6)
    job = {"acquire": {"recording": "x", "start_s": 0.1, **SEARCH}}
    save_as_old(sigsweep, job)
    with (sigsweep.folder / "x.sigmf-data").open("r+b") as data:
        data.seek(1_600_800)
        data.write(bytes(8))
    assert_reuses(sigsweep, job, plain_result(sigsweep, job), "0 of 1")


def test_another_build_is_reused_only_if_it_gives_the_same_numbers(sigsweep):
    job = {"fgn": FGN, "sweep": {"hurst": [0.2, 0.4]}}
    wanted, old = plain_result(sigsweep, job), save_as_old(sigsweep, job)
    become_another_build(old)
    assert_reuses(sigsweep, job, wanted, "2 of 2")
    sigsweep.run({**job, "seed": 1})
    become_another_build(old, numbers_of=sigsweep.output)
    sigsweep.output.unlink()
    sigsweep.refused(job, "cannot reuse old.h5", "other numbers", flags=["--reuse", "old.h5"])


@pytest.mark.parametrize("path", sorted(ROOT.glob("tests/data/format-*/*.h5")), ids=lambda path: path.stem)
def test_a_released_result_is_reused_unless_its_numbers_are_another_devices(sigsweep, path):
    job = sigsweep.call("show", path, "--job").stdout
    wanted, old = plain_result(sigsweep, job), shutil.copy(path, sigsweep.folder / "old.h5")
    done = sigsweep.attempt(job, "--reuse", old)
    if path.stem == "acquire":  # Its detector has been corrected since, and it has more outputs.
        assert (done.returncode, "other arrays" in done.stderr) == (2, True), done.stderr
        return
    if done.returncode == 2:
        assert "kind of device" in done.stderr or "other numbers" in done.stderr, done.stderr
        pytest.skip("the released file is from another kind of device")
    assert re.search(r"reused (\d+) of \1 point", done.stderr), done.stderr
    assert_identical(load(sigsweep.output), wanted)


@pytest.mark.parametrize(("old", "cause"), [("gone.h5", "No such file"), ("job.cfg", "job.cfg"), (".", "--reuse")])
def test_an_old_result_that_is_none_is_refused(sigsweep, old, cause):
    sigsweep.refused({"fgn": FGN}, cause, flags=["--reuse", old])


# ---- The old result is the output itself ----


def test_a_changed_sweep_is_told_of_reuse_and_grows_in_place(sigsweep):
    wanted = plain_result(sigsweep, GROWN_STUDY)
    sigsweep.run(STUDY)
    advice = sigsweep.attempt(GROWN_STUDY).stderr
    assert 0 < advice.index("--reuse job.h5") < advice.index("--overwrite")
    assert_reuses(sigsweep, GROWN_STUDY, wanted, "8 of 10", old="job.h5")
    assert set(sigsweep.listing()) == {"job.cfg", "job.h5"}
    before = sigsweep.listing()["job.h5"]
    assert sigsweep.attempt(GROWN_STUDY, "--reuse", "job.h5").returncode == 0
    assert sigsweep.listing()["job.h5"] == before


def test_points_that_the_new_job_lacks_are_kept_in_the_old_file(sigsweep):
    job = {"fgn": FGN, "sweep": {"hurst": [0.2, 0.4]}}
    wanted, old = plain_result(sigsweep, job), sigsweep.run({"fgn": FGN, "sweep": {"hurst": [0.2, 0.6]}})
    (sigsweep.folder / "job.h5.old").write_text("someone's file")
    assert "kept as" in assert_reuses(sigsweep, job, wanted, "1 of 2", old="job.h5")
    assert_identical(load(sigsweep.folder / "job.h5.old2"), old)
    assert (sigsweep.folder / "job.h5.old").read_text() == "someone's file"


@pytest.mark.parametrize("after", [0, 20_000_000, 45_000_000])
def test_a_kill_loses_neither_version(sigsweep, after):
    """The kills come while the new file is laid out, while points are copied, and while the rest is computed."""
    wanted, old = plain_result(sigsweep, GROWN_STUDY), sigsweep.run(STUDY)
    assert sigsweep.attempt(GROWN_STUDY, "--reuse", "job.h5", env=sigsweep.fault("die", after)).returncode == -9
    if after < 41_000_000:
        assert_identical(load(sigsweep.output), old)
    else:
        assert 84 <= units_done(sigsweep.output) < 105
    assert sigsweep.attempt(GROWN_STUDY, "--reuse", "job.h5").returncode == 0
    assert_resumes(sigsweep, wanted, GROWN_STUDY)
    assert set(sigsweep.listing()) == {"job.cfg", "job.h5"}


def test_a_full_disk_leaves_the_old_result(sigsweep):
    old = sigsweep.run(STUDY)
    done = sigsweep.attempt(GROWN_STUDY, "--reuse", "job.h5", env=sigsweep.fault("full", 20_000_000))
    assert (done.returncode, "No space left" in done.stderr) == (1, True), done.stderr
    assert_identical(load(sigsweep.output), old)


def test_a_signal_stops_the_copying(sigsweep):
    old = sigsweep.run(STUDY)
    with sigsweep.crawling(), sigsweep.started(GROWN_STUDY, "--reuse", "job.h5", env=sigsweep.fault("slow")) as process:
        wait_until((sigsweep.folder / "job.h5.reuse").exists)
        process.send_signal(signal.SIGTERM)
        assert process.wait(60) == 75
    assert_identical(load(sigsweep.output), old)


def test_the_units_of_an_unfinished_point_are_kept_too(sigsweep):
    """The first name for the old file is taken by a link that leads nowhere."""
    sigsweep.attempt({"fgn": FGN}, "--time-limit", "1e-9")
    old = load(sigsweep.output)
    (sigsweep.folder / "job.h5.old").symlink_to("purged")
    done = sigsweep.attempt({"fgn": FGN, "sweep": {"hurst": [0.2, 0.4]}}, "--reuse", "job.h5")
    assert (done.returncode, "1 finished unit that this job cannot reuse" in done.stderr) == (0, True), done.stderr
    assert_identical(load(sigsweep.folder / "job.h5.old2"), old)


def test_a_result_that_grows_in_place_keeps_its_permissions(sigsweep):
    sigsweep.run({"fgn": FGN})
    sigsweep.output.chmod(0o600)
    assert sigsweep.attempt({"fgn": FGN, "sweep": {"seed": [0, 1]}}, "--reuse", "job.h5").returncode == 0
    assert sigsweep.output.stat().st_mode & 0o777 == 0o600
