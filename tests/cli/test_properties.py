"""Tests properties of job parsing and sweeps on random jobs. The seeds are fixed, so a failure can be reproduced."""

import json
import re
from random import Random

import numpy as np
import pytest
from driver import ROOT, assert_identical, libconfig, settings
from spelling import respell
from sweeps import Choices, Numbers, listed_values, points, random_sweep

MODES = ["grid", "zip", "sobol"]
# These values keep the jobs small.
FIXED = {
    "fgn": {"length": 8},
    "link": {"mcs": 0, "prbs": 1, "realizations": 1},
    "acquire": {
        "prns": 3,
        "coherent_ms": 1,
        "noncoherent": 1,
        "doppler_min_hz": 0,
        "doppler_max_hz": 0,
        "simulate.sample_rate": 1.1e6,
        "simulate.prns": [3, 8],
        "simulate.cn0_dbhz": [50, 45],
    },
}
# The random jobs draw their values and their sweeps from these domains.
DOMAINS = {
    "fgn": {
        "seed": Numbers(0, 2**62),
        "hurst": Numbers(50, 950, decimals=3),
        "horizon": Numbers(1, 10**7, decimals=4),
        "length": Numbers(2, 32),
        "paths": Numbers(1, 4),
        "offset": Numbers(0, 10**12),
        "process": Choices(["fgn", "fbm"]),
    },
    "acquire": {
        "start_s": Numbers(0, 10**6, decimals=6),
        "doppler_min_hz": Numbers(-9000, 0, decimals=1),
        "method": Choices(["fast", "exact"]),
        "simulate.data_bits": Choices([True, False]),
        "simulate.prns": Choices([[3, 8], [8, 3], [210, 3]]),
        "simulate.doppler_hz": Choices([[0, 0], [-250.5, 1e-3], [100, -4000]]),
    },
    "link": {
        "mcs": Numbers(0, 27),
        "layers": Numbers(1, 4),
        "snr_db": Numbers(-1000, 3000, decimals=1),
        "decoder": Choices(["layered", "bp"]),
        "dmrs_symbols": Choices([[2, 11], [0, 13], [3, 7, 11]]),
        "redundancy_versions": Choices([[0, 0], [0, 2, 3, 1], [3, 0]]),
    },
}


def nested(dotted):
    """Turns names such as "group.name" into nested dicts."""
    group = {}
    for name, value in dotted.items():
        outer, _, inner = name.rpartition(".")
        (group.setdefault(outer, {}) if outer else group)[inner] = value
    return group


def job_of(workload, values, sweep=None, **top_level):
    values = {**FIXED[workload], **values}
    return {"seed": values.pop("seed", 0), **top_level, workload: nested(values), "sweep": nested(sweep or {})}


def random_case(rng, workload, mode):
    """Returns a value for every parameter, a sweep, and the top-level settings for the sweep's mode."""
    values = {name: domain.draw(rng) for name, domain in DOMAINS[workload].items()}
    top_level = {"sweep_mode": mode, **({"sweep_points": rng.randint(20, 70)} if mode == "sobol" else {})}
    return values, random_sweep(rng, DOMAINS[workload], mode), top_level


def stored_values(array):
    """Returns a swept array's values. Choices and lists are decoded from the text as which they are stored."""
    items = [item.decode() if isinstance(item, bytes) else item for item in array.tolist()]
    return [json.loads(item) if str(item).startswith("[") else item for item in items]


def stored_job(sigsweep):
    done = sigsweep.call("show", "job.h5", "--job")
    assert done.returncode == 0, done.stderr
    return done.stdout


def planned_values(sigsweep, job):
    """Returns, for each swept parameter, the number of its values and the values that `plan` prints."""
    done = sigsweep.call("plan", sigsweep.write(job).name)
    assert done.returncode == 0, done.stderr
    lines = re.findall(r"^  (\S+): (.*) \((\d+) values?\)$", done.stdout, re.MULTILINE)
    return {name: (int(count), json.loads(f"[{shown.replace('..., ', '')}]")) for name, shown, count in lines}


def as_planned(values):
    """Returns what `plan` prints for these values: their number, the first four and the last."""
    return len(values), values[:4] + values[4:][-1:]


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize(("workload", "seed"), [("fgn", 1), ("fgn", 2), ("fgn", 3), ("acquire", 4), ("link", 5)])
def test_a_sweep_has_the_points_of_the_reference_model(sigsweep, workload, seed, mode):
    values, sweep, top_level = random_case(Random(f"{mode} {seed}"), workload, mode)
    out = sigsweep.run(job_of(workload, values, sweep, **top_level))
    wanted = points(sweep, mode, top_level.get("sweep_points"))
    for name, form in sweep.items():
        assert stored_values(out[name]) == [point[name] for point in wanted], form


def test_ranges_of_any_size_have_the_values_of_the_reference_model(sigsweep):
    rng = Random(5)
    for _ in range(50):
        largest = 10 ** rng.randint(3, 8)
        domains = {
            "seed": Numbers(0, 2 ** rng.randint(10, 63) - 1),
            "offset": Numbers(0, 2 ** rng.randint(10, 63) - 1),
            "mean": Numbers(-largest, largest, decimals=rng.randint(1, 12)),
            "stddev": Numbers(1, largest, decimals=rng.randint(1, 12)),
        }
        count = rng.choice([2, 5, rng.randint(6, 200)])
        sweep = {name: domain.form(rng, count) for name, domain in domains.items()}
        job = {"sobol": {"count": 1, "bits": 64}, "sweep_mode": "zip", "sweep": sweep}
        assert planned_values(sigsweep, job) == {name: as_planned(listed_values(sweep[name])) for name in sweep}, sweep


@pytest.mark.parametrize(
    ("name", "form"),
    [
        ("offset", {"from": 0, "to": 2**32 - 1, "step": 2**30}),
        ("offset", {"from": 2**63 - 1, "to": 0, "step": -(2**62)}),
        ("offset", {"from": 0, "to": 7 * 10**14, "count": 1001}),
        ("horizon", {"from": 1000.002, "to": 0.001, "step": -1000.001}),
        ("horizon", {"from": 1000.0, "to": 1e-17, "count": 3}),
    ],
)
def test_a_range_stays_exact_where_its_numbers_differ_widely_in_size(sigsweep, name, form):
    assert planned_values(sigsweep, {"fgn": {}, "sweep": {name: form}}) == {name: as_planned(listed_values(form))}


@pytest.mark.parametrize("independent", [False, True])
@pytest.mark.parametrize(("workload", "mode"), [("fgn", "grid"), ("fgn", "sobol"), ("acquire", "zip")])
def test_a_point_equals_the_job_run_alone(sigsweep, workload, mode, independent):
    rng = Random(f"{mode} {independent}")
    values, sweep, top_level = random_case(rng, workload, mode)
    out = sigsweep.run(job_of(workload, values, sweep, **top_level, independent_points=independent))
    index, point = rng.choice(list(enumerate(points(sweep, mode, top_level.get("sweep_points"))))[1:])
    values |= point
    values["seed"] = values.get("seed", 0) + index * independent
    alone = sigsweep.run(job_of(workload, values))
    for name in alone.keys() - {"prn", "progress/checksum", "progress/partials"}:
        own, swept = alone[name][0], out[name][index]
        padded = np.zeros_like(swept)
        padded[tuple(map(slice, own.shape))] = own
        assert swept.tobytes() == padded.tobytes(), name


@pytest.mark.parametrize(("workload", "mode"), [("fgn", "sobol"), ("fgn", "zip"), ("acquire", "grid")])
def test_every_spelling_and_the_stored_job_itself_give_the_same_stored_job(sigsweep, workload, mode):
    rng = Random(f"spelling {mode}")
    values, sweep, top_level = random_case(rng, workload, mode)
    job = job_of(workload, values, sweep, **top_level)
    planned = planned_values(sigsweep, job)
    for _ in range(10):
        assert planned_values(sigsweep, respell(rng, job)) == planned
    out, stored = sigsweep.run(job), stored_job(sigsweep)
    for text in (respell(rng, job), respell(rng, job), stored):
        assert_identical(sigsweep.run(text), out)
        assert stored_job(sigsweep) == stored


def test_a_negative_zero_is_zero(sigsweep):
    sigsweep.run("sobol = { count = 1; mean = -0.0; };")
    assert "mean = 0;" in stored_job(sigsweep)


def set_flags(rng, workload, name, value):
    """Returns the flags of one override, in a random one of their spellings."""
    prefix = rng.choice(["", f"{workload}."]) if name != "seed" else ""
    word = value if isinstance(value, str) and rng.random() < 0.5 else libconfig(value)
    override = prefix + name + rng.choice(["=", " = "]) + word
    return rng.choice([["--set", override], [f"--set={override}"]])


@pytest.mark.parametrize(("workload", "mode"), [("fgn", "grid"), ("fgn", "sobol"), ("acquire", "zip")])
def test_set_equals_editing_the_file(sigsweep, workload, mode):
    rng = Random(f"set {mode}")
    values, sweep, top_level = random_case(rng, workload, mode)
    changes = [(name, DOMAINS[workload][name].draw(rng)) for name in rng.choices(list(values), k=5)]
    rest = {name: form for name, form in sweep.items() if name not in dict(changes)}
    out, stored = sigsweep.run(job_of(workload, values | dict(changes), rest, **top_level)), stored_job(sigsweep)
    flags = [flag for change in changes for flag in set_flags(rng, workload, *change)]
    assert_identical(sigsweep.run(job_of(workload, values, sweep, **top_level), *flags), out)
    assert stored_job(sigsweep) == stored


def mutate(rng, text):
    """Drops, doubles or replaces one or two tokens. Half of the changes swap numbers, so that the job still parses."""
    numbers = [b"0", b"-1", b"0.5", b"1e308", b"1e-320", b"4294967296", b"9223372036854775807"]
    others = [b'"x"', b"true", b"sweep", b"/*", b"\xe2\x88\x92", *(bytes([c]) for c in b'\0\r"\\#@=,;[](){}')]
    tokens = re.findall(rb'"[^"]*"|[\w.+-]+|\S\s*|\s+', re.sub(rb"#.*", b"", text))
    for _ in range(rng.randint(1, 2)):
        if rng.random() < 0.5:
            tokens[rng.choice([i for i, token in enumerate(tokens) if token[:1].isdigit()])] = rng.choice(numbers)
        else:
            at = rng.randrange(len(tokens))
            tokens[at] = rng.choice([b"", tokens[at] * 2, rng.choice(others), rng.choice(tokens)])
    return b"".join(tokens)


def test_a_mutated_job_plans_or_is_refused_in_one_line_that_names_the_file(sigsweep):
    rng = Random(6)
    texts = [(ROOT / "config" / name).read_bytes() for name in ("convergence.cfg", "sensitivity.cfg")]
    for workload, mode in (("fgn", "sobol"), ("fgn", "grid"), ("acquire", "zip")):
        values, sweep, top_level = random_case(rng, workload, mode)
        texts.append(settings(job_of(workload, values, sweep, **top_level)).encode())
    codes = set()
    for _ in range(100):
        text = mutate(rng, rng.choice(texts))
        done = sigsweep.call("plan", sigsweep.write(text).name)
        codes.add(done.returncode)
        if done.returncode == 0:
            assert ("points" in done.stdout, done.stderr) == (True, ""), text
        else:
            assert (done.returncode, done.stdout) == (2, ""), text
            assert re.fullmatch(r"sigsweep: job\.cfg:\d+: .+\n", done.stderr), text
    assert codes == {0, 2}


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('process "fbm";', "out of place"),
        ('"process" = "fbm";', "Names have no quotes"),
        ('process = "fbm", "fgn";', "lists need [ ]"),
        ('lags = [1 "2"];', "out of place"),
        ("lags = [1, 2);", "] is missing"),
        ("lags = 2; };", "} closes nothing"),
    ],
)
def test_a_misplaced_string_or_bracket_is_named(sigsweep, text, words):
    sigsweep.refused(f"fgn = {{\n{text} }};", "job.cfg:2:", words)
