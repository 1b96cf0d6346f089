"""Fixtures of the package's tests. The results that they read come from the real program, run on the CPU.

The tests of the library run on the device that --device chooses.
"""

import os
import runpy
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import matplotlib as mpl
import pytest
from matplotlib.figure import Figure

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "tests" / "cli"))

from driver import ROOT, SMALL_SKY, SMALL_STUDY, Driver
from gps import noise, satellite, save_sigmf
from library import PythonDriver
from mwa import random_modes, save_coefficients

mpl.use("agg")


def pytest_addoption(parser):
    parser.addoption(
        "--program", default="build/sigsweep", help="the path of the sigsweep program that computes the results"
    )
    parser.addoption("--device", default="cpu", choices=["cpu", "gpu"], help="the device of the library's tests")


def pytest_configure(config):
    """Make the warnings that NumPy and Matplotlib would show to a user fail the test."""
    for kind in ("RuntimeWarning", "UserWarning"):
        config.addinivalue_line("filterwarnings", f"error::{kind}")


@pytest.fixture
def program(request, tmp_path, monkeypatch):
    """A driver that runs jobs in the test's temporary folder, which is also made the working directory."""
    monkeypatch.chdir(tmp_path)
    return Driver(request.config.invocation_params.dir / request.config.getoption("--program"), "cpu", tmp_path)


@pytest.fixture(scope="session")
def library(request):
    """The path of the libsigsweep that lies beside the program. The package and its child processes then load it."""
    program = request.config.invocation_params.dir / request.config.getoption("--program")
    path = program.resolve().with_name("libsigsweep.so.1")
    if b"__asan_init" in path.read_bytes():
        pytest.skip("Python cannot load a library that was built with AddressSanitizer")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SIGSWEEP_LIBRARY", str(path))
        yield path


@pytest.fixture
def device(request, library, program):
    """The device of the library's tests, which also work in their own temporary folder."""
    return request.config.getoption("--device")


@pytest.fixture
def command(program, device):
    """A driver of the program on that device."""
    return Driver(program.program, device, program.folder)


@pytest.fixture
def python(program, device):
    """A driver of `python -m sigsweep` on that device."""
    return PythonDriver(Path(sys.executable), device, program.folder)


@pytest.fixture(params=["numpy", "torch", "cupy"])
def xp(request, device):
    """Each array library that is installed and can hold the device's results."""
    if request.param == "cupy" and device == "cpu":
        pytest.skip("CuPy needs --device=gpu")
    return pytest.importorskip(request.param)


@pytest.fixture(scope="session")
def examples(request, tmp_path_factory):
    """A folder with the result NAME.h5 of every job config/NAME.cfg. The slow jobs are reduced in size."""
    folder = tmp_path_factory.mktemp("examples")
    driver = Driver(request.config.invocation_params.dir / request.config.getoption("--program"), "cpu", folder)
    recording = save_sigmf(folder, satellite(2e6, 2100, 12, 900, 0, 44) + noise(2e6, 2100), rate_hz=2e6)
    runpy.run_path(str(ROOT / "examples" / "mock_observation.py"))["main"](folder)
    flags = {
        "image": ["--set", "metafits=mock.metafits", "--set", "directions.image=mock_image.fits"],
        "scan": ["--set", f"recording={recording}"],
        "l1_sky": ["--set", f"recording={recording}", *SMALL_SKY],
        "replay": ["--set", f"input={recording}", "--set", "length=9000"],
        "detection": ["--set", "doppler_max_hz=0", "--set", "sample_rate=1.023e6"],
        "oscillators": SMALL_STUDY,
        "bler": ["--set", "realizations=50"],
        "aff3ct": ["--set", "realizations=200"],
        "uplink": ["--set", "realizations=2"],
        "fee": ["--set", "coefficients=" + save_coefficients(folder / "modes", {150_000_000: random_modes(5, 0.5)})],
    }

    def run(job):
        return driver.call("run", job, "--device", "cpu", *flags.get(job.stem, []), env={"OMP_NUM_THREADS": "1"})

    with ThreadPoolExecutor(min(4, os.cpu_count())) as pool:
        for done in pool.map(run, sorted((ROOT / "config").glob("*.cfg"), reverse=True)):
            assert done.returncode == 0, done.stderr
    return folder


@pytest.fixture
def ax():
    """An empty Axes on a figure of its own, which pyplot does not know about."""
    return Figure().subplots()
