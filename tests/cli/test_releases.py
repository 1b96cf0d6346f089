"""What a release promises: its results open and its jobs run in every later one, and it installs whole."""

import re
import shutil
import subprocess

import numpy as np
import pytest
from driver import ROOT, assert_close, load

RELEASED = sorted(ROOT.glob("tests/data/format-*/*.h5"))


def test_every_workload_of_format_1_has_its_file():
    names = [path.stem for path in RELEASED if path.parent.name == "format-1"]
    assert names == ["acquire", "beam", "channel", "detect", "fgn", "sobol"]


@pytest.mark.parametrize("path", RELEASED, ids=lambda path: path.stem)
def test_a_released_result_is_read_and_its_job_gives_the_same_numbers(sigsweep, path):
    assert sigsweep.call("verify", path).returncode == 0
    table, released = (
        text.splitlines()
        for text in (sigsweep.call("show", path, "--csv").stdout, path.with_suffix(".csv").read_text())
    )
    assert table == released
    again = sigsweep.run(sigsweep.call("show", path, "--job").stdout)
    for name, array in load(path).items():
        if array.dtype.kind == "S":
            assert again[name].tolist() == array.tolist()
        elif "/" not in name:
            step = 1 if array.dtype == np.int16 else 0
            assert_close(again[name], array, absolute=step + 1e-4 * float(abs(array).max()))


@pytest.fixture
def prefix(sigsweep):
    build = sigsweep.program.parent
    if not (build / "cmake_install.cmake").exists():
        pytest.skip("the program is not in its build folder")
    subprocess.run(["cmake", "--install", build, "--prefix", "usr"], cwd=sigsweep.folder, check=True)
    return sigsweep.folder / "usr"


def test_the_installed_program_runs_the_installed_example(sigsweep, prefix):
    sigsweep.program = prefix / "bin/sigsweep"
    assert sigsweep.call("run", prefix / "share/sigsweep/config/points.cfg").returncode == 0
    for folder, pattern in (("config", "*.cfg"), ("jobs", "*.sbatch")):
        installed = (prefix / "share/sigsweep" / folder).iterdir()
        assert {path.name for path in installed} == {path.name for path in (ROOT / folder).glob(pattern)}


def test_the_program_needs_none_of_nvidias_libraries_to_start(sigsweep):
    needed = subprocess.check_output(["ldd", sigsweep.program], text=True)
    assert "libhdf5" in needed
    assert not re.search("libcu(da|fft|rand)", needed)


def complete(sigsweep, *words):
    script = """source "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1))
        _sigsweep "$1" "${@: -1}" "${@: -2:1}"; echo "${COMPREPLY[@]}" """
    command = ["bash", "-c", script, ROOT / "packaging/completion.bash", sigsweep.program, *words]
    return subprocess.check_output(command, cwd=sigsweep.folder, text=True).split()


def test_completion_offers_files_topics_and_the_jobs_own_parameters(sigsweep):
    sigsweep.fgn()
    assert complete(sigsweep, "run", "") == ["job.cfg"]
    assert complete(sigsweep, "show", "") == ["job.h5"]
    assert complete(sigsweep, "help", "de") == ["detect"]
    assert complete(sigsweep, "run", "job.cfg", "--set", "h") == ["hurst=", "horizon="]
    assert "seed=" in complete(sigsweep, "plan", "job.cfg", "--set", "s")


def test_the_man_page_and_completion_know_every_option(sigsweep, prefix):
    options = set(re.findall(r"--[a-z-]+", sigsweep.call("help").stdout))
    manual = (prefix / "share/man/man1/sigsweep.1").read_text().replace("\\-", "-")
    assert options <= set(re.findall(r"--[a-z-]+", manual))
    assert options <= {word for words in ([], ["run"], ["show"], ["help"]) for word in complete(sigsweep, *words, "--")}


def test_the_versions_agree(sigsweep):
    version = sigsweep.call("--version").stdout.split()[1]
    assert f'version = "{version}"' in (ROOT / "analysis/pyproject.toml").read_text()
    assert f"version: {version}" in (ROOT / "CITATION.cff").read_text()


def test_the_deb_names_its_libraries_and_holds_the_program(sigsweep):
    if not all(map(shutil.which, ("dpkg-shlibdeps", "file"))) or sigsweep.device == "gpu":
        pytest.skip("it is made once, where there are dpkg-dev and file")
    settings = sigsweep.program.parent / "CPackConfig.cmake"
    subprocess.run(["cpack", "--config", settings, "-G", "DEB"], cwd=sigsweep.folder, check=True)
    (deb,) = sigsweep.folder.glob("sigsweep_*.deb")
    assert "libhdf5" in subprocess.check_output(["dpkg-deb", "--field", deb, "Depends"], text=True)
    assert "./usr/bin/sigsweep" in subprocess.check_output(["dpkg-deb", "--contents", deb], text=True)
