"""Tests the results of link in Python: their plots, their pooling, and computing them into arrays."""

from pathlib import Path

import numpy as np
import pytest
import xarray as xr
from driver import assert_close, load
from unfinished import undo_units

import sigsweep
from sigsweep import figures, plot, theory

SMALL = {"mcs": 4, "prbs": 1}
HARQ = SMALL | {"profile": "rayleigh", "snr_db": 0, "redundancy_versions": [0, 2, 3, 1]}
SLOTS = {"mcs": 10, "prbs": 2, "layers": 2, "rx_antennas": 3, "profile": "TDLC300", "realizations": 6, "store": True}


def error_bars(container):
    """Return the x, the estimates, the lower ends and the upper ends that one call of errorbar drew."""
    line, _, (bars,) = container
    return [*line.get_xydata().T, *np.array(bars.get_segments())[:, :, 1].T]


def marks(ax, gid):
    return [line.get_xydata().T for line in ax.lines if line.get_gid() == gid]


def test_bler_curves_shows_intervals_and_upper_limits(examples, ax):
    raw = load(examples / "bler.h5")
    plot.bler_curves(sigsweep.open(examples / "bler.h5"), ax=ax)
    for mcs, container, limits in zip((5, 7, 9), ax.containers, marks(ax, "limit"), strict=True):
        failed, clean = ((raw["mcs"] == mcs) & ((raw["block_errors"] > 0) == some) for some in (True, False))
        assert container.get_label() == f"mcs = {mcs}"
        assert_close(error_bars(container), [raw[name][failed] for name in ("snr_db", "bler", "bler_low", "bler_high")])
        assert limits.tolist() == [raw["snr_db"][clean].tolist(), raw["bler_high"][clean].tolist()]
    assert not marks(ax, "first")


def test_harq_adds_the_first_bler_and_puts_the_throughput_first(program):
    raw = program.run({"link": HARQ | {"realizations": 100}, "sweep": {"snr_db": [-3, 3]}})
    throughput, bler = (each.figure.axes[0] for each in figures.drawings(sigsweep.open("job.h5")))
    assert_close(marks(bler, "first"), [[raw["snr_db"], raw["first_bler"]]])
    _, estimate, low, high = error_bars(throughput.containers[0])
    assert_close(estimate, raw["throughput"])
    assert ((low < estimate - 0.03) & (estimate + 0.03 < high)).all()


@pytest.mark.parametrize("shares", [[0.7, 0.3], [0.9, 0, 0, 0, 0.1], [0.1, 0.7, 0.15, 0.04, 0.01]])
def test_the_throughputs_interval_holds_the_truth_95_times_in_100(shares):
    """The shares are those of the blocks that are right after each transmission, and last of those that never are."""
    most = len(shares) - 1
    slots = np.minimum(np.arange(1, most + 2), most)
    truth, counts = (1 - shares[-1]) / (slots @ shares), np.random.default_rng(1).multinomial(400, shares, 4000)
    low, high = theory.throughput_interval(400, counts[:, -1], 400 - counts[:, 0], counts @ slots, most)
    assert 0.935 < np.mean((low < truth) & (truth < high)) < 0.975


def test_without_harq_the_throughputs_interval_is_wilsons():
    errors = np.array([0, 1, 30, 49, 50])
    interval = theory.throughput_interval(50, errors, errors, 50, 1)
    assert_close(interval, theory.wilson_interval(1 - errors / 50, 50), absolute=1e-12)


@pytest.mark.parametrize(
    ("job", "names"),
    [
        (SMALL | {"realizations": 5}, ["bler_curves", "throughput_curves"]),
        (SMALL | {"realizations": 5, "store": True}, ["equalised_symbols", "bler_curves", "throughput_curves"]),
        (SLOTS, ["equalised_symbols", "slot_response", "bler_curves", "throughput_curves"]),
    ],
)
def test_the_figures_of_one_point_begin_with_its_slots(program, job, names):
    program.run({"link": job})
    assert [each.name for each in figures.drawings(sigsweep.open("job.h5"))] == names


def test_the_equalised_symbols_are_the_data_of_the_finished_slots(program, ax):
    job = {"payload_bits": 40, "coded_bits": 200, "layers": 2, "profile": "TDLA30", "dmrs_symbols": [0], "snr_db": 90}
    raw = program.run({"link": job | {"realizations": 2, "batch": 1, "store": True}})
    undo_units("job.h5", [1])
    plot.equalised_symbols(sigsweep.open("job.h5"), ax=ax)
    for dots, sent in zip(ax.collections, raw["transmitted"][0, 0], strict=True):
        assert_close(dots.get_offsets().data @ [1, 1j], sent[1:].ravel()[:50], absolute=0.01)


def test_the_response_is_that_of_the_selected_antennas(program, ax):
    raw = program.run({"link": SLOTS | {"doppler_hz": 500}})
    plot.slot_response(sigsweep.open("job.h5").isel(realization=4, rx=2, layer=1), ax=ax)
    assert_close(ax.collections[0].get_array(), 20 * np.log10(abs(raw["response"][0, 4, 2, 1])), absolute=1e-4)
    assert ax.get_title() == "From layer 1 to antenna 2"


def test_pooled_parts_equal_one_job_even_if_they_stop_on_errors(program):
    first = program.run({"link": HARQ | {"min_errors": 5, "batch": 10}})["blocks"].item()
    program.output.rename("first.h5")
    program.run({"link": HARQ | {"offset": first, "realizations": 70}})
    program.output.rename("second.h5")
    whole = program.run({"link": HARQ | {"realizations": first + 70}})
    pooled = sigsweep.pool(sigsweep.open_many(["first.h5", "second.h5"]))
    assert pooled.total_realizations == first + 70 < 1000
    for name in sigsweep.open("job.h5").data_vars:
        assert pooled[name].item() == pytest.approx(whole[name].item(), rel=1e-12), name


def test_a_call_its_batches_and_compute_give_the_commands_slots(command, device):
    command.run({"link": SLOTS})
    stored = sigsweep.open("job.h5")
    xr.testing.assert_equal(sigsweep.compute({"link": SLOTS}, device=device), stored)
    link = sigsweep.Simulator("link", device=device, **SLOTS)
    whole, batches = link(), list(link.batches(batch=4))
    assert [batch.start["realization"] for batch in batches] == [0, 4]
    for name in ("payload", "coded", "llr", "transmitted", "received", "response"):
        assert np.array_equal(whole[name], stored[name]), name
        assert_close(np.concatenate([batch[name] for batch in batches]), whole[name], absolute=0.01)


def test_reduce_measures_the_uncoded_error_rate_of_qpsk(device):
    Path("raw.py").write_text("def errors(b):\n    return {'raw': ((b['llr'] < 0) != b['coded']).mean(axis=1)}\n")
    job = {"link": SMALL | {"snr_db": 3, "realizations": 200}, "reduce": {"function": "raw.py:errors"}}
    results = sigsweep.compute(job, device=device)
    assert abs(results.raw - theory.ber("qpsk", 3)) < 4 * results.raw_stderr
    assert [each.name for each in figures.drawings(results)][-2:] == ["bler_curves", "throughput_curves"]


def test_the_library_warns_of_an_mcs_whose_code_rate_is_too_high(device):
    link = sigsweep.Simulator("link", device=device, mcs=0, prbs=1, symbols=1, dmrs_symbols=[], realizations=3)
    with pytest.warns(sigsweep.JobWarning, match="raise prbs"):
        link()
