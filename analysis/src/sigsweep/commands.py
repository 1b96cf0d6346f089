"""The commands of `python -m sigsweep` that read result files: `report`, `plot` and `export`."""

import argparse
import sys
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import Any

import xarray as xr

from . import __version__, export, figures, reduced, report
from .dataset import as_dataset
from .errors import ResultError
from .job import setting
from .points import each_point, select
from .sources import check_outputs, sigmf_pair
from .study import Study
from .tables import first_rows

# The function that exports one point, by the suffix of its file.
WRITERS: dict[str, Callable[..., None]] = {
    ".json": export.to_json,
    ".sigmf-meta": export.to_sigmf,
    ".sigmf-data": export.to_sigmf,
    ".fits": export.to_fits,
    ".beamfits": export.to_beamfits,
}

# The words in an export's name that stand for the name of an input, with the parameter that gives that input.
PLACEHOLDERS = {"{image}": "directions.image", "{metafits}": "metafits"}

# The suffixes that the output file of each command may have.
SUFFIXES = {
    "report": [".html", ".htm"],
    "plot": [".png", ".svg", ".pdf"],
    "export": [".csv", *WRITERS],
}


def _add_beam_options(command: argparse.ArgumentParser) -> None:
    command.add_argument("--jones", action="store_true", help="write one tile's Jones matrices, and not its power")
    command.add_argument(
        "--tile", help="the tile whose beam to write, by its name or its number from 0; the default is the mean beam"
    )
    command.epilog = "In the name of a beam's file, {image} and {metafits} stand for the names of those inputs."


def _make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="python -m sigsweep",
        description="Run a job, or make a report, a plot or an export from sigsweep result files.",
    )
    parser.add_argument("--version", action="version", version=__version__)
    commands = parser.add_subparsers(dest="command", required=True)
    # This only lists `run` in the help. `__main__` gives its words to the C command.
    commands.add_parser("run", help="run a job that may have a reduce group; it takes the options of `sigsweep run`")
    descriptions = {
        "report": "write one self-contained HTML page with the plots, the result table and the job",
        "plot": "write one plot as PNG, SVG or PDF",
        "export": "write the samples of channel as SigMF, the peaks of acquire as gnss-dsp's JSON, "
        "a beam as FITS or beamfits, or the result table as CSV",
    }
    for name, description in descriptions.items():
        command = commands.add_parser(name, help=description, description=description)
        command.add_argument(
            "files",
            nargs="+",
            type=Path,
            metavar="FILE",
            help="a result file; several files, such as those of a job array, are joined into one sweep",
        )
        command.add_argument(
            "-o",
            "--output",
            type=Path,
            help=f"the file to write, whose suffix ({', '.join(SUFFIXES[name])}) sets the format; "
            "by default it is named after the first FILE and written to the current directory",
        )
        if name == "plot":
            command.add_argument(
                "--name",
                help="the name of a standard plot, such as error_rates, or of a summary to plot over the sweep, "
                "such as evm; the default is the first plot of the report",
            )
        if name == "export":
            _add_beam_options(command)
        if name != "report":
            command.add_argument(
                "--sel",
                action="append",
                default=[],
                metavar="NAME=VALUE",
                help="select one value of a swept parameter or an axis, such as snr_db=10; an axis without labels "
                "takes an index from 0; the option may be repeated",
            )
    return parser


def _output_path(arguments: argparse.Namespace, results: xr.Dataset) -> Path:
    """Return the path given with --output, or the default one. Refuse a wrong suffix."""
    suffixes, workload = SUFFIXES[arguments.command], results.attrs["workload"]
    suffix = suffixes[0]
    if arguments.command == "export" and (workload == "acquire" or (workload == "channel" and "samples" in results)):
        suffix = ".json" if workload == "acquire" else ".sigmf-meta"
    output: Path = arguments.output or Path(arguments.files[0].stem + suffix)
    if output.suffix.lower() not in suffixes:
        raise ResultError(f"the name of the output file {output} must end with one of {', '.join(suffixes)}")
    return output


def _name_after_inputs(output: Path, point: xr.Dataset) -> Path:
    """Replace {image} and {metafits} in a file's name by the names of those inputs, without their suffixes."""
    name = output.name
    for placeholder, parameter in PLACEHOLDERS.items():
        if placeholder in name:
            if not (path := setting(point, parameter)):
                raise ResultError(f"the output's name has {placeholder}, but the job does not set {parameter}")
            name = name.replace(placeholder, Path(path.removesuffix(".gz").removesuffix(".fz")).stem)
    return output.with_name(name)


def _point_paths(results: xr.Dataset, output: Path) -> list[Path]:
    """Return a path for each point. The paths are numbered, unless the names of the inputs tell them apart."""
    paths = [output] * results["finished"].size
    if any(placeholder in output.name for placeholder in PLACEHOLDERS):
        paths = [_name_after_inputs(output, point) for point in each_point(results)]
    if len(set(paths)) == len(paths):
        return paths
    digits = len(str(len(paths) - 1))
    return [path.with_stem(f"{path.stem}-{number:0{digits}}") for number, path in enumerate(paths)]


def _export_points(results: xr.Dataset, output: Path, options: dict[str, Any]) -> list[Path]:
    """Write a file for each finished point, and return the paths written. `options` go to the writer.

    If no point is finished, the first is passed to the writer anyway, so that it raises the error that says so.
    """
    write, finished = WRITERS[output.suffix.lower()], results["finished"].values.ravel()
    wanted = finished | ~finished.any()
    paths = {number: path for number, path in enumerate(_point_paths(results, output)) if wanted[number]}
    is_pair = write is export.to_sigmf
    check_outputs(
        results.attrs, [file for path in paths.values() for file in (sigmf_pair(path) if is_pair else [path])]
    )
    for number, point in enumerate(each_point(results)):
        if number in paths:
            write(point, paths[number], **options)
    return list(paths.values())


def _export(study: Study, results: xr.Dataset, arguments: argparse.Namespace, output: Path) -> list[Path]:
    """Export in the format that the suffix of `output` names, and return the paths written."""
    suffix = output.suffix.lower()
    is_beam = suffix in (".fits", ".beamfits")
    if not is_beam and (arguments.jones or arguments.tile is not None):
        raise ResultError("--jones and --tile need an output named NAME.fits or NAME.beamfits; give one with -o")
    if suffix == ".csv":
        if arguments.sel:
            raise ResultError("a CSV export always holds the whole result table; leave out --sel")
        export.to_csv(first_rows(study, len(study.finished)), output)
        return [output]
    options = {"jones": arguments.jones, "tile": arguments.tile} if is_beam else {}
    return _export_points(select(results, arguments.sel), output, options)


def _run_command(arguments: argparse.Namespace, study: Study) -> list[Path]:
    """Run the command, warn on stderr if the result is not finished, and return the paths written."""
    results = as_dataset(study)
    output, written = _output_path(arguments, reduced.workload_part(results)), None
    if arguments.command != "export":
        check_outputs(results.attrs, [output])
    if arguments.command == "report":
        output.write_text(report.page(study), "utf-8", errors="replace")
    elif arguments.command == "plot":
        figures.drawing(select(results, arguments.sel), arguments.name).figure.savefig(output, dpi=300)
    else:
        written = _export(study, reduced.workload_part(results), arguments, output)
    if warning := report.progress(results):
        print(warning, file=sys.stderr)
    return written or [output]


def main(words: list[str]) -> int:
    """Run the command line `words`, and return the exit code.

    On success it prints the paths that it wrote and returns 0. Otherwise it prints one line on stderr and returns 2.
    """
    arguments = _make_parser().parse_args(words)
    try:
        with closing(Study(arguments.files)) as study:
            print(*_run_command(arguments, study), sep="\n")
    except (ResultError, OSError) as error:
        message = f"{error.filename}: {error.strerror}" if isinstance(error, OSError) and error.filename else str(error)
        print("sigsweep:", " ".join(message.splitlines()), file=sys.stderr)
        return 2
    return 0
