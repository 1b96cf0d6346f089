#!/usr/bin/env python3
"""Remakes the README's pictures from the jobs in config/. Usage: docs/pictures.py build/sigsweep [FOLDER]"""

import subprocess
import sys
import tempfile
from pathlib import Path

import xarray as xr
from matplotlib.figure import Figure

import sigsweep
from sigsweep import plot

DOCS = Path(__file__).resolve().parent


def result(program: str, folder: str, name: str) -> xr.Dataset:
    output = Path(folder) / f"{name}.h5"
    subprocess.check_output([program, "run", DOCS.parent / "config" / f"{name}.cfg", "-o", output, "--quiet"])
    return sigsweep.open(output)


def gallery(program: str, folder: str) -> Figure:
    figure = Figure(figsize=(13, 3.6), layout="constrained")
    left, middle, right = figure.subplots(1, 3)
    plot.caf(result(program, folder, "caf"), ax=left).set_title("acquire: a GPS satellite")
    plot.power_map(result(program, folder, "pointing").isel(delays=1), ax=middle).set_title("beam: an MWA tile")
    plot.error_rates(result(program, folder, "ber"), ax=right).set_title("channel: 16-QAM in fading, with theory")
    return figure


if __name__ == "__main__":
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as scratch:
        target = Path(sys.argv[2]) if len(sys.argv) == 3 else DOCS
        gallery(sys.argv[1], scratch).savefig(target / "gallery.png", dpi=110)
