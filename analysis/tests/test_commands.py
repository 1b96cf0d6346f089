"""Tests of `python -m sigsweep`, of the examples in the manual, and of installing the package."""

import csv
import json
import re
import shutil
import subprocess
import sys
from html.parser import HTMLParser
from pathlib import Path

import h5py
import numpy as np
import pandas as pd
import pytest
import sigmf
from driver import ROOT, assert_close, load
from matplotlib import image
from unfinished import undo_units

import sigsweep
from sigsweep.__main__ import main

BEAM = ["power_map", "jones_map"]
# The figures that the report of each job in config/ must have, in order.
FIGURES = {
    "array": [*BEAM, "tile_peaks"],
    "ber": ["error_rates", "summary"],
    "multipath": ["error_rates", "summary"],
    "aff3ct": ["bler_curves", "throughput_curves"],
    "bler": ["bler_curves", "throughput_curves"],
    "uplink": ["throughput_curves", "bler_curves"],
    "brownian": ["paths", "autocovariance", "mean_square_displacement"],
    "caf": ["satellites", "doppler_cut", "delay_cut", "caf"],
    "convergence": ["convergence", "estimate", "summary"],
    "detection": ["sensitivity", "detection_curves", "misses_by_elevation"],
    "fee": [*BEAM, "beam_cut"],
    "image": ["image_map", "tile_peaks"],
    "l1_sky": ["sky", "satellites", "doppler_cut", "summary"],
    "mimo": ["constellation", "spectrum", "delay_profile"],
    "oscillators": ["sensitivity", "detection_curves"],
    "pointing": ["power_map", "beam_cut", "summary"],
    "points": ["projection"],
    "replay": ["constellation", "spectrum", "summary"],
    "rough": ["autocovariance", "mean_square_displacement", "summary"],
    "scan": ["satellites", "doppler_track", "doppler_cut", "summary"],
    "sensitivity": ["satellites", "doppler_cut", "summary"],
    "sky": ["satellites", "doppler_cut"],
    "solid_angle": ["power_map", "beam_cut"],
    "track": ["source_power", "source_tracks", "power_map", "summary"],
}
EXAMPLES = sorted(path.stem for path in (ROOT / "config").glob("*.cfg"))


class Page(HTMLParser):
    """A parsed HTML report, with its tags and its text in document order."""

    def __init__(self, path):
        super().__init__()
        self.tags, self.texts = [], []
        self.feed(Path(path).read_text("utf-8"))

    def handle_starttag(self, tag, attrs):
        self.tags.append((tag, dict(attrs)))

    def handle_data(self, data):
        self.texts.append((self.tags[-1][0] if self.tags else "", data))

    def text(self, tag):
        """Return the pieces of text that directly follow a start tag of this name."""
        return [data for inside, data in self.texts if inside == tag and data.strip()]

    def figures(self):
        """Return the names of the report's figures."""
        return [attrs["id"] for tag, attrs in self.tags if tag == "figure"]


def test_a_new_workload_needs_no_change_to_the_package(program):
    program.program = program.program.parent / "tests" / "sigsweep_with_darts"
    raw = program.run({"darts": {}, "sweep": {"darts": [10, 1000]}})
    assert sigsweep.table("job.h5").to_dict("list") == {"darts": [10, 1000], "pi": raw["pi"].tolist()}
    assert main(["report", "job.h5"]) == 0
    assert Page("job.html").figures() == ["summary"]


@pytest.mark.parametrize("path", sorted(ROOT.glob("tests/data/format-*/*.h5")), ids=lambda path: path.stem)
def test_a_result_of_a_released_format_is_read_completely(program, path):
    results = sigsweep.open(path)
    released = pd.read_csv(path.with_suffix(".csv"), engine="python")
    pd.testing.assert_frame_equal(sigsweep.table(path), released, check_dtype=False)
    raw = load(path)
    for name, array in raw.items():
        if name in results.data_vars:
            padding = np.zeros(array.shape, bool)
            points, *indices = np.indices(array.shape, sparse=True)
            for dim, index in zip(results[name].dims[results.finished.ndim :], indices, strict=True):
                if f"{dim}_count" in raw:
                    padding |= index >= raw[f"{dim}_count"][points]
            wanted = np.where(padding, np.nan, array) if padding.any() else array
            assert np.array_equal(results[name].values.ravel(), wanted.ravel(), equal_nan=True), name
        else:
            assert name in results.coords or "/" in name
    assert main(["report", str(path), "-o", "x.html"]) == 0
    assert Page("x.html").figures()


@pytest.mark.parametrize("name", EXAMPLES)
def test_the_report_of_each_example_has_its_plots_table_and_job(program, examples, name):
    path = examples / f"{name}.h5"
    assert main(["report", str(path)]) == 0
    page, table = Page(f"{name}.html"), sigsweep.table(path)
    assert page.figures() == FIGURES[name]
    assert all(attrs.get("src", "data:").startswith("data:") and "href" not in attrs for _, attrs in page.tags)
    assert page.text("th") == list(table)
    assert_close(
        np.array(page.text("td")[table.shape[1] - 1 :: table.shape[1]], float), table.iloc[:, -1], relative=1e-6
    )
    with h5py.File(path) as file:
        assert page.text("pre") == [file.attrs["job"]]
        assert file.attrs["device"] in page.text("dd")


@pytest.mark.parametrize("name", EXAMPLES)
def test_a_report_without_finished_points_warns_and_has_no_plots(program, examples, name, capsys):
    shutil.copy(examples / f"{name}.h5", "job.h5")
    with h5py.File("job.h5", "r+") as file:
        file["progress/checksum"][:] = file["progress/finished"][:] = 0
    assert main(["report", "job.h5"]) == 0
    assert Page("job.html").figures() == []
    assert "not finished: 0 of" in capsys.readouterr().err


def test_a_half_finished_report_shows_what_is_done(program, examples):
    shutil.copy(examples / "rough.h5", "job.h5")
    units = len(load("job.h5")["progress/checksum"])
    undo_units("job.h5", [0, units - 1])
    main(["report", "job.h5"])
    page = Page("job.html")
    assert f"3 of 5 points and {units - 2} of {units} units" in page.text("p")[0]
    assert page.figures() == FIGURES["rough"]
    assert page.text("td")[:4] == ["0.1", "\N{EN DASH}", "\N{EN DASH}", "0.3"]


def test_the_report_shows_its_plots_in_a_browser_without_a_network(program, examples):
    if not shutil.which("chromium"):
        pytest.skip("chromium is not installed")
    main(["report", str(examples / "sky.h5")])
    flags = ["--headless", "--no-sandbox", "--disable-gpu", "--host-resolver-rules=MAP * ~NOTFOUND"]
    shot = ["--window-size=1250,900", "--screenshot=shot.png", f"--user-data-dir={program.folder}/profile"]
    subprocess.run(["chromium", *flags, *shot, "sky.html"], check=True, capture_output=True, timeout=120)
    pixels = np.rint(255 * image.imread("shot.png")[..., :3])
    assert (pixels == [0x1F, 0x77, 0xB4]).all(axis=-1).sum() > 5000  # The bars of detected satellites are blue.


def test_html_markup_and_spreadsheet_formulas_are_escaped(program):
    names = ["<img src=x onerror=alert(1)>", "$\\frac{&amp;$"]
    for name in names:
        np.ones(99, "<c8").tofile(name)
    job = {"channel": {"datatype": "cf32_le", "sample_rate": 1e3}, "sweep": {"input": names}}
    files = ["=1+1<b>.h5", "@SUM(A1).h5"]
    for seed, file in enumerate(files):
        program.run({"seed": seed, **job})
        program.output.rename(file)
    assert main(["report", *files, "-o", "r.html"]) == main(["export", *files, "-o", "t.csv"]) == 0
    page = Page("r.html")
    assert page.text("h1") == ["=1+1<b>.h5 and 1 more"]
    assert [tag for tag, _ in page.tags if tag in ("img", "b")] == ["img"] * len(page.figures())
    assert all(names[0] in text for text in (page.text("pre")[0], page.text("td")[2], page.text("figcaption")[0]))
    rows = list(csv.DictReader(Path("t.csv").read_text().splitlines()))
    assert [row["file"] for row in rows[::2]] == [f"'{file}" for file in files]


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("report gone.h5", "gone.h5: No such file"),
        ("report .", "directory"),
        ("report job.cfg", "not an HDF5 file"),
        ("report foreign.h5", "not a sigsweep result"),
        ("report newer.h5", "format 2"),
        ("report short.h5", "cut short"),
        ("report bare.h5", "damaged"),
        ("report job.h5 -o job.h5", ".html"),
        ("report job.h5 -o nowhere/r.html", "No such file"),
        ("plot job.h5 -o p.jpg", ".svg"),
        ("plot job.h5 --name caf", "autocovariance"),
        ("plot job.h5 --name samples", "more than one value"),
        ("plot job.h5 --sel hurst=0.5", "never"),
        ("plot job.h5 --sel colour=red", "hurst"),
        ("export job.h5 -o x.json", "acquire"),
    ],
)
def test_bad_input_gives_a_one_line_error_and_writes_no_file(program, capsys, words, cause):
    program.run({"fgn": {"length": 9}, "sweep": {"hurst": [0.3, 0.7]}})
    Path("short.h5").write_bytes(program.output.read_bytes()[:3000])
    h5py.File("foreign.h5", "w").close()
    with (
        h5py.File(shutil.copy("job.h5", "newer.h5"), "r+") as newer,
        h5py.File(shutil.copy("job.h5", "bare.h5"), "r+") as bare,
    ):
        newer.attrs["format_version"] = 2
        del bare["progress"]
    before = program.listing()
    assert main(words.split()) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert cause in line
    assert program.listing() == before


@pytest.mark.parametrize(("suffix", "start"), [("png", b"\x89PNG"), ("svg", b"<?xml"), ("PDF", b"%PDF")])
def test_plot_writes_each_format(program, examples, suffix, start):
    assert main(["plot", str(examples / "array.h5"), "--sel=tile=5", "--sel=frequency=150e6", "-o", f"p.{suffix}"]) == 0
    assert Path(f"p.{suffix}").read_bytes().startswith(start)
    assert suffix != "svg" or "tile 5, 150 MHz" in Path("p.svg").read_text()


def test_exported_samples_are_valid_sigmf_and_can_be_replayed(program):
    job = {"realizations": 3, "rx_antennas": 2, "sample_rate": 2.5e6, "profile": "EPA"}
    raw = program.run({"channel": job, "sweep": {"length": [100, 7]}})
    assert main(["export", "job.h5"]) == 0
    recording = sigmf.fromfile("job-1.sigmf-meta", autoscale=False)
    recording.validate()
    assert [capture["core:sample_start"] for capture in recording.get_captures()] == [0, 7, 14]
    wanted = (raw["samples"][1, :, :, :7] @ [1, 1j]).swapaxes(1, 2).reshape(21, 2)
    assert (recording.read_samples() == wanted).all()
    back = program.channel(input="job-1.sigmf-meta", tx_antennas=2, store_transmitted=True)
    assert (back["sample_rate_hz"], back["transmitted"][0].T.tolist()) == (2.5e6, wanted.tolist())


def test_padding_is_not_exported(program, capsys):
    raw = program.run({"channel": {"length": 5}, "sweep": {"realizations": [1, 2]}})
    assert main(["export", "job.h5", "--sel=realization=1"]) == 2
    assert "realizations = 1" in capsys.readouterr().err
    assert list(Path().glob("*.sigmf-*")) == []
    assert main(["export", "job.h5", "--sel=realization=1", "--sel=realizations=2"]) == 0
    assert Path("job.sigmf-data").read_bytes() == raw["samples"][1, 1].tobytes()


def test_an_acquisition_is_exported_with_the_fields_of_gnss_dsp(program):
    sky = {"sample_rate": 2.5e6, "prns": 7, "doppler_hz": -500, "delay_s": 0.0104, "cn0_dbhz": 50, "data_bits": False}
    search = {"prns": [7, 120], "coherent_ms": 1, "noncoherent": 4, "start_s": 0.01, "doppler_min_hz": -1000}
    raw = program.acquire(simulate=sky, **search)
    assert main(["export", "job.h5"]) == 0
    first, second = json.loads(Path("job.json").read_text())["acquisition_results"]
    place = {"max_doppler_bin": 2, "max_time_bin": 1000, "doppler": -500, "time": 0.0104, "sample_offset": 25_000}
    assert first == {
        "prn": "G07",
        **place,
        **{name: raw[name][0] for name in ("caf_peak", "caf_mean", "caf_std", "snr", "cn0_dbhz")},
        "signal": "gps_l1ca",
        "detected": True,
    }
    assert second["prn"] == "G120"


def test_the_examples_in_the_manual_run(program, examples):
    for result in examples.glob("*.h5"):
        Path(result.name).symlink_to(result)
    manual = (ROOT / "docs/analysis.md").read_text()
    commands = re.findall(r"^python -m sigsweep ([^#\n]*)", manual, re.MULTILINE)
    assert [main(command.split()) for command in commands] == [0] * 7
    for code in re.findall(r"```python\n(.*?)```", manual, re.DOTALL):
        exec(code, {})
    assert all(
        Path(name).stat().st_size
        for name in ("ber.html", "evm.svg", "mimo.sigmf-data", "sky.json", "beam.fits", "figure.pdf")
    )
    assert [name for name in sigsweep.plot.__all__ if name.islower() and f"`{name}`" not in manual] == []


def test_the_pictures_in_the_readme_can_be_regenerated(program, examples):
    for result in examples.glob("*.h5"):  # Otherwise the script would run the whole oscillator study.
        Path(result.name).symlink_to(result)
    subprocess.run([sys.executable, ROOT / "docs/pictures.py", program.program, "."], check=True)
    pictures = re.findall(r"\(docs/([\w-]+\.png)\)", (ROOT / "README.md").read_text())
    assert {path.name for path in Path().glob("*.png")} == set(pictures) != set()
    assert all(image.imread(name).shape == image.imread(ROOT / "docs" / name).shape for name in pictures)


@pytest.mark.parametrize("route", ["wheel", "git"])
def test_the_package_installs_and_works_outside_the_checkout(program, examples, route):
    pip = [sys.executable, "-m", "pip", "--quiet"]
    if route == "git" and not (ROOT / ".git").exists():
        pytest.skip("the source tree is not a git checkout")
    source = f"git+file://{ROOT}#subdirectory=analysis"
    if route == "wheel":
        shutil.copytree(ROOT / "analysis", "source")
        subprocess.run([*pip, "wheel", "--no-deps", "./source"], check=True)
        (source,) = Path().glob("*.whl")
    subprocess.run([*pip, "install", "--no-deps", "--target", "site", source], check=True)
    assert Path("site/sigsweep/py.typed").exists()
    subprocess.run([sys.executable, "-m", "sigsweep", "report", examples / "rough.h5"], cwd="site", check=True)
    assert Page("site/rough.html").figures() == FIGURES["rough"]
    assert sigsweep.__version__ in program.call("--version").stdout
