"""Checks that the examples do what their comments say, and that the manual's reference and links are right."""

import re
import runpy

import numpy as np
import pytest
from driver import ROOT, SMALL_SKY, SMALL_STUDY
from gps import noise, satellite, save_sigmf
from mwa import random_modes, save_coefficients
from radio import faded_ber
from scipy import stats


def detected_prns(out):
    """Return the PRNs that were detected at each point of the sweep."""
    return [out["prn"][row == 1].tolist() for row in out["detected"]]


def converges(out):
    """Each count is 16 times the last, which would lower the error of random points only 4 times."""
    errors = out["sample_mean"].std(axis=1)[:, 0]
    return (errors[:-1] / errors[1:] > 8).all() and abs(out["overall_mean"][-1] - np.exp(0.125)) < errors[-1]


def is_scipys_points_plus_2_to_the_minus_32(out):
    """Check both the difference from SciPy's points, and the expression in the comment that removes it."""
    samples, scipys = out["samples"], stats.qmc.Sobol(10, scramble=False).random(4096)
    assert samples.shape == (1, 1, 10, 4096)
    assert (samples[0, 0].T - scipys == 2**-32).all()
    (expression,) = re.findall(r"(?m)^#     (.*)", (ROOT / "config" / "points.cfg").read_text())
    return np.array_equal(eval(expression, {"samples": samples}), scipys)


def follows_diversity_theory(out):
    points = zip(out["snr_db"], out["rx_antennas"], strict=True)
    theory = np.array([faded_ber("16qam", snr_db, stats.gamma(antennas)) for snr_db, antennas in points])
    return (abs(out["ber"] - theory) < 4 * out["ber_stderr"] + 1e-5).all()


def follows_rayleigh_theory(out):
    theory = np.array([faded_ber("16qam", snr_db, stats.expon()) for snr_db in out["snr_db"]])
    return (abs(out["ber"] - theory) < 4 * out["ber_stderr"]).all() and (out["bit_errors"] >= 20_000).all()


def the_best_clock_gains_most_from_long_sums(out):
    crystal, _, oven = out["pd"].reshape(3, 6)
    return crystal[-1] < 0.5 < oven[-1] and oven[-1] > oven[0]


def falls_within_1_5_db(out):
    """A step of the sweep is 0.5 dB, and each MCS has more errors than the one before."""
    curves = out["bler"].reshape(3, -1)
    starts = (curves > 0.75).sum(axis=1) - 1
    return (np.diff(starts) > 0).all() and (curves[range(3), starts + 3] < 0.02).all()


def follows_aff3ct(out):
    """These are the rates of AFF3CT's first three points, each from about 100 errors."""
    return np.allclose(out["bler"][:3], [104 / 271, 102 / 548, 101 / 1817], rtol=0.4, atol=0)


def meets_the_uplink_requirements(out):
    throughput = out["throughput"].reshape(3, 8)
    return out["snr_db"][5::8].tolist() == [-2.3, 10.1, 12.3] and (throughput[:, 5] >= 0.7).all()


def fornax_a_is_brightest_after_two_hours(out):
    power = out["power"].mean(axis=-1)[:, 0, 0]
    time, source = np.unravel_index(power.argmax(), power.shape)
    return out["source_name"][time, source] == b"Fornax A" and out["time_s"][time] == 7200


def peaks_near_the_images_centre(out):
    power = out["mean_power"][0, 0].mean(axis=-1).reshape(128, 128)
    return np.allclose(np.unravel_index(power.argmax(), power.shape), 64, atol=4) and out["flagged"].sum() == 1


# For each example, a function of its result that says whether the example's comment is true.
PROMISES = {
    "detection.cfg": lambda out: (out["pd"][::9] < 0.1).all() and (out["pd"][8::9] > 0.95).all(),
    "oscillators.cfg": the_best_clock_gains_most_from_long_sums,
    "sky.cfg": lambda out: detected_prns(out) == [[3, 8, 14, 22, 31]],
    "caf.cfg": lambda out: detected_prns(out) == [[19]] and out["caf"].shape == (1, 1, 41, 80),
    "scan.cfg": lambda out: detected_prns(out) == [[12]] * 3,
    "l1_sky.cfg": lambda out: detected_prns(out) == [[12], [], [], []],
    "sensitivity.cfg": lambda out: out["satellites"].reshape(-1, 10).mean(axis=1)[[0, -1]].tolist() == [0, 1],
    "pointing.cfg": lambda out: np.allclose(out["top_za_deg"], [0, 12.5, 26], atol=1.5) and out["top_az_deg"][2] == 90,
    "array.cfg": lambda out: out["jones"].shape == (1, 128, 3, 4, 2, 2) and 0.01 < out["dead"].mean() < 0.03,
    "fee.cfg": lambda out: out["table_frequency_hz"].tolist() == [[149_760_000] * 2],
    "track.cfg": fornax_a_is_brightest_after_two_hours,
    "solid_angle.cfg": lambda out: (np.diff(out["solid_angle_sr"][0, 0], axis=0) < 0).all(),
    "image.cfg": peaks_near_the_images_centre,
    "ber.cfg": follows_diversity_theory,
    "multipath.cfg": follows_rayleigh_theory,
    "bler.cfg": falls_within_1_5_db,
    "aff3ct.cfg": follows_aff3ct,
    "uplink.cfg": meets_the_uplink_requirements,
    "mimo.cfg": lambda out: (
        out["samples"].shape == (1, 20, 4, 15680, 2) and out["gains"].shape == (1, 20, 4, 2, 24, 14)
    ),
    "replay.cfg": lambda out: out["samples"].shape == (3, 10, 2, 20_000, 2) and not out["clipped"].any(),
    "rough.cfg": lambda out: abs(out["hurst_estimate"] - out["hurst"]).max() < 0.003,
    "brownian.cfg": lambda out: abs(np.mean(out["samples"][0, :, -1] ** 2) - 1) < 0.06,
    "points.cfg": is_scipys_points_plus_2_to_the_minus_32,
    "convergence.cfg": converges,
}

# The examples of link are run with only this many transport blocks at each point.
BLOCKS = {"bler.cfg": 200, "aff3ct.cfg": 1000, "uplink.cfg": 10}


@pytest.mark.parametrize("example", sorted((ROOT / "config").glob("*.cfg")), ids=lambda path: path.name)
def test_each_example_keeps_its_promise(sigsweep, example):
    flags = [*SMALL_STUDY[2:], "--set", "trials=8", "--set", "cn0_dbhz=29"] if example.name == "oscillators.cfg" else []
    if example.name in BLOCKS:
        flags = ["--set", f"realizations={BLOCKS[example.name]}"]
    if example.name == "scan.cfg":
        x = satellite(2e6, 2100, 12, 900, 0, 44) + noise(2e6, 2100)
        flags = ["--set", "recording=" + save_sigmf(sigsweep.folder, x, rate_hz=2e6)]
    if example.name == "l1_sky.cfg":
        x = satellite(2e6, 40, 12, 900, 0, 44) + noise(2e6, 40)
        flags = ["--set", "recording=" + save_sigmf(sigsweep.folder, x, rate_hz=2e6), *SMALL_SKY]
    if example.name == "replay.cfg":
        flags = ["--set", "input=" + save_sigmf(sigsweep.folder, 1000 * noise(2e6, 10), rate_hz=2e6)]
    if example.name == "fee.cfg":
        save_coefficients(sigsweep.folder / "c.h5", {149_760_000: random_modes(5, 0.5)})
        flags = ["--set", "coefficients=c.h5"]
    if example.name == "track.cfg":
        flags = ["--set", f"directions.file={example.parent / 'sources.csv'}"]
    if example.name == "image.cfg":
        runpy.run_path(str(ROOT / "examples" / "mock_observation.py"))["main"](sigsweep.folder)
        flags = ["--set", "metafits=mock.metafits", "--set", "directions.image=mock_image.fits"]
    assert PROMISES[example.name](sigsweep.run(example.read_text(), *flags))
    if re.search(r"(?m)^(channel|link) = \{", example.read_text()):
        assert "warning" not in sigsweep.done.stderr


def test_the_reference_is_what_help_prints(sigsweep):
    reference = (ROOT / "docs" / "parameters.md").read_text()
    assert sigsweep.call("help", "--markdown").stdout == reference, "run sigsweep help --markdown > docs/parameters.md"
    for topic in re.findall(r"^## (\w+)", reference, re.MULTILINE):
        tables, plain = sigsweep.call("help", topic, "--markdown").stdout, sigsweep.call("help", topic).stdout
        assert tables in reference
        assert all(name in plain for name in re.findall(r"^\| `([\w.]+)", tables, re.MULTILINE))


def test_links_between_the_pages_lead_somewhere():
    for page in [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]:
        prose = re.sub(r"(?m)^    .*", "", page.read_text())
        for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose):
            target = page.parent / path if path else page
            assert target.exists(), (page.name, path)
            if anchor:
                headings = re.findall(r"^#+ (.*)", target.read_text().lower(), re.MULTILINE)
                assert anchor in [re.sub(r"[^\w -]", "", each).replace(" ", "-") for each in headings], page.name
