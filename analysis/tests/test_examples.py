"""Runs the Python programs and the jobs in examples/, and the code in the library's pages of the manual."""

import re
import runpy
import sys
from pathlib import Path

import numpy as np
import pytest
from driver import ROOT

import sigsweep

EXAMPLES = ROOT / "examples"


@pytest.fixture
def numbers_of(device, capsys, monkeypatch):
    """Returns a function that runs an example, and gives a column for each number in a line of its output."""

    def run(name, *arguments):
        monkeypatch.setattr(sys, "argv", [name, *arguments])
        runpy.run_path(str(EXAMPLES / name), run_name="__main__")
        return np.array([re.findall(r"-?\d+\.?\d*", line) for line in capsys.readouterr().out.splitlines()], float).T

    return run


def run_job(python, name, *flags):
    done = python.call("run", EXAMPLES / f"{name}.cfg", "--device", python.device, *flags)
    assert done.returncode == 0, done.stderr
    return f"{name}.h5"


def test_rough_bergomi_gives_the_published_volatilities(python, numbers_of):
    _, volatilities, errors = numbers_of("rough_bergomi.py", run_job(python, "rough_bergomi", "--set", "count=4096"))
    assert np.all(errors < 0.2)
    assert np.all(abs(volatilities - [29.61, 20.61, 15.76]) < 4 * errors)


def test_the_maximum_of_fbm_falls_with_h_and_follows_spitzer(python):
    results = sigsweep.open(run_job(python, "fbm_maximum", "--set", "paths=4000", "--set", "length=256"))
    assert np.all(np.diff(results.maximum) < 0)
    brownian, spitzer = results.sel(hurst=0.5), np.sum((2 * np.pi * 256 * np.arange(1, 257)) ** -0.5)
    assert abs(brownian.maximum - spitzer) < 4 * brownian.maximum_stderr < 0.05


def test_the_data_loader_gives_paths_of_each_h(numbers_of):
    pytest.importorskip("torch")
    hursts, estimates = numbers_of("fgn_data_loader.py")
    assert hursts.tolist() == [number / 10 for number in range(1, 10)]
    assert np.all(abs(estimates - hursts) < 0.05)


def test_the_receiver_learns(numbers_of, device):
    pytest.importorskip("torch")
    _, error_rates = numbers_of("train_receiver.py", device)
    assert error_rates[0] > 0.3
    assert 0.001 < error_rates[-1] < 0.05


def test_the_nr_receiver_learns_to_match_the_built_in_one(numbers_of, device):
    pytest.importorskip("torch")
    _, learned, built_in = numbers_of("train_nr_receiver.py", device)
    assert learned[0] > 0.3
    assert 0.01 < learned[-1] < 1.2 * built_in[-1] < 0.2


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", (ROOT / "docs" / page).read_text(), re.DOTALL | re.MULTILINE)


def test_the_manuals_reduce_job_works(python):
    (job,), (function, reader) = blocks("reduce.md", "cfg"), blocks("reduce.md", "python")
    Path("barrier.py").write_text(function)
    python.run(job, "--set", "paths=200")
    python.output.rename("barrier.h5")
    names = {}
    exec(reader, names)
    assert 0.2 < names["results"].crossed.sel({"hurst": 0.5, "reduce.level": 1}) < 0.45  # In theory it is 0.317.
