"""What all tables share: the build, the device, the sizes, the input files and the peers."""

import importlib
import importlib.util
import os
import re
import sys
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

import h5py
import numpy as np

import sigsweep
from sigsweep._binding.job_text import job_of_dict
from table import Skipped
from timing import ROUNDS, Work, execute, median_seconds

Size = TypeVar("Size")
Job = dict[str, Any]

CORES = len(os.sched_getaffinity(0))
BEAM_HZ = 150e6


def seeds(count: int) -> Job:
    """Return the part of a job that sweeps this many seeds."""
    return {"sweep": {"seed": {"from": 1, "to": count, "step": 1}}}


@dataclass
class Bench:
    build: Path
    device: str
    folder: Path  # This holds the jobs and their results.
    coefficients: Path
    metafits: Path
    quick: bool
    with_peers: bool
    compile_sionna: bool
    _engine_outputs: dict[str, str] = field(default_factory=dict)
    _torch_uses_gpu: bool = False

    def size(self, gpu: Size, cpu: Size, quick: Size) -> Size:
        """Return the one of three sizes that applies to this run."""
        return quick if self.quick else gpu if self.device == "gpu" else cpu

    def seconds(self, work: Work, calls: int = 1, warm_up: bool = True) -> float:
        """Return the median time of a call, until the device has finished. Short calls are timed `calls` at a time."""
        calls = 1 if self.quick else calls

        def one_round() -> None:
            for _ in range(calls):
                work()
            if self._torch_uses_gpu:
                sys.modules["torch"].cuda.synchronize()

        if warm_up:
            one_round()
        return median_seconds(one_round, 1 if self.quick else ROUNDS) / calls

    # ---- The peers ----

    def peer(self, name: str) -> Any:
        """Import a peer's module, or skip the measurement."""
        package = name.partition(".")[0]
        if not self.with_peers:
            raise Skipped("--no-peers")
        if not importlib.util.find_spec(package):
            raise Skipped(f"{package} is not installed")
        return importlib.import_module(name)

    @property
    def torch_device(self) -> str:
        return "cuda:0" if self.device == "gpu" else "cpu"

    def torch(self) -> Any:
        """Return PyTorch. On a GPU, it frees its cached memory, and timings wait for it from now on."""
        torch = self.peer("torch")
        if self.device == "gpu":
            if not torch.cuda.is_available():
                raise Skipped("this PyTorch cannot use the GPU")
            torch.cuda.empty_cache()
            self._torch_uses_gpu = True
        return torch

    # ---- The library ----

    def simulator(self, workload: str, **parameters: Any) -> sigsweep.Simulator:
        return sigsweep.Simulator(workload, device=self.device, **parameters)

    def array_library(self) -> Any:
        """Return the library whose arrays lie on the device."""
        return self.torch() if self.device == "gpu" else np

    def on_device(self, array: Any) -> Any:
        return self.torch().from_numpy(array).cuda() if self.device == "gpu" else array

    @property
    def beam(self) -> Job:
        """The parameters that all measurements of `beam` have."""
        return {"coefficients": self.coefficients, "frequencies_hz": BEAM_HZ}

    # ---- The command ----

    def program(self, name: str) -> Path:
        """Return the path of a program in the build, or skip the measurement."""
        if not (self.build / name).exists():
            raise Skipped(f"{name} is not built")
        return self.build / name

    @property
    def output(self) -> Path:
        return self.folder / "job.h5"

    def command(self, job: Job, *flags: object) -> list[object]:
        """Write a job's file, and return the command that runs it. A job with `reduce` needs Python's command."""
        path = self.folder / "job.cfg"
        path.write_bytes(job_of_dict(job).text)
        program = [sys.executable, "-m", "sigsweep"] if "reduce" in job else [self.build / "sigsweep"]
        return [*program, "run", path, "-o", self.output, "--quiet", f"--device={self.device}", *flags]

    def run(self, job: Job) -> None:
        self.output.unlink(missing_ok=True)
        execute(self.command(job))

    def result(self, name: str) -> Any:
        """Return an array of the last job's result."""
        with h5py.File(self.output) as file:
            return file[name][()]

    def point_seconds(self, job: Job) -> float:
        """Return the time of one more point in a sweep of seeds, from the difference of a long and a short sweep.

        A sweep's time is the `progress/seconds` of its result. The wall clock would add CUDA's start-up, which varies
        by more than a point takes. The short sweep runs twice, because the first run may find cold caches.
        """

        def sweep_seconds(count: int) -> float:
            self.run(job | seeds(count))
            return float(self.result("progress/seconds")[0])

        if self.quick:
            return sweep_seconds(1)
        many = self.size(11, 4, 1)
        first, long, second = map(sweep_seconds, (1, many, 1))
        if long <= min(first, second):
            raise RuntimeError(f"{many} points took no longer than one")
        return (long - min(first, second)) / (many - 1)

    def machine(self) -> str:
        """Return the name of the GPU or the CPU, after a job has proved that the device works."""
        self.run({"sobol": {"count": 1}})
        if self.device == "cpu":
            return cpu_name()
        with h5py.File(self.output) as file:
            kind = file.attrs["device"]
        return (kind.decode() if isinstance(kind, bytes) else str(kind)).removeprefix("gpu: ").partition(",")[0]

    # ---- The engines ----

    def engine_rate(self, engine: str, name: str) -> float:
        """Return the rate that the program bench_ENGINE prints after `name`. Each program runs only once."""
        if engine not in self._engine_outputs:
            arguments: list[object] = [self.coefficients] if engine == "beam" else []
            if self.quick:
                arguments += [2046, 1, 1] if engine == "acquire" else ["--quick"]
            self._engine_outputs[engine] = execute([self.program(f"tests/bench_{engine}"), self.device, *arguments])
        if not (line := re.search(rf"(?m)^{re.escape(name)}: (\S+) ", self._engine_outputs[engine])):
            raise LookupError(f"bench_{engine} has printed no rate for {name}")
        return float(line[1])


def cpu_name() -> str:
    model = re.search(r"(?m)^model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    return f"{model[1] if model else os.uname().machine}, {CORES} cores"
