"""Three workloads as a user of PyTorch would write them, in a few lines each."""

import math
from collections.abc import Callable
from typing import Any

import gnss
import numpy as np
from numpy.typing import NDArray
from scipy.fft import next_fast_len

from bench import Bench
from timing import Work

CHUNK_VALUES = 2**26  # A search transforms about this many values at once, which keeps a GPU busy.
TAPS, BLOCK = 45, 1024  # TDL-A has this many taps at 30.72 MHz. Overlap-save filters blocks of this many samples.


def fgn(bench: Bench, paths: int, length: int, hurst: float = 0.7) -> Work:
    """Return fGn by circulant embedding. One FFT gives two paths."""
    torch, device = bench.torch(), bench.torch_device
    lags = torch.arange(length + 1, device=device, dtype=torch.float64)
    covariance = ((lags + 1) ** (2 * hurst) + (lags - 1).abs() ** (2 * hurst)) / 2 - lags ** (2 * hurst)
    amplitudes = (torch.fft.hfft(covariance) / length).sqrt().float()

    def draw() -> object:
        noise = torch.randn(paths // 2, 2 * length, dtype=torch.complex64, device=device)
        pairs = torch.fft.fft(noise * amplitudes)[:, :length]
        return torch.cat([pairs.real, pairs.imag])

    return draw


def channel(bench: Bench, realizations: int, length: int) -> Work:
    """Return QPSK through static 4 x 4 Rayleigh taps and AWGN, as int16. Unlike TDL-A's, the taps have equal power."""
    torch, device = bench.torch(), bench.torch_device
    step = BLOCK - TAPS + 1
    sent_length = math.ceil(length / step) * step + TAPS - 1

    def draw() -> object:
        levels = torch.empty(realizations, 4, sent_length, 2, device=device).bernoulli_().sub_(0.5)
        spectra = torch.fft.fft(torch.view_as_complex(levels).unfold(2, BLOCK, step))
        responses = torch.fft.fft(
            100 * torch.randn(realizations, 4, 4, TAPS, dtype=torch.complex64, device=device), BLOCK
        )
        mixed = responses[:, :, 0, None] * spectra[:, None, 0]
        for tx in range(1, 4):
            mixed.addcmul_(responses[:, :, tx, None], spectra[:, None, tx])
        received = torch.view_as_real(torch.fft.ifft(mixed, norm="forward")[..., TAPS - 1 :])
        noise = torch.empty(received.shape, device=device).normal_(std=100)
        return noise.add_(received, alpha=1 / BLOCK).round_().short()

    return draw


def search(
    bench: Bench, x: Any, name: str, rate_hz: int, intervals: int, dopplers_hz: NDArray[np.float64]
) -> Callable[[Any], Any]:
    """Return a function from a replica to the peak of each Doppler bin. What PRNs can share is computed only here."""
    torch, length = bench.torch(), len(x) // (intervals + 1)
    drifts = -np.outer(dopplers_hz, np.arange(intervals)) * length / gnss.SIGNALS[name].carrier_hz
    shifts = np.trunc(drifts + np.copysign(0.5, drifts)).astype(int)
    margin = int(abs(shifts).max())
    size = next_fast_len(2 * length + 2 * margin)
    windows = torch.nn.functional.pad(x, (margin, size)).unfold(0, size, length)[:intervals]
    spectra = torch.fft.fft(windows, norm="forward")
    chunks = math.ceil(len(dopplers_hz) * intervals * size / CHUNK_VALUES)
    steps_rad, starts = (
        torch.from_numpy(each).to(x.device).chunk(chunks)
        for each in (2 * np.pi * dopplers_hz / rate_hz, margin + shifts)
    )
    bins, rows, n = (torch.arange(count, device=x.device) for count in (len(starts[0]), intervals, length))
    phases = (step[:, None] * n for step in steps_rad)
    carriers = [torch.complex(phase.cos().float(), phase.sin().float()) for phase in phases]

    def peaks(code: Any, carrier: Any, start: Any) -> Any:
        lags = torch.fft.ifft(spectra * torch.fft.fft(code * carrier, size).conj()[:, None], norm="forward")
        sums = lags.unfold(2, length, 1)[bins[: len(start), None], rows, start]
        return torch.linalg.vector_norm(sums, dim=1).amax(dim=1).square()

    return lambda code: torch.cat([peaks(code, *chunk) for chunk in zip(carriers, starts, strict=True)])
