"""Writes job files, runs the program on them and reads its results."""

import json
import os
import subprocess
import sys
from functools import partialmethod
from pathlib import Path

import h5py
import numpy as np
import pytest

ROOT = Path(__file__).resolve().parents[2]


def libconfig(value):
    if isinstance(value, dict):
        return "{\n" + settings(value) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(libconfig(item) for item in value) + "]"
    return json.dumps(str(value) if isinstance(value, Path) else value, ensure_ascii=False)


def settings(group):
    return "".join(f"{name} = {libconfig(value)};\n" for name, value in group.items())


def load(path):
    """The file's arrays that hold values, with the checksums and partial results of its units."""
    with h5py.File(path) as file:
        names = [name for name, item in file.items() if "long_name" in item.attrs]
        return {name: file[name][()] for name in [*names, "progress/checksum", "progress/partials"]}


def assert_identical(first, second):
    assert list(first) == list(second)
    for name, array in first.items():
        assert array.shape == second[name].shape, name
        assert array.tobytes() == second[name].tobytes(), name


def assert_close(got, wanted, *, relative=0.0, absolute=0.0):
    np.testing.assert_allclose(got, wanted, rtol=relative, atol=absolute, equal_nan=False)


class Driver:
    def __init__(self, program, device, folder):
        self.program, self.device, self.folder = program, device, folder
        self.output = folder / "job.h5"

    def write(self, job):
        text = settings(job) if isinstance(job, dict) else job
        path = self.folder / "job.cfg"
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return path

    def call(self, *words, ranks=None, env=None, before=(), **options):
        launcher = []
        env = {**os.environ, **(env or {})}
        if ranks:
            launcher = ["mpirun", "--allow-run-as-root", "--oversubscribe", "--bind-to", "none", "-n", str(ranks)]
            env["ASAN_OPTIONS"] = env.get("ASAN_OPTIONS", "") + ":detect_leaks=0"  # Open MPI's plugins leak
        command = [*before, *launcher, self.program, *words]
        return subprocess.run(
            [str(word) for word in command],
            cwd=self.folder,
            env=env,
            capture_output=True,
            text=True,
            errors="replace",
            timeout=600,
            check=False,
            **options,
        )

    def attempt(self, job, *flags, **options):
        return self.call("run", self.write(job).name, "--device", self.device, *flags, **options)

    def run(self, job, *flags, **options):
        self.output.unlink(missing_ok=True)
        self.done = self.attempt(job, *flags, **options)
        assert self.done.returncode == 0, self.done.stderr
        return load(self.output)

    def point(self, workload, seed=0, **parameters):
        """One point's outputs, without their point axis."""
        arrays = self.run({"seed": seed, workload: parameters})
        return {name: a if name == "prn" else a[0] for name, a in arrays.items() if "/" not in name}

    acquire = partialmethod(point, "acquire")
    fgn = partialmethod(point, "fgn")
    sobol = partialmethod(point, "sobol")

    def peak_bytes(self, job):
        """The job's greatest resident size. A child's starts at its parent's, so a small process measures it."""
        if b"__asan_init" in self.program.read_bytes():
            pytest.skip("AddressSanitizer's own memory would be counted")
        meter = "import os, sys; _, code, use = os.wait4(os.spawnv(os.P_NOWAIT, sys.argv[1], sys.argv[1:]), 0)"
        done = self.attempt(job, "--overwrite", before=[sys.executable, "-c", meter + "; print(code, use.ru_maxrss)"])
        self.output.unlink(missing_ok=True)
        code, kib = done.stdout.split()[-2:]
        assert code == "0", done.stderr
        return 1024 * int(kib)

    def refused(self, job, *words, flags=()):
        """The job gets exit code 2 and one line that holds the words, and no file is touched."""
        self.write(job)
        before = self.listing()
        done = self.call("run", "job.cfg", "--device", self.device, *flags)
        assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1), done.stderr
        message = done.stderr.replace(str(self.folder), "")
        assert [word for word in words if word not in message] == [], message
        assert self.listing() == before

    def listing(self):
        return {path.name: (path.lstat().st_size, path.lstat().st_mtime_ns) for path in self.folder.iterdir()}
