"""The default searches of four GNSS signals beside the same searches with PyTorch's FFT.

Both read samples that are already on the device, and must agree on the satellite's cell.
"""

from collections.abc import Iterator
from functools import partial
from typing import Any

import gnss
import gps
import numpy as np

import torch_peers
from bench import Bench
from table import Table, beside, duration

# Each signal's sample rate in Hz, and its default coherent integration time in ms.
SEARCHES = {
    "gps_l1ca": (8_000_000, 20),
    "galileo_e1c": (4_092_000, 4),
    "beidou_b1cp": (4_092_000, 10),
    "gps_l5q": (24_000_000, 1),
}
INTERVALS, PRN, DOPPLER_HZ = 14, 1, 1234
QUICK_SEARCH = {"doppler_min_hz": 1000, "doppler_max_hz": 1500, "noncoherent": 1}
TORCH_PRNS = 4  # PyTorch searches one PRN after another, so more of them would only take longer.


def torch_seconds(bench: Bench, name: str, x: Any, intervals: int, ours: dict[str, Any]) -> float:
    """Return PyTorch's time for one PRN, after checking its peak against our result."""
    torch, (rate_hz, coherent_ms) = bench.torch(), SEARCHES[name]
    x, dopplers_hz = torch.as_tensor(x), ours["caf_doppler_hz"]
    search = torch_peers.search(bench, x, name, rate_hz, intervals, dopplers_hz)
    codes, period = gnss.printed_codes(bench.build / "sigsweep"), rate_hz * gnss.SIGNALS[name].period_ms // 1000

    def replica(prn: int) -> Any:
        waveform = gnss.half_chips(codes, name, prn).astype(np.float32)
        n = np.arange(rate_hz * coherent_ms // 1000) % period
        return torch.from_numpy(waveform[n * len(waveform) // period]).to(x.device)

    replicas = [replica(int(prn)) for prn in ours["prn"][:TORCH_PRNS]]
    peaks = search(replicas[0]).cpu().numpy()
    theirs = [peaks.max(), dopplers_hz[peaks.argmax()]]
    np.testing.assert_allclose([ours["caf_peak"][0], ours["doppler_hz"][0]], theirs, rtol=1e-4, equal_nan=False)
    return bench.seconds(lambda: torch.stack(list(map(search, replicas))).cpu(), warm_up=False) / len(replicas)


def compare(bench: Bench, name: str) -> list[str]:
    bench.program("tests/print_codes")
    (rate_hz, coherent_ms), codes = SEARCHES[name], gnss.printed_codes(bench.build / "sigsweep")
    settings: dict[str, Any] = QUICK_SEARCH if bench.quick else {}
    intervals, prns = settings.get("noncoherent", INTERVALS), list(range(PRN, PRN + bench.size(32, 1, 1)))
    ms = (intervals + 1) * coherent_ms
    cn0_dbhz = 30 if name == "gps_l1ca" else 45
    sky = gnss.sent(codes, name, PRN, rate_hz, ms, DOPPLER_HZ, 0.0003, cn0_dbhz) + gps.noise(rate_hz, ms)
    x = bench.on_device(sky.astype(np.complex64))
    ours = bench.simulator("acquire", signal=name, recording=x, sample_rate=rate_hz, prns=prns, **settings)
    result = ours()
    seconds = bench.seconds(ours, warm_up=False) / len(prns)
    peer = {"PyTorch": partial(torch_seconds, bench, name, x, intervals, result)}
    return [f"{rate_hz / 1e6:g} MHz", duration(seconds), *beside(seconds, peer, duration)]


def tables(bench: Bench) -> Iterator[Table]:
    header = ["Signal", "Sample rate", "Time for one PRN", "Peer", "Ratio"]
    yield Table("GNSS searches", header, [(f"`{name}`", partial(compare, bench, name)) for name in SEARCHES])
