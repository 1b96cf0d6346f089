#!/usr/bin/env python3
"""Remakes the manual's pictures from the jobs in config/ and in the tutorial.

Usage: docs/pictures.py build/sigsweep [FOLDER]

The pictures are written to FOLDER, or else to docs/. The result files are written to the working directory, and a job
is not run if its result file is already there. The studies of oscillators and of 5G NR need a GPU.
"""

import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import xarray as xr
from matplotlib.figure import Figure
from numpy.typing import NDArray

import sigsweep
from sigsweep import plot

DOCS = Path(__file__).resolve().parent
CLOCKS = ("Plain crystal, 2e-9", "TCXO, 5e-10", "OCXO, 1e-11")
# These are the cases of config/uplink.cfg, each with the SNR in dB at which it must reach 70% of its throughput.
UPLINK_CASES = {"QPSK, TDLB100": -2.3, "16-QAM, TDLC300": 10.1, "64-QAM, TDLA30": 12.3}


def result(program: str, name: str, folder: Path = DOCS.parent / "config") -> xr.Dataset:
    """Returns the result of the job NAME.cfg in the folder, and runs the job first if necessary."""
    if not Path(f"{name}.h5").exists():
        subprocess.check_output([program, "run", folder / f"{name}.cfg", "--quiet"])
    return sigsweep.open(f"{name}.h5")


def gallery(program: str) -> Figure:
    """Draws one result each of acquire, beam and channel, for the README."""
    figure = Figure(figsize=(13, 3.6), layout="constrained")
    left, middle, right = figure.subplots(1, 3)
    plot.caf(result(program, "caf"), ax=left).set_title("acquire: a GPS satellite")
    plot.power_map(result(program, "pointing").isel(delays=1), ax=middle).set_title("beam: an MWA tile")
    plot.error_rates(result(program, "ber"), ax=right).set_title("channel: 16-QAM in fading, with theory")
    return figure


def oscillators(program: str) -> Figure:
    """Draws the study of docs/oscillators.md."""
    study = result(program, "oscillators")
    figure = Figure(figsize=(9.5, 3.3), layout="constrained")
    left, right = figure.subplots(1, 2)
    plot.sensitivity(study, ax=left).set(title="How long to sum coherently", xlabel="Coherent time (ms)")
    left.legend(left.containers, CLOCKS, title="Allan deviation at 1 s", fontsize="small", title_fontsize="small")
    plot.detection_curves(study.sel(coherent_ms=50), ax=right).set_title("With sums of 50 ms")
    right.legend(right.get_legend_handles_labels()[0][:1], ["Theory: one cell, unimpaired"], fontsize="small")
    return figure


def aff3ct_counts() -> NDArray[np.float64]:
    """Returns AFF3CT's SNRs, blocks and errors, which are the first three columns of a table in docs/nr-study.md."""
    section = (DOCS / "nr-study.md").read_text().split("\n## ")[1].replace(",", "")
    return np.array(re.findall(r"(?m)^\| ([\d.]+) \| (\d+) \| (\d+) \|", section), float).T


def nr_study(program: str) -> Figure:
    """Draws the study of docs/nr-study.md."""
    figure = Figure(figsize=(9.5, 3.6), layout="constrained")
    left, right = figure.subplots(1, 2)
    plot.bler_curves(result(program, "aff3ct"), ax=left).set_title("The (1024, 512) LDPC code in AWGN")
    snr_db, blocks, errors = aff3ct_counts()
    (published,) = left.plot(snr_db, errors / blocks, "x", color="C3", markersize=7)
    left.legend([left.containers[0], published], ["sigsweep", "AFF3CT"], fontsize="small")
    plot.throughput_curves(result(program, "uplink"), ax=right).set_title("Three uplink cases with HARQ")
    right.scatter(list(UPLINK_CASES.values()), [0.7] * 3, 110, ["C0", "C1", "C2"], marker="*", zorder=3)
    (required,) = right.plot([], [], "*", color="0.3", markersize=9)
    right.legend([*right.containers, required], [*UPLINK_CASES, "Required"], fontsize="small", loc="lower right")
    return figure


def tutorial(program: str) -> Figure:
    """Draws the sweep of docs/tutorial.md, whose job is taken from that page."""
    (job,) = re.findall(r"```cfg\n(# sweep\.cfg:.*?)```", (DOCS / "tutorial.md").read_text(), re.DOTALL)
    Path("tutorial.cfg").write_text(job)
    figure = Figure(figsize=(6, 3.6), layout="constrained")
    sweep = result(program, "tutorial", Path())
    plot.error_rates(sweep, ax=figure.subplots()).set_title("QPSK with and without Rayleigh fading")
    return figure


if __name__ == "__main__":
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    target = Path(sys.argv[2]) if len(sys.argv) == 3 else DOCS
    for picture in (gallery, nr_study, oscillators, tutorial):
        picture(sys.argv[1]).savefig(target / f"{picture.__name__.replace('_', '-')}.png", dpi=110)
