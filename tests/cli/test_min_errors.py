"""Points that stop on their errors: where they end, and that nothing but the job decides their bits."""

import shutil

import h5py
import numpy as np
import pytest
from driver import assert_identical, kill_all, load, units_done, wait_until
from study import become_another_build

CHANNEL = {"measure_ber": True, "store": False, "length": 100, "batch": 4, "min_errors": 60, "realizations": 1001}
ONE_THREAD = {"OMP_NUM_THREADS": "1"}


def curve(snr_db=(-5, 8, 20, 10), **changes):
    """Returns a job whose points end after one unit, after a few, at the cap, and after many."""
    return {"channel": CHANNEL | changes, "sweep": {"snr_db": list(snr_db)}}


def load_all(path):
    """Returns a result's arrays, with all of its checkpoint but the time."""
    names = ["errors", "used_units", "summary_checksum", "finished", "synced"]
    with h5py.File(path) as file:
        return load(path) | {name: file["progress"][name][()] for name in names}


def fresh(sigsweep, job):
    sigsweep.run(job, env=ONE_THREAD)
    return load_all(sigsweep.output)


def assert_completes(sigsweep, job, wanted, *flags, **options):
    """Runs the job on the result that is there, requires it to give `wanted`, and returns its log."""
    done = sigsweep.attempt(job, *flags, env=ONE_THREAD, **options)
    assert done.returncode == 0, done.stderr
    assert_identical(load_all(sigsweep.output), wanted)
    assert sigsweep.call("verify", "job.h5").returncode == 0
    return done.stderr


def test_a_point_is_the_shortest_plain_job_that_has_the_errors(sigsweep):
    result = fresh(sigsweep, curve())
    used, cap = result["used_units"].astype(int), 251
    assert used[0] == 1 < used[1] < used[3] < used[2] == cap
    assert "needed" not in sigsweep.done.stderr  # One rank discards nothing.
    assert f"complete: 4 of 4 points, {used.sum()} units used" in sigsweep.call("show", "job.h5").stdout
    assert f"{used.sum()} of {used.sum()} units" in sigsweep.call("verify", "job.h5").stdout
    assert f"at most {4 * cap}" in sigsweep.call("plan", "job.cfg").stdout
    in_use = np.arange(cap) < used[:, None]
    assert ((result["progress/checksum"] != 0) == in_use.ravel()).all()
    assert not result["progress/partials"].reshape(4, cap, -1)[~in_use].any()
    assert (result["errors"].reshape(4, cap).sum(axis=1) == result["bit_errors"]).all()

    sizes = {
        "snr_db": [-5, 8, 20, 10, 10],
        "realizations": [*np.minimum(4 * used, 1001).tolist(), 4 * int(used[3]) - 4],
    }
    plain = sigsweep.run({"channel": CHANNEL | {"min_errors": 0}, "sweep": sizes, "sweep_mode": "zip"})
    assert plain["bit_errors"][4] < 60 <= plain["bit_errors"][3]
    for name in ("bit_errors", "bits", "ber", "ber_stderr", "evm", "output_power"):
        assert plain[name][:4].tobytes() == result[name].tobytes(), name


def test_ranks_and_time_limits_change_no_bit(sigsweep):
    job = {"channel": CHANNEL, "sweep": {"snr_db": [8, 10], "min_errors": [60, 0, 1]}}
    wanted = fresh(sigsweep, job)
    assert wanted["used_units"][[1, 4]].tolist() == [251, 251]
    sigsweep.output.unlink()
    for run in range(1, 4):
        assert sigsweep.attempt(job, "--time-limit", "1e-6").returncode == 75
        assert units_done(sigsweep.output) == run
    assert sigsweep.call("verify", "job.h5").returncode == 75
    assert "incomplete: 0 of 6 points, 3 units used" in sigsweep.call("show", "job.h5").stdout
    assert "resuming: 3 units done" in assert_completes(sigsweep, job, wanted, "--single-writer", ranks=4)
    before = sigsweep.listing()["job.h5"]
    assert "every point is finished" in assert_completes(sigsweep, job, wanted)
    assert sigsweep.listing()["job.h5"] == before


def test_a_killed_run_resumes(sigsweep):
    job = curve([10.5, 11], length=4000, min_errors=2000, realizations=10_000)
    wanted = fresh(sigsweep, job)
    sigsweep.output.unlink()
    with sigsweep.started(job, ranks=3, env=ONE_THREAD) as process:
        wait_until(lambda: units_done(sigsweep.output) > 20)
        kill_all(process)
    assert sigsweep.call("verify", "job.h5").returncode in (0, 75)
    assert_completes(sigsweep, job, wanted)


@pytest.mark.parametrize(
    ("name", "index", "value", "code"),
    [
        ("progress/errors", 252, 1000, 1),  # This would end point 1 too early.
        ("progress/partials", 3, 77, 1),
        ("progress/checksum", 253, 0, 75),
        ("progress/used_units", 1, 2, 1),
        ("progress/used_units", 1, 200, 1),
        ("progress/used_units", 1, 2**60, 1),
        ("progress/min_errors", 1, 5, 1),
        ("progress/finished", 3, 0, 75),
        ("ber", 3, 0.5, 1),
    ],
)
def test_one_run_repairs_damage(sigsweep, name, index, value, code):
    wanted = fresh(sigsweep, curve())
    with h5py.File(sigsweep.output, "r+") as file:
        file[name][index] = value
    assert sigsweep.call("verify", "job.h5").returncode == code
    assert_completes(sigsweep, curve(), wanted)


@pytest.mark.parametrize(
    ("job", "points", "reuses_units", "keeps_old"),
    [
        (curve([9, 10, 20, 8, -5]), 4, False, False),
        (curve(min_errors=200), 0, True, False),
        (curve(min_errors=20), 0, True, True),
        (curve(realizations=2000), 0, True, True),  # The short last unit of the capped point is of no use.
        (curve(realizations=10), 0, True, True),
        (curve(batch=5), 0, False, True),
        (curve(min_errors=0), 0, False, True),
    ],
)
def test_reuse_gives_the_bits_of_a_fresh_run(sigsweep, job, points, reuses_units, keeps_old):
    wanted = sigsweep.run(job)
    sigsweep.run(curve())
    done = sigsweep.attempt(job, "--reuse", "job.h5")
    assert (done.returncode, sigsweep.call("verify", "job.h5").returncode) == (0, 0), done.stderr
    assert_identical(load(sigsweep.output), wanted)
    assert f"reused {points} of" in done.stderr
    assert ("of its other points" in done.stderr, (sigsweep.folder / "job.h5.old").exists()) == (
        reuses_units,
        keeps_old,
    )


def test_points_without_the_rule_are_reused_between_jobs_with_and_without_it(sigsweep):
    plain = {"channel": CHANNEL | {"min_errors": 0}}
    mixed = {"channel": CHANNEL, "sweep": {"min_errors": [5, 0]}}
    for old, job in [(plain, mixed), (mixed, plain)]:
        wanted = sigsweep.run(job)
        sigsweep.run(old)
        shutil.move(sigsweep.output, sigsweep.folder / "old.h5")
        assert_identical(sigsweep.run(job, "--reuse", "old.h5"), wanted)
        assert "reused 1 of" in sigsweep.done.stderr


def test_another_build_is_spot_checked(sigsweep):
    fresh(sigsweep, curve() | {"seed": 1})
    shutil.move(sigsweep.output, sigsweep.folder / "other.h5")
    wanted = fresh(sigsweep, curve())
    become_another_build(sigsweep.output)
    assert_completes(sigsweep, curve(), wanted)
    become_another_build(sigsweep.output, numbers_of=sigsweep.folder / "other.h5")
    sigsweep.refused(curve(), "another build", "other numbers")


def test_a_generous_cap_costs_neither_memory_nor_disk(sigsweep):
    modest, generous = (curve(range(-10, 10), batch=2000, length=8, realizations=cap) for cap in (1e5, 1e10))
    assert sigsweep.attempt(generous).returncode == sigsweep.call("verify", "job.h5").returncode == 0
    assert 512 * sigsweep.output.stat().st_blocks < 10**7 < 10**9 < sigsweep.output.stat().st_size
    assert sigsweep.peak_bytes(generous) < sigsweep.peak_bytes(modest) + 2**22


def test_a_compressed_copy_can_be_shown(sigsweep):
    used = fresh(sigsweep, curve())["used_units"].sum()
    with h5py.File(sigsweep.output, "r+") as file:
        file["progress"].create_dataset("packed", data=file["progress"].pop("partials")[()], compression="gzip")
        file["progress"].move("packed", "partials")
    assert f"4 of 4 points, {used} units used" in sigsweep.call("show", "job.h5").stdout


def test_too_many_units_are_refused(sigsweep):
    sigsweep.refused(curve(realizations=1e9), "batch", "realizations", "1 GB")
    sigsweep.refused(curve(np.linspace(0, 9, 2000).tolist(), realizations=4e7), "batch", "realizations", "1 TB")
