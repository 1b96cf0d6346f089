"""Tests of the sigsweep command. They are the same for every device: --device chooses it."""

import tempfile
from pathlib import Path

import pytest
from driver import Driver

SKIPPED = 77  # the exit code that CTest shows as skipped


def pytest_addoption(parser):
    parser.addoption("--program", default="build/sigsweep", help="the sigsweep to test")
    parser.addoption("--device", default="cpu", choices=["cpu", "gpu"])
    parser.addoption("--kills", default=12, type=int, help="the least number of kills in the soak")
    parser.addoption("--seed", default=1, type=int, help="of the soak's choices")


def driver_for(config, folder):
    return Driver(Path(config.getoption("--program")).resolve(), config.getoption("--device"), Path(folder))


def pytest_sessionstart(session):
    with tempfile.TemporaryDirectory() as folder:
        driver = driver_for(session.config, folder)
        probe = driver.write({"acquire": {"simulate": {}, "prns": 1, "coherent_ms": 1, "noncoherent": 1}})
        done = driver.call("run", probe, "--device", driver.device)
    if "there is no GPU" in done.stderr:
        pytest.exit(f"skipped: {done.stderr}", SKIPPED)


@pytest.fixture
def sigsweep(request, tmp_path):
    return driver_for(request.config, tmp_path)
