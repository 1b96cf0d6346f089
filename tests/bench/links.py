"""The rate of `link` in payload bits a second, alone and beside Sionna's link on the same device."""

import statistics
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from bench import Bench, Job
from table import Row, Skipped, Table, number

FIXED = {"waveform": "qpsk", "payload_bits": 8424, "iterations": 10, "early_stop": False}
HALF_RATE: Job = {**FIXED, "coded_bits": 16896, "snr_db": 1.6}
THIRD_RATE: Job = {**FIXED, "coded_bits": 25344, "snr_db": -0.85}
WIDE = {"mcs": 16, "prbs": 273, "layers": 4, "profile": "TDL-C", "estimation": "dmrs", "snr_db": 20}
LINKS: dict[str, Job] = {
    "8,424 bits at rate 1/2, QPSK in AWGN, 10 iterations": HALF_RATE,
    "The same at rate 1/3": THIRD_RATE,
    "The (1024, 512) code at 3 dB": {"payload_bits": 496, "coded_bits": 1024, "snr_db": 3, "iterations": 10},
    "273 PRBs, MCS 16, 4 × 4 TDL-C, with the estimate from pilots": WIDE,
    "The same at 100 Hz, which needs the OFDM samples": {**WIDE, "doppler_hz": 100},
}
# At these SNRs, about a tenth of the blocks fail. Sionna is quickest on a CPU with the short block.
LONG_BLOCK: Job = {"payload_bits": 8192, "coded_bits": 24576, "snr_db": -1.28}
SHORT_BLOCK: Job = {"payload_bits": 1032, "coded_bits": 2016, "snr_db": 1.54}


def rate_and_bler(bench: Bench, bits: int, link: Callable[[], Any]) -> list[str]:
    """Time a link that sends `bits` of payload in a call, and returns its BLER."""
    blers: list[float] = []
    seconds = bench.seconds(lambda: blers.append(float(link())))
    return [number(bits / seconds), f"{statistics.mean(blers):.2f}"]


def ours(bench: Bench, parameters: Job) -> list[str]:
    link = bench.simulator("link", **parameters)
    bits = int(link(realizations=1)["transport_block_bits"])
    bits_in_a_call = bench.size(1e9, 1e7, 1) / (10 if parameters.get("decoder") == "bp" else 1)
    blocks = max(1, int(bits_in_a_call / bits))
    return rate_and_bler(bench, blocks * bits, lambda: link(realizations=blocks)["bler"])


def sionna(bench: Bench, block: Job, compiled: bool) -> list[str]:
    """Time Sionna's encoder, QPSK in AWGN, and its 20 iterations of flooding belief propagation."""
    phy, torch = bench.peer("sionna.phy"), bench.torch()
    if compiled and not bench.compile_sionna:
        raise Skipped("give --compile")
    payload_bits, coded_bits, batch = block["payload_bits"], block["coded_bits"], bench.size(1000, 50, 2)
    phy.config.device = bench.torch_device
    encoder = phy.nr.TBEncoder(payload_bits, coded_bits, payload_bits / coded_bits, 2)
    assert encoder.tb_size == payload_bits
    source, mapper, awgn = phy.mapping.BinarySource(), phy.mapping.Mapper("qam", 2), phy.channel.AWGN()
    demapper, decoder = phy.mapping.Demapper("app", "qam", 2), phy.nr.TBDecoder(encoder)
    noise_power = torch.tensor(10 ** (-block["snr_db"] / 10), device=bench.torch_device)

    def bler(bits: Any) -> Any:
        decoded, _ = decoder(demapper(awgn(mapper(encoder(bits)), noise_power), noise_power))
        return (decoded != bits).any(dim=-1).float().mean()

    link = torch.compile(bler) if compiled else bler
    return rate_and_bler(bench, batch * payload_bits, lambda: link(source([batch, payload_bits])))


def tables(bench: Bench) -> Iterator[Table]:
    def rate_alone(parameters: Job) -> list[str]:
        return ours(bench, parameters)[:1]

    yield Table("Coded links", ["Link", "Bits/s"], [(name, partial(rate_alone, job)) for name, job in LINKS.items()])
    block = bench.size(LONG_BLOCK, SHORT_BLOCK, SHORT_BLOCK)
    fixed = block | {"early_stop": False}
    rows: list[Row] = [
        ("Sionna", partial(sionna, bench, block, False)),
        ("Sionna with `torch.compile`", partial(sionna, bench, block, True)),
        ("`link` with flooding BP, as in Sionna", partial(ours, bench, fixed | {"decoder": "bp"})),
        ("`link` with its layered decoder", partial(ours, bench, fixed)),
        ("The same, stopping early", partial(ours, bench, block)),
    ]
    title = f"Beside Sionna, {block['payload_bits']:,} bits in {block['coded_bits']:,}"
    yield Table(title, ["Program", "Bits/s", "BLER"], rows)
