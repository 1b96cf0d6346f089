#!/usr/bin/env python3
"""Measures a build of sigsweep beside the peers that are installed, and prints the tables of docs/performance.md.

It needs NumPy, SciPy and h5py, and no network. run.sh builds, installs the peers, and then runs this.
"""

import argparse
import importlib.metadata
import os
import sys
import tempfile
import time
from pathlib import Path

# This checkout's package is the one that is measured. The tests and the examples make the inputs.
sys.path.insert(1, str(Path(__file__).resolve().parents[2] / "analysis/src"))
sys.path.insert(2, str(Path(__file__).resolve().parents[2] / "tests/cli"))
sys.path.insert(3, str(Path(__file__).resolve().parents[2] / "examples"))

import mock_observation
import mwa

import command
import cpu_peers
import library
import links
import observations
import runner
import signals
from bench import Bench, cpu_name
from table import show

ROOT = Path(__file__).resolve().parents[2]
ON_BOTH_DEVICES = {
    "command": command.tables,
    "library": library.tables,
    "signals": signals.tables,
    "links": links.tables,
    "observations": observations.tables,
}
ON_THE_CPU = {"peers": cpu_peers.tables}
ON_REQUEST = {
    tables.__name__: tables
    for tables in (runner.scaling, runner.rank0, runner.tiny, runner.disk, runner.resume, runner.reuse)
}
TABLES = ON_BOTH_DEVICES | ON_THE_CPU | ON_REQUEST
PEERS = ["torch", "scipy", "stochastic-rs", "mwa_hyperbeam", "astropy", "sionna-no-rt", "sionna"]


def parse_arguments() -> argparse.Namespace:
    def path(text: str) -> Path:
        if not Path(text).exists():
            raise argparse.ArgumentTypeError(f"{text} does not exist")
        return Path(text).resolve()

    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("device", choices=["gpu", "cpu"])
    tables = f"By default {', '.join(ON_BOTH_DEVICES)}, and on a CPU peers. The runner's are {', '.join(ON_REQUEST)}."
    parser.add_argument("tables", nargs="*", default=[], metavar="TABLE", help=tables)
    parser.add_argument("--build", type=path, default=str(ROOT / "build"), help="a build with its tests' programs")
    parser.add_argument("--coefficients", type=path, help="the MWA's coefficient file; by default a made-up one")
    parser.add_argument("--metafits", type=path, help="an MWA observation; by default a made-up one")
    parser.add_argument("--scratch", type=path, help="the folder for results; the runner's tables need 11 GB there")
    parser.add_argument("--compile", action="store_true", help="also time Sionna under torch.compile, for minutes")
    parser.add_argument("--no-peers", action="store_true", help="skip what needs a peer, even if it is installed")
    parser.add_argument("--quick", action="store_true", help="only check that all runs, at tiny sizes")
    arguments = parser.parse_intermixed_args()
    available = [name for name in TABLES if arguments.device == "cpu" or name not in ON_THE_CPU]
    if unknown := [name for name in arguments.tables if name not in available]:
        parser.error(f"there is no table {unknown[0]} on the {arguments.device}; choose from {', '.join(available)}")
    arguments.tables = arguments.tables or [name for name in available if name not in ON_REQUEST]
    return arguments


def open_bench(arguments: argparse.Namespace, folder: Path) -> Bench:
    """Write the input files that were not given, and point the package and its child processes to the build."""
    os.environ["SIGSWEEP_LIBRARY"] = str(arguments.build / "libsigsweep.so.1")
    os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, [str(ROOT / "analysis/src"), os.environ.get("PYTHONPATH")]))
    mock_observation.main(folder)
    # The real coefficients at this frequency also end at degree 22.
    mwa.save_coefficients(folder / "fee.h5", {149_760_000: mwa.random_modes(3 if arguments.quick else 22, 0.75)})
    return Bench(
        build=arguments.build,
        device=arguments.device,
        folder=folder,
        coefficients=arguments.coefficients or folder / "fee.h5",
        metafits=arguments.metafits or folder / "mock.metafits",
        quick=arguments.quick,
        with_peers=not arguments.no_peers,
        compile_sionna=arguments.compile,
    )


def print_preface(arguments: argparse.Namespace) -> None:
    found = (next(iter(importlib.metadata.distributions(name=name)), None) for name in PEERS)
    print("Installed peers:", ", ".join(f"{peer.metadata['Name']} {peer.version}" for peer in found if peer))
    for name in ("coefficients", "metafits"):
        given = getattr(arguments, name)
        print(f"The {name} file is {given.name if given else 'made up'}.")
    if arguments.quick:
        print("With --quick, the sizes are not those that the rows name, and the figures mean nothing.")


def main() -> int:
    arguments, passed = parse_arguments(), True
    with tempfile.TemporaryDirectory(dir=arguments.scratch) as folder:
        bench = open_bench(arguments, Path(folder))
        try:
            machine = bench.machine()
        except (OSError, RuntimeError) as error:
            sys.exit(f"cannot run {arguments.build / 'sigsweep'} on the {arguments.device}: {error}")
        print_preface(arguments)
        for name in arguments.tables:
            start = time.perf_counter()
            for table in TABLES[name](bench):
                passed &= show(table, cpu_name() if name in ("scaling", "rank0") else machine)
            print(f"({name} took {time.perf_counter() - start:.0f} s)", file=sys.stderr)
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
