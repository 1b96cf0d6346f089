"""Writes job files, runs the program on them and reads its results."""

import contextlib
import json
import os
import select
import signal
import subprocess
import sys
import time
from functools import partialmethod
from pathlib import Path

import h5py
import numpy as np
import pytest

ROOT = Path(__file__).resolve().parents[2]
# These flags shrink config/oscillators.cfg to a job of a few seconds on a CPU.
SMALL_STUDY = ["--set", "trials=1", "--set", "doppler_max_hz=0", "--set", "sample_rate=1.023e6"]
# These do the same for config/l1_sky.cfg.
SMALL_SKY = ["--set=prns=11-12", "--set=noncoherent=1", "--set=doppler_min_hz=800", "--set=doppler_max_hz=1000"]


def libconfig(value):
    """Returns a value in libconfig's syntax."""
    if isinstance(value, dict):
        return "{\n" + settings(value) + "}"
    if isinstance(value, list):
        start, end = "()" if any(isinstance(item, list) for item in value) else "[]"
        return start + ", ".join(libconfig(item) for item in value) + end
    return json.dumps(str(value) if isinstance(value, Path) else value, ensure_ascii=False)


def settings(group):
    """Returns a dict as lines of the form `name = value;`."""
    return "".join(f"{name} = {libconfig(value)};\n" for name, value in group.items())


def load(path):
    """Returns a result file's arrays by name, with the checksums and the partial results of its units."""
    with h5py.File(path) as file:
        names = [name for name, item in file.items() if "long_name" in item.attrs]
        return {name: file[name][()] for name in [*names, "progress/checksum", "progress/partials"]}


def assert_identical(first, second):
    """Asserts that two results of `load` have the same arrays, bit for bit."""
    assert list(first) == list(second)
    for name, array in first.items():
        assert array.shape == second[name].shape, name
        assert array.tobytes() == second[name].tobytes(), name


def assert_close(got, wanted, *, relative=0.0, absolute=0.0):
    np.testing.assert_allclose(got, wanted, rtol=relative, atol=absolute, equal_nan=False)


def wait_until(condition, explain=str, pause=0.005):
    """Polls the condition every `pause` seconds. After two minutes it fails with the text of `explain()`."""
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline, explain()
        time.sleep(pause)


def checksums(path):
    """Returns the units' checksums from a result file, which may be in use or may not exist yet."""
    if not path.exists():
        return np.zeros(0, np.uint64)
    with h5py.File(path, locking=False) as file:
        return file["progress/checksum"][()]


def units_done(path):
    return np.count_nonzero(checksums(path))


def descendants(pid):
    """Returns the ids of a process's children, of their children, and so on."""
    children = []
    for listing in Path(f"/proc/{pid}/task").glob("*/children"):
        with contextlib.suppress(OSError):  # The thread may have just ended.
            children += map(int, listing.read_text().split())
    return [*children, *(below for child in children for below in descendants(child))]


def process_of_rank(launcher, rank):
    """Returns the id of the process below mpirun that is this rank, or None if there is none."""
    for pid in descendants(launcher.pid):
        with contextlib.suppress(OSError):  # The process may have just ended.
            if f"OMPI_COMM_WORLD_RANK={rank}".encode() in Path(f"/proc/{pid}/environ").read_bytes().split(b"\0"):
                return pid
    return None


def has_open(process, path):
    """Says whether the process has the file open."""
    with contextlib.suppress(OSError):  # The process may have just closed a file.
        return any(link.samefile(path) for link in Path(f"/proc/{process.pid}/fd").iterdir())
    return False


def kill_all(process):
    """Sends SIGKILL to a launcher and its ranks, and returns when they have all ended."""
    if process.poll() is not None:
        return
    process.send_signal(signal.SIGSTOP)  # A stopped launcher starts no more ranks.
    handles = []
    for pid in descendants(process.pid):
        with contextlib.suppress(ProcessLookupError):
            handles.append(os.pidfd_open(pid))
            signal.pidfd_send_signal(handles[-1], signal.SIGKILL)
    process.kill()
    process.wait()
    for handle in handles:
        select.select([handle], [], [])
        os.close(handle)


class Driver:
    """Runs the program in one folder, where the job file is job.cfg and the result file is job.h5."""

    # These options make Open MPI use TCP on the loopback interface, and no shared memory.
    TCP_ONLY = ("--mca", "pml", "ob1", "--mca", "btl", "tcp,self", "--mca", "btl_tcp_if_include", "lo")

    def __init__(self, program, device, folder):
        self.program, self.device, self.folder = program, device, folder
        self.output = folder / "job.h5"

    def write(self, job):
        """Writes job.cfg from a dict, a text or bytes, and returns its path."""
        text = settings(job) if isinstance(job, dict) else job
        path = self.folder / "job.cfg"
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return path

    def invocation(self, words, ranks=None, env=None, before=(), mpi=(), **options):
        """Returns the keyword arguments with which subprocess starts the program.

        `words` are the program's arguments. With `ranks` it runs under mpirun, which also gets the options in `mpi`.
        `before` is a command that wraps the whole command line.
        """
        launcher = []
        env = {**os.environ, **(env or {})}
        if ranks:
            launcher = ["mpirun", "--allow-run-as-root", "--oversubscribe", "--bind-to", "none", *mpi, "-n", ranks]
            env["ASAN_OPTIONS"] = env.get("ASAN_OPTIONS", "") + ":detect_leaks=0"  # Open MPI's plugins leak.
        command = [str(word) for word in [*before, *launcher, self.program, *words]]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True, "errors": "replace"}
        return {"args": command, "cwd": self.folder, "env": env, **pipes, **options}

    def call(self, *words, **options):
        """Runs the program with these arguments, and returns the completed process."""
        return subprocess.run(**self.invocation(words, **options), timeout=600, check=False)

    @contextlib.contextmanager
    def started(self, job, *flags, **options):
        """Starts the job in the background, and kills whatever is left of it when the block ends."""
        words = ["run", self.write(job).name, "--device", self.device, *flags]
        with subprocess.Popen(**self.invocation(words, **options)) as process:
            try:
                yield process
            finally:
                kill_all(process)

    def fault(self, name, after=0, rank=None):
        """Returns the environment that injects one of the faults of tests/faults.c."""
        library = self.program.parent / "tests" / "libss_faults.so"
        assert library.exists(), "build with -DBUILD_TESTING=ON"
        env = {"LD_PRELOAD": str(library), "FAULT": name, "FAULT_AFTER": str(int(after))}
        env["ASAN_OPTIONS"] = "verify_asan_link_order=0:detect_leaks=0"
        return env if rank is None else {**env, "FAULT_RANK": str(rank)}

    @contextlib.contextmanager
    def crawling(self):
        """Within this block, a job with the fault "slow" writes far too slowly to finish."""
        (self.folder / "crawl").touch()
        yield
        (self.folder / "crawl").unlink()

    def attempt(self, job, *flags, **options):
        """Runs or resumes the job, and returns the completed process whatever its exit code."""
        return self.call("run", self.write(job).name, "--device", self.device, *flags, **options)

    def run(self, job, *flags, **options):
        """Runs the job from the start, requires it to succeed, and returns its arrays."""
        self.output.unlink(missing_ok=True)
        self.done = self.attempt(job, *flags, **options)
        assert self.done.returncode == 0, self.done.stderr
        return load(self.output)

    def point(self, workload, seed=0, **parameters):
        """Runs a job of one point, and returns its outputs without their point axis."""
        arrays = self.run({"seed": seed, workload: parameters})
        return {name: a if name == "prn" else a[0] for name, a in arrays.items() if "/" not in name}

    acquire = partialmethod(point, "acquire")
    beam = partialmethod(point, "beam")
    channel = partialmethod(point, "channel")
    detect = partialmethod(point, "detect")
    fgn = partialmethod(point, "fgn")
    link = partialmethod(point, "link")
    sobol = partialmethod(point, "sobol")

    def is_sanitized(self):
        return b"__asan_init" in self.program.read_bytes()

    def peak_bytes(self, job):
        """Runs the job, and returns its peak resident memory in bytes.

        A child's peak starts at the size of its parent, so a small process starts the job and measures it.
        """
        if self.is_sanitized():
            pytest.skip("AddressSanitizer's own memory would be counted")
        meter = "import os, sys; _, code, use = os.wait4(os.spawnv(os.P_NOWAIT, sys.argv[1], sys.argv[1:]), 0)"
        done = self.attempt(job, "--overwrite", before=[sys.executable, "-c", meter + "; print(code, use.ru_maxrss)"])
        self.output.unlink(missing_ok=True)
        code, kib = done.stdout.split()[-2:]
        assert code == "0", done.stderr
        return 1024 * int(kib)

    def refused(self, job, *words, flags=()):
        """Asserts that the job gets exit code 2 and a one-line message with all the words, and changes no file."""
        self.write(job)
        before = self.listing()
        done = self.call("run", "job.cfg", "--device", self.device, *flags)
        assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1), done.stderr
        message = done.stderr.replace(str(self.folder), "")
        assert [word for word in words if word not in message] == [], message
        assert self.listing() == before

    def listing(self):
        """Returns the size and the modification time of each file in the folder."""
        return {path.name: (path.lstat().st_size, path.lstat().st_mtime_ns) for path in self.folder.iterdir()}
