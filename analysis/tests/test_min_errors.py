"""Tests results whose points have stopped on their errors, from a file and from memory."""

import numpy as np
import pytest
import xarray as xr

import sigsweep

CHANNEL = {"measure_ber": True, "store": False, "length": 100, "batch": 4, "min_errors": 60, "realizations": 1001}
CURVE = {"channel": CHANNEL, "sweep": {"snr_db": [-5, 8, 20], "min_errors": [60, 0]}}
BITS = 200  # A realization has 100 QPSK symbols.


def test_the_library_gives_the_commands_result(command, device):
    command.run(CURVE)
    from_file, computed = sigsweep.open("job.h5"), sigsweep.compute(CURVE, device=device)
    xr.testing.assert_equal(computed, from_file)
    used = from_file.used_realizations
    assert (used * BITS == from_file.bits).all()
    assert used.sel(snr_db=-5).values.tolist() == [4, 1001]
    for results in (from_file, computed):
        assert results.attrs["units_done"] == results.attrs["units_in_all"] == np.ceil(used / 4).sum()
    simulator = sigsweep.Simulator("channel", device=device, snr_db=8, **CHANNEL)
    assert simulator()["ber_stderr"] == from_file.ber_stderr.sel(snr_db=8, min_errors=60)
    with pytest.raises(sigsweep.JobError, match="min_errors"):
        simulator.batches()


def test_reduce_is_refused(device, tmp_path):
    (tmp_path / "power.py").write_text("def power(batch):\n    return {'zero': 0 * batch['samples'][:, 0, 0, 0]}\n")
    with pytest.raises(sigsweep.JobError, match="min_errors cannot be used with reduce"):
        sigsweep.compute({"channel": CHANNEL, "reduce": {"function": "power.py:power"}}, device=device)


def test_an_unfinished_point_has_used_nothing(program):
    job = {"channel": CHANNEL | {"batch": 2000, "realizations": 1e10}, "sweep": {"snr_db": [-5, 30]}}
    for _ in range(3):
        assert program.attempt(job, "--time-limit", "1e-6").returncode == 75
    results = sigsweep.open("job.h5")
    assert (results.finished.values.tolist(), results.used_realizations.values.tolist()) == ([True, False], [2000, 0])
    assert (results.attrs["units_done"], results.attrs["units_in_all"]) == (3, 5_000_001)


def test_pooling_weights_parts_by_the_realizations_that_they_used(program):
    """The second part starts where the first ended, so together they are one plain job."""
    channel = CHANNEL | {"snr_db": 8}
    first = program.run({"channel": channel})["bits"].item() // BITS
    program.output.rename("first.h5")
    second = program.run({"channel": channel | {"offset": first, "min_errors": 300}})["bits"].item() // BITS
    program.output.rename("second.h5")
    plain = program.channel(**channel | {"min_errors": 0, "realizations": first + second})
    parts = sigsweep.open_many(["first.h5", "second.h5"])
    pooled = sigsweep.pool(parts)
    assert pooled.total_realizations == first + second < 1001
    for name in ("ber", "ber_stderr", "evm", "output_power"):
        assert pooled[name].item() == pytest.approx(plain[name], rel=1e-6), name
    with pytest.raises(sigsweep.ResultError, match="used_realizations"):
        sigsweep.pool(parts.drop_vars("used_realizations"))
