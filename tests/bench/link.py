#!/usr/bin/env python3
"""Times `link` in payload bits a second, alone and beside Sionna's link on the same device.

Both links encode a transport block, send it as QPSK through AWGN, and decode it, at an SNR where about a tenth of the
blocks fail. Sionna runs 20 iterations of flooding belief propagation, and sigsweep as many of layered min-sum. Run this
with a Python that has sigsweep.

Usage: tests/bench/link.py cpu|gpu [--sionna]    (pip install sionna-no-rt==2.2.0)
"""

import argparse
import statistics
import time
from collections.abc import Callable
from typing import Any

import sigsweep

FIXED = {"iterations": 10, "early_stop": False}
WIDE = {"mcs": 16, "prbs": 273, "layers": 4, "profile": "TDL-C", "estimation": "dmrs", "snr_db": 20}
CASES: dict[str, dict[str, Any]] = {
    "rate 1/2, 10 iterations": {"payload_bits": 8424, "coded_bits": 16896, "snr_db": 1.6, **FIXED},
    "rate 1/3, 10 iterations": {"payload_bits": 8424, "coded_bits": 25344, "snr_db": -0.85, **FIXED},
    "(1024, 512) at 3 dB": {"payload_bits": 496, "coded_bits": 1024, "snr_db": 3, "iterations": 10},
    "273 PRBs, 4 x 4 TDL-C, DMRS": WIDE,
    "  at 100 Hz": {**WIDE, "doppler_hz": 100},
}
# The payload bits, the coded bits, the SNR and Sionna's batch for each device. A CPU is quickest on a short block.
BESIDE_SIONNA = {"gpu": (8192, 24576, -1.28, 1000), "cpu": (1032, 2016, 1.54, 50)}
PAYLOAD_BITS_IN_A_CALL = {"gpu": 1e9, "cpu": 1e7}


def timed(work: Callable[[], float], rounds: int = 5) -> tuple[float, float]:
    """Returns the median time of some work after a call that warms up, and the mean of what it returns."""
    work()
    times, results = [], []
    for _ in range(rounds):
        start = time.perf_counter()
        results.append(work())
        times.append(time.perf_counter() - start)
    return statistics.median(times), statistics.mean(results)


def show(name: str, bits: int, work: Callable[[], float]) -> None:
    seconds, bler = timed(work)
    print(f"{name:44} {bits / seconds:9.3g} bits/s, BLER {bler:.3g}", flush=True)


def time_ours(name: str, device: str, parameters: dict[str, Any]) -> None:
    link = sigsweep.Simulator("link", device=device, **parameters)
    bits = int(link(realizations=1)["transport_block_bits"])
    blocks = int(PAYLOAD_BITS_IN_A_CALL[device] / bits)
    show(name, blocks * bits, lambda: float(link(realizations=blocks)["bler"]))


def beside_sionna(device: str) -> None:
    import torch
    from sionna.phy import channel, config, mapping, nr

    payload_bits, coded_bits, snr_db, batch = BESIDE_SIONNA[device]
    config.device = "cuda:0" if device == "gpu" else "cpu"
    encoder = nr.TBEncoder(payload_bits, coded_bits, payload_bits / coded_bits, 2)
    assert encoder.tb_size == payload_bits
    source, mapper, awgn = mapping.BinarySource(), mapping.Mapper("qam", 2), channel.AWGN()
    demapper, decoder = mapping.Demapper("app", "qam", 2), nr.TBDecoder(encoder)
    noise_power = torch.tensor(10 ** (-snr_db / 10), device=config.device)

    def link(bits: Any) -> Any:
        decoded, _ = decoder(demapper(awgn(mapper(encoder(bits)), noise_power), noise_power))
        return (decoded != bits).any(dim=-1).float().mean()

    compiled = torch.compile(link)
    show("Sionna with torch.compile", batch * payload_bits, lambda: float(compiled(source([batch, payload_bits]))))
    show("Sionna", batch * payload_bits, lambda: float(link(source([batch, payload_bits]))))
    same = {"payload_bits": payload_bits, "coded_bits": coded_bits, "snr_db": snr_db}
    time_ours("sigsweep, all 20 iterations", device, {**same, "early_stop": False})
    time_ours("sigsweep, stopping early", device, same)
    time_ours("sigsweep, flooding BP as in Sionna", device, {**same, "early_stop": False, "decoder": "bp"})


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("device", choices=["cpu", "gpu"])
    parser.add_argument("--sionna", action="store_true", help="compare with Sionna, whose compilation takes minutes")
    arguments = parser.parse_args()
    if arguments.sionna:
        beside_sionna(arguments.device)
    else:
        for case, job in CASES.items():
            time_ours(case, arguments.device, job)
