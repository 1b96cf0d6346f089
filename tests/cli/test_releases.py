"""What a release promises: its results open and its jobs run in every later one, and it installs whole."""

import re
import shutil
import subprocess

import numpy as np
import pytest
from driver import ROOT, assert_close, load

RELEASED = sorted(ROOT.glob("tests/data/format-*/*.h5"))
# The conda packages whose names differ from those of CMake and pip.
CONDA_NAMES = {
    "MPI": "openmpi",
    "OpenMP": "c-compiler",
    "Python3": "python",
    "Threads": "c-compiler",
    "archive": "libarchive",
    "config": "libconfig",
    "fftw3": "fftw",
    "fftw3f": "fftw",
    "matplotlib": "matplotlib-base",
}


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
    for folder, pattern in (("config", "*.c*"), ("jobs", "*.sbatch")):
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


@pytest.mark.parametrize("name", ["name", "version", "requires-python", "dependencies", "test"])
def test_both_ways_to_pip_install_describe_the_same_package(name):
    whole, alone = (
        re.search(rf'(?m)^{name} = (".*"|\[[^]]*\])', (ROOT / folder / "pyproject.toml").read_text())[1]
        for folder in (".", "analysis")
    )
    assert whole == alone


def test_a_failed_pip_install_names_every_library_but_mpi():
    message, script = ((ROOT / name).read_text() for name in ("pyproject.toml", "jobs/install-packages.sh"))
    named, needed = (set(re.findall(r"lib\w+-dev", text)) for text in (message, script))
    assert named == needed - {"libopenmpi-dev"}


def test_the_deb_names_its_libraries_and_holds_the_program_and_the_library(sigsweep):
    if not all(map(shutil.which, ("dpkg-shlibdeps", "file"))) or sigsweep.device == "gpu":
        pytest.skip("it is made once, where there are dpkg-dev and file")
    settings = sigsweep.program.parent / "CPackConfig.cmake"
    subprocess.run(["cpack", "--config", settings, "-G", "DEB"], cwd=sigsweep.folder, check=True)
    (deb,) = sigsweep.folder.glob("sigsweep_*.deb")
    depends = subprocess.check_output(["dpkg-deb", "--field", deb, "Depends"], text=True)
    linked = subprocess.check_output(["readelf", "--dynamic", sigsweep.program], text=True)
    assert all(name in depends for name in ["libhdf5", *re.findall(r"libcfitsio|liberfa|libwcs", linked)])
    subprocess.run(["dpkg-deb", "--extract", deb, "unpacked"], cwd=sigsweep.folder, check=True)
    assert subprocess.check_output(["dpkg-deb", "--info", deb, "triggers"], text=True) == "activate-noawait ldconfig\n"
    (library,) = sigsweep.folder.glob("unpacked/usr/lib/**/libsigsweep.so.1")
    folders = rpath(sigsweep.folder / "unpacked/usr/bin/sigsweep")
    assert rpath(library) == folders
    assert not [each for each in folders if each.startswith(("/lib", "/usr/lib/", str(sigsweep.program.parent)))]


def rpath(program):
    """Returns the folders in which a program asks for its libraries to be looked for."""
    section = subprocess.check_output(["readelf", "--dynamic", program], text=True)
    return [folder for path in re.findall(r"PATH\).*\[(.+)\]", section) for folder in path.split(":")]


def test_the_conda_environment_names_every_library_that_is_required():
    wanted = set(re.findall(r"(?m)^  - ([\w-]+)", (ROOT / "environment.yml").read_text()))
    cmake = "".join(path.read_text() for path in [*ROOT.glob("cmake/*.cmake"), ROOT / "tests/CMakeLists.txt"])
    required = re.findall(r"(?m)^(?:import_library|find_package)\((\w+)(?!.*OTHERWISE)", cmake)
    project = (ROOT / "analysis/pyproject.toml").read_text()
    required += re.findall(r'"(\w+)', re.search(r"(?m)^dependencies = .*", project)[0])
    assert {"HDF5", "soxr", "xarray"} <= set(required)
    assert {CONDA_NAMES.get(name, name.lower()) for name in required} <= wanted


@pytest.fixture
def configure(sigsweep):
    """A function that configures a CPU-only build in the test's folder, and returns CMake's process."""
    if sigsweep.device == "gpu":
        pytest.skip("the build is tested once, with the CPU")

    def call(*options):
        command = ["cmake", "-S", ROOT, "-B", "build", "-DSIGSWEEP_CUDA=OFF", "-DBUILD_TESTING=OFF", *options]
        return subprocess.run(command, cwd=sigsweep.folder, capture_output=True, text=True, check=False)

    return call


def build_id(configure, folder, *options):
    """Returns the source of the build id after the options have been added to the build in `folder`."""
    configure(*options).check_returncode()
    subprocess.run(["cmake", "--build", "build", "--target", "ss_build_id"], cwd=folder, check=True)
    return (folder / "build/generated/build_id.c").read_text()


def test_the_build_id_follows_the_flags_but_not_the_prefix(configure, tmp_path):
    first = build_id(configure, tmp_path)
    assert build_id(configure, tmp_path, "-DCMAKE_INSTALL_PREFIX=/opt/sigsweep") == first
    changes = [
        "-DCMAKE_C_FLAGS_RELEASE=-Ofast",
        *(f"-DCMAKE_{each}_LINKER_FLAGS=-ffast-math" for each in ("EXE", "SHARED")),
    ]
    assert len({first, *(build_id(configure, tmp_path, change) for change in changes)}) == 4
    sources = (tmp_path / "build/generated/sources.txt").read_text().split(";")
    assert {str(ROOT / "include/sigsweep.h"), str(ROOT / "lib/job.c")} <= set(sources)


@pytest.mark.skipif(not shutil.which("nvcc"), reason="there is no nvcc")
def test_the_build_id_follows_the_cuda_architectures(configure, tmp_path):
    options = [("-DSIGSWEEP_CUDA=ON", f"-DCMAKE_CUDA_ARCHITECTURES={each}") for each in ("80", "80;90", "80")]
    first, second, third = (build_id(configure, tmp_path, *each) for each in options)
    assert first == third != second


def test_the_rpath_keeps_a_library_under_the_prefix_path_and_no_system_folder(sigsweep, configure):
    library = re.search(r"libsoxr\S* => (\S+)", subprocess.check_output(["ldd", sigsweep.program], text=True))[1]
    folder = sigsweep.folder.resolve() / "own/lib"
    folder.mkdir(parents=True)
    shutil.copy(library, folder / "libsoxr.so")
    configure("-GUnix Makefiles", f"-DCMAKE_PREFIX_PATH={folder.parent}").check_returncode()
    for target in ("sigsweep", "libsigsweep", "libsigsweep_command"):
        command = (sigsweep.folder / f"build/CMakeFiles/{target}.dir/link.txt").read_text()
        folders = ":".join(re.findall(r"-rpath,(\S+)", command)).split(":")
        assert str(folder) in folders
        assert not [each for each in folders if each.startswith(("/lib", "/usr/lib/"))]


def test_a_build_does_without_mpi_only_if_it_is_told_to(configure, tmp_path):
    def sources():
        return set(re.findall(r"runner/(messages\w*)\.c", (tmp_path / "build/compile_commands.json").read_text()))

    refused = configure("-DCMAKE_DISABLE_FIND_PACKAGE_MPI=ON")
    assert (refused.returncode, "-DSIGSWEEP_MPI=OFF" in refused.stderr) == (1, True)
    for option, hidden, source in (
        ("AUTO", "OFF", "messages"),
        ("AUTO", "ON", "messages_serial"),
        ("OFF", "OFF", "messages_serial"),
    ):
        done = configure(f"-DSIGSWEEP_MPI={option}", f"-DCMAKE_DISABLE_FIND_PACKAGE_MPI={hidden}")
        if "is a parallel HDF5" in " ".join(done.stderr.split()):
            pytest.skip("this HDF5 needs MPI")
        assert (done.returncode, sources()) == (0, {source}), done.stderr


def test_an_mpicc_without_its_headers_counts_as_no_mpi(configure, tmp_path):
    mpicc = tmp_path / "mpicc"
    mpicc.write_text('#!/bin/sh\necho "fatal error: mpi.h: No such file or directory" >&2\nexit 1\n')
    mpicc.chmod(0o755)
    done = configure("-DSIGSWEEP_MPI=AUTO", f"-DMPI_C_COMPILER={mpicc}")
    assert "without MPI" in done.stdout
    assert "Could NOT find MPI" not in done.stdout


def test_a_missing_library_is_named_with_its_package(configure):
    assert "libsoxr-dev" in configure("-Dsoxr_LIBRARY=").stderr
    assert "libhdf5-dev" in configure("-DCMAKE_DISABLE_FIND_PACKAGE_HDF5=ON").stderr


@pytest.mark.parametrize(("flag", "linked"), [("-fPIC", "libfftw3.a"), ("-fno-pic", "libfftw3.so")])
def test_fftw_is_linked_statically_if_its_archive_is_position_independent(configure, tmp_path, flag, linked):
    (tmp_path / "table.c").write_text("static int table[9]; int *fftw_table(void) { return table; }")
    commands = f"cc {flag} -c table.c && ar rc libfftw3.a table.o && cc -fPIC -shared table.c -o libfftw3.so"
    subprocess.run(commands, shell=True, cwd=tmp_path, check=True)
    assert f"linking {tmp_path / linked}\n" in configure(f"-Dfftw3_LIBRARY={tmp_path}/libfftw3.so").stdout


def test_an_archive_is_read_only_for_a_missing_library_and_must_have_its_hash(configure, tmp_path):
    def message(*options):
        return " ".join(configure(f"-DSIGSWEEP_ARCHIVES={tmp_path}", *options).stderr.split())

    # CMake takes a path that is set as found. An empty one stands for a search that failed.
    found = ["-Dcsv_INCLUDE_DIR=/", "-Dcsv_LIBRARY=csv", "-DRandom123_INCLUDE_DIR=/"]
    assert message(*found) == ""
    assert "erfa_2.0.0.orig.tar.gz does not exist" in message("-Derfa_LIBRARY=")
    assert "libcsv_3.0.3+dfsg.orig.tar.gz does not exist" in message("-Dcsv_LIBRARY=")
    (tmp_path / "libcsv_3.0.3+dfsg.orig.tar.gz").write_text("A proxy's error page")
    assert "libcsv_3.0.3+dfsg.orig.tar.gz is damaged" in message()


def test_the_manual_names_the_archives_that_are_fetched():
    paths = re.findall(r"\(POOL (\S+)", (ROOT / "cmake/fetch.cmake").read_text())
    assert len(paths) == 3
    assert all(path in (ROOT / "docs/install.md").read_text() for path in paths)
