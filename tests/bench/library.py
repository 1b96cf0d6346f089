"""What a Python program receives from the library, beside the engine's own rate and the peers."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np

import torch_peers
from bench import Bench, Job
from table import Row, Table, attempt, beside, duration, number, rate, share
from timing import Work

Peers = dict[str, Callable[[], float]]  # Each function returns a peer's time for one value.

REDUCER = 'def top(batch):\n    return {"top": batch["samples"].amax(dim=1)}\n'


def row(
    bench: Bench, name: str, values: int, call: Callable[[Any], Work], engine: tuple[str, str], peers: Peers
) -> Row:
    """Return the row of a call that gives `values`. `call` prepares it for an array library."""

    def cells() -> list[str]:
        tensors_s = attempt(lambda: bench.seconds(call(bench.torch())) / values)
        engine_s = attempt(lambda: 1 / bench.engine_rate(*engine))
        arrays_s = attempt(lambda: bench.seconds(call(np)) / values)
        ours = [rate(1, tensors_s), rate(1, engine_s), share(engine_s, tensors_s), rate(1, arrays_s)]
        return ours + beside(tensors_s, peers, partial(rate, 1))

    return name, cells


def plain_call(bench: Bench, workload: str, **parameters: Any) -> Callable[[Any], Work]:
    return lambda xp: bench.simulator(workload, xp=xp, **parameters)


def fgn_row(bench: Bench) -> Row:
    paths = bench.size(2**17, 2**12, 2)
    peers = {"PyTorch's FFT": lambda: bench.seconds(torch_peers.fgn(bench, paths, 4096)) / (paths * 4096)}
    call = plain_call(bench, "fgn", length=4096, paths=paths)
    return row(bench, "`fgn`, 4,096 steps", paths * 4096, call, ("fgn", "single, length = 4096"), peers)


def sobol_row(bench: Bench, distribution: str) -> Row:
    def sobol_engine() -> float:
        torch, count = bench.torch(), bench.size(2**18, 2**18, 64)
        return bench.seconds(lambda: torch.quasirandom.SobolEngine(128).draw(count).to(bench.torch_device)) / (
            128 * count
        )

    peers: Peers = {"`SobolEngine`": sobol_engine} if distribution == "uniform" else {}
    if bench.device == "gpu":
        peers["cuRAND"] = lambda: 1 / bench.engine_rate("sobol", f"cuRAND, {distribution}")
    count = bench.size(2**23, 2**19, 64)
    call = plain_call(bench, "sobol", dimensions=128, count=count, distribution=distribution)
    return row(bench, f"`sobol`, {distribution}s", 128 * count, call, ("sobol", distribution), peers)


def channel_row(bench: Bench) -> Row:
    def in_torch() -> float:
        count = bench.size(250, 4, 1)  # PyTorch holds several complex copies of the samples.
        return bench.seconds(torch_peers.channel(bench, count, length)) / (4 * length * count)

    count, length = bench.size(1000, 32, 1), bench.size(122_880, 122_880, 4096)
    call = plain_call(
        bench, "channel", length=length, tx_antennas=4, rx_antennas=4, profile="TDL-A", realizations=count
    )
    peers = {"PyTorch's FFT": in_torch}
    return row(bench, "`channel`, 4 × 4 TDL-A", 4 * length * count, call, ("channel", "4 x 4 TDL-A"), peers)


def beam_row(bench: Bench, name: str, tiles: int, directions: int) -> Row:
    def call(xp: Any) -> Work:
        if xp is np:
            az, za = 1.5 * np.random.default_rng(1).random((2, count))
        else:
            az, za = 1.5 * xp.rand(2, count, device=bench.torch_device, dtype=xp.float64)
        array: Job = {"tiles": tiles, "dead_fraction": 0.5} if tiles > 1 else {}
        return partial(bench.simulator("beam", xp=xp, **bench.beam, **array), directions={"az_rad": az, "za_rad": za})

    count = bench.size(directions, directions >> 5, 64)
    return row(bench, name, tiles * count, call, ("beam", f"single, tiles = {tiles}"), {})


def reduced(bench: Bench) -> list[str]:
    """Time a job in which PyTorch takes the maximum of each path."""
    bench.torch()
    paths = bench.size(4 * 10**6, 2 * 10**4, 2)
    (bench.folder / "top.py").write_text(REDUCER)
    job = {"fgn": {"length": 4096, "paths": paths}, "reduce": {"function": "top.py:top", "arrays": "torch"}}
    return [number(4096 * paths / bench.point_seconds(job))]


def small_call(bench: Bench) -> list[str]:
    call = plain_call(bench, "fgn", length=256, paths=64)
    tensors_s, arrays_s = attempt(lambda: bench.seconds(call(bench.torch()), 200)), bench.seconds(call(np), 200)
    peers = {"PyTorch's FFT": lambda: bench.seconds(torch_peers.fgn(bench, 64, 256), 200)}
    return [duration(tensors_s), "", "", duration(arrays_s), *beside(tensors_s, peers, duration)]


def tables(bench: Bench) -> Iterator[Table]:
    header = ["Work, in values a second", "PyTorch receives", "Engine", "Share", "NumPy receives", "Peer", "Ratio"]
    rows: list[Row] = [
        fgn_row(bench),
        sobol_row(bench, "uniform"),
        sobol_row(bench, "normal"),
        channel_row(bench),
        beam_row(bench, "`beam`, one tile", 1, 2**26),
        beam_row(bench, "`beam`, 128 tiles", 128, 2**20),
        ("`fgn` and each path's maximum, under `reduce`", partial(reduced, bench)),
        ("`fgn`, time for 64 paths of 256 steps", partial(small_call, bench)),
    ]
    yield Table("Tensors and arrays", header, rows)
