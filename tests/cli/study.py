"""A sweep for tests that interrupt it: 41 MB in 84 units, from points of one unit to points of many."""

from driver import assert_identical, load

STUDY = {
    "fgn": {"length": 2048, "batch": 60},
    "sweep": {"hurst": [0.2, 0.4, 0.6, 0.8], "paths": [50, 1200]},
}


def plain_result(sigsweep, job=STUDY):
    """What one undisturbed run gives. It leaves no file."""
    wanted = sigsweep.run(job)
    sigsweep.output.unlink()
    return wanted


def assert_carries_on(sigsweep, wanted, job=STUDY, **options):
    done = sigsweep.attempt(job, **options)
    assert done.returncode == 0, done.stderr
    assert_identical(load(sigsweep.output), wanted)
    assert sigsweep.call("verify", sigsweep.output).returncode == 0
    return done
