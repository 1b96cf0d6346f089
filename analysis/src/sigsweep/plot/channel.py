"""Plots of `channel`, the radio channel simulator."""

from typing import Any

import numpy as np
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.ticker import EngFormatter
from numpy.typing import NDArray
from scipy import signal

from .. import theory
from ..job import setting, sweep_dims
from ..points import first_along
from .common import (
    GREY,
    axes,
    check_counts,
    decibels,
    legend,
    plot_of,
    point_with,
    require,
    require_axes,
    some,
)
from .curves import Curve, RateChart

Z95 = 1.96  # The half-width of a 95% confidence interval, in standard errors.
_PASSBAND = 0.3  # The fractional-delay filter is flat up to this fraction of the sample rate.
_MAX_RESPONSE_VALUES = 2**22  # A channel is equalised only if subcarriers * rx * tx is at most this.
_MAX_WELCH_SAMPLES = 2**20  # A spectrum reads at most this many samples of each antenna.


def _rice_k(point: xr.Dataset) -> float | None:
    """Return the linear Rician K-factor to pass to `theory.ber`, or None if that formula does not cover this point."""
    profile = setting(point, "profile")
    impaired = setting(point, "frequency_offset_hz") or setting(point, "phase_noise") != "none"
    correlated = setting(point, "rx_antennas") > 1 and setting(point, "rx_correlation") and profile != "none"
    if impaired or correlated or setting(point, "tx_antennas") > 1 or profile in ("TDL-D", "TDL-E"):
        return None
    return float({"none": np.inf, "rice": 10 ** (setting(point, "rice_k_db", 0) / 10)}.get(profile, 0))


def _draw_measured_ber(ax: Axes, curve: Curve) -> None:
    """Draw the BER with 95% error bars. A logarithmic axis cannot show 0, so that is a triangle at 1 / bits."""
    ber, stderr, bits = curve.values("ber", "ber_stderr", "bits")
    x, has_errors = curve.positions, ber > 0
    style: dict[str, Any] = {"fmt": "o", "markersize": 4, "capsize": 2, "color": curve.colour, "label": curve.label}
    ax.errorbar(x[has_errors], ber[has_errors], Z95 * stderr[has_errors], **style)
    ax.plot(x[~has_errors], 1 / bits[~has_errors], "v", markerfacecolor="none", color=curve.colour)


def _draw_theory_ber(ax: Axes, curve: Curve) -> None:
    """Draw the theoretical BER beside a curve against `snr_db`, if there is a formula for its link."""
    point = curve.points.isel(dict.fromkeys(sweep_dims(curve.points), 0))
    if (rice_k := _rice_k(point)) is not None:
        snr_db = np.linspace(curve.positions.min() - 0.5, curve.positions.max() + 0.5, 100)
        rates = theory.ber(setting(point, "waveform"), snr_db, setting(point, "rx_antennas"), rice_k)
        ax.plot(snr_db, rates, color=curve.colour, linewidth=1, scaley=False, gid="theory")


@plot_of("channel")
def error_rates(results: xr.Dataset, x: str | None = None, *, ax: Axes | None = None) -> Axes:
    """Plot the measured bit error rate (BER) with its 95% confidence interval, against a swept parameter.

    Points that differ only in `seed` or `offset` are pooled by `sigsweep.pool`, unless `x` is one of those. Each
    combination of the other swept parameters gets a curve, up to ten curves. A point without bit errors is drawn as a
    triangle at 1 / `bits`.

    Against `snr_db`, lines show the theoretical BER. There is no such line for a link with several transmit antennas,
    correlated fading, a carrier frequency offset (CFO), phase noise, or the profile TDL-D or TDL-E.

    Parameters
    ----------
    results
        A `channel` result with `measure_ber = true`.
    x
        The name of the swept parameter on the x axis. The default is `snr_db` (Es/N0 at each receive antenna, in dB)
        or, if only other parameters vary, the last of them.
    ax
        The Axes to draw on. The default is the current Axes.

    Returns
    -------
    matplotlib.axes.Axes
        The Axes that was drawn on.
    """
    require("ber" in results, "the summary ber; set measure_ber = true in the job")
    chart = RateChart(results, x, "snr_db")
    require(chart.has_x(), "a parameter for its x axis; set snr_db instead of noise_power, or sweep a parameter")
    ax, shown = chart.lay_out(ax, "Es/N\N{SUBSCRIPT ZERO} at each antenna (dB)", "Bit error rate")
    ax.set_yscale("log")
    for curve in shown:
        _draw_measured_ber(ax, curve)
    ax.set_ylim(max(ax.get_ylim()[0], 0.3 / float(chart.results["bits"].max())), min(1, 2 * ax.get_ylim()[1]))
    if chart.x == "snr_db" and chart.is_joined():
        for curve in shown:
            _draw_theory_ber(ax, curve)
    if any((curve.points["ber"] == 0).any() for curve in shown):
        ax.plot([], [], "v", markerfacecolor="none", color=GREY, label="no errors, at 1 / bits")
    legend(ax)
    return ax


def _iq_to_complex(samples: xr.DataArray) -> NDArray[Any]:
    """Read samples whose last axis is (I, Q), and return them as complex numbers."""
    return np.asarray(some(samples.values) @ np.array([1, 1j], np.complex64))


def _complete_rows(rows: NDArray[Any]) -> NDArray[Any]:
    """Return the rows that have no NaN, that is, no padding and no unfinished work."""
    return np.asarray(some(rows[np.isfinite(rows).all(axis=-1)]))


def _is_used(point: xr.Dataset, fft_size: int) -> NDArray[np.bool_]:
    """Return whether each bin of the FFT carries data. An even number has one more below 0 Hz than above it."""
    used, bins = int(setting(point, "used_subcarriers", fft_size)), np.arange(fft_size)
    return (bins < (used + 1) // 2) | (bins >= fft_size - used // 2)


def _can_equalise(point: xr.Dataset, fft_size: int) -> bool:
    """Return whether the point has all its gains, for a channel that is flat on each subcarrier and not too large."""
    if "gains" not in point or not {"rx", "tx", "path", "time"} <= set(point.dims) or not point["finished"]:
        return False
    is_flat = point.sizes["path"] == 1 and not point["path_delay_s"].any()
    return (fft_size > 1 or is_flat) and fft_size * point.sizes["rx"] * point.sizes["tx"] <= _MAX_RESPONSE_VALUES


def _equalise(point: xr.Dataset, spectra: NDArray[Any], centres: NDArray[Any]) -> NDArray[Any]:
    """Equalise by zero forcing with the stored path gains, and return symbols[OFDM symbol, subcarrier, tx].

    `spectra` is indexed as [rx, OFDM symbol, subcarrier], and `centres` holds the sample number of each OFDM symbol's
    centre. Only the used subcarriers in the passband of the fractional-delay filter are kept.
    """
    frequencies = np.fft.fftfreq(spectra.shape[-1])
    in_passband = (abs(frequencies) <= _PASSBAND) & _is_used(point, len(frequencies))
    times = np.minimum(np.rint(centres / setting(point, "gain_step")).astype(int), point.sizes["time"] - 1)
    gains = some(first_along(point["gains"], "realization").isel(time=times).values)
    delays = some(point["path_delay_s"].values) * point["sample_rate_hz"].item() + point["filter_delay"].item()
    responses = np.einsum("rtpb,pk->bkrt", gains, np.exp(-2j * np.pi * np.outer(delays, frequencies[in_passband])))
    return np.asarray(np.einsum("bktr,rbk->bkt", np.linalg.pinv(responses), spectra[..., in_passband]))


def _received_symbols(point: xr.Dataset, count: int) -> tuple[NDArray[Any], str]:
    """Demodulate about `count` symbols, and equalise them if that is possible. Also return a title that says so."""
    fft_size, prefix = max(1, setting(point, "subcarriers")), setting(point, "cyclic_prefix")
    period, delay = fft_size + prefix, int(setting(point, "delay_samples", 0))
    can_equalise = _can_equalise(point, fft_size)
    streams = point.sizes["tx"] if can_equalise else 1
    symbol_count = min(max(1, count // (fft_size * streams)), max(0, point.sizes["sample"] - delay) // period)
    require(symbol_count, "at least one whole OFDM symbol; raise length in the job")
    samples = first_along(point["samples"], "realization", *(() if can_equalise else ("rx",)))
    received = _iq_to_complex(samples.isel(sample=slice(delay, delay + symbol_count * period)))
    symbols = np.fft.fft(received.reshape(-1, symbol_count, period)[..., prefix:], norm="ortho")
    if can_equalise:
        centres = delay + np.arange(symbol_count) * period + prefix + fft_size // 2
        return _equalise(point, symbols, centres), "Equalised by the stored gains"
    return symbols[..., _is_used(point, fft_size)], f"{'Subcarriers' if fft_size > 1 else 'Samples'}, not equalised"


@plot_of("channel")
def constellation(results: xr.Dataset, *, count: int = 4000, ax: Axes | None = None) -> Axes:
    """Draw the constellation of the received symbols of the first realization. The unit is one LSB of int16.

    The symbols start after `delay_samples`. OFDM is demodulated first, and its guard bands are left out. The symbols
    are equalised by zero forcing if the point is finished, the job set `store_gains = true`, and the channel is flat or
    the waveform is OFDM. Only the subcarriers within 0.3 of the sample rate from the centre are then shown. If the
    symbols cannot be equalised, or if you have selected one antenna, the plot shows the first antenna without
    equalisation. The title says which it is.

    Parameters
    ----------
    results
        One point of a `channel` result with `store = true`.
    count
        The approximate number of symbols to read. With OFDM it is rounded down to whole OFDM symbols, but at least one
        is read.
    ax
        The Axes to draw on. The default is the current Axes.

    Returns
    -------
    matplotlib.axes.Axes
        The Axes that was drawn on.
    """
    check_counts(count=count)
    point = point_with(results, "samples", "store")
    require_axes(point, "sample", iq=2)
    symbols, title = _received_symbols(point, count)
    is_rounded = setting(point, "sample_type", "int16") == "int16"
    unit = "int16 steps" if is_rounded else "steps"
    ax = axes(ax, f"In phase ({unit})", f"Quadrature ({unit})", title)
    ax.scatter(symbols.real, symbols.imag, 4 if symbols.size > 200 else 16, linewidths=0, alpha=0.6, rasterized=True)
    extent = float(np.quantile(abs(np.array([symbols.real, symbols.imag])), 0.995))
    limit = 1.2 * (max(1, extent) if is_rounded or not extent > 0 else extent)
    ax.set(xlim=(-limit, limit), ylim=(-limit, limit), aspect="equal")
    return ax


@plot_of("channel")
def spectrum(results: xr.Dataset, *, size: int = 512, ax: Axes | None = None) -> Axes:
    """Plot the power spectral density at each of the first four receive antennas, by Welch's method.

    The density is two-sided, in dB relative to 1 LSB^2/Hz. It is averaged over the first realizations, up to 2^20
    samples for each antenna.

    Parameters
    ----------
    results
        One point of a `channel` result with `store = true`.
    size
        The length of each Welch segment, in samples. The frequency bins are `sample_rate / size` apart.
    ax
        The Axes to draw on. The default is the current Axes.

    Returns
    -------
    matplotlib.axes.Axes
        The Axes that was drawn on.
    """
    check_counts(size=size)
    point = point_with(results, "samples", "store")
    require_axes(point, "sample", iq=2)
    rate_hz, length = some(point["sample_rate_hz"].values).item(), min(point.sizes["sample"], _MAX_WELCH_SAMPLES)
    require(length >= 8, "at least 8 samples in a realization; raise length in the job")
    samples = point["samples"].isel(
        realization=slice(_MAX_WELCH_SAMPLES // length), rx=slice(4), sample=slice(length), missing_dims="ignore"
    )
    antennas = [samples.isel(rx=i) for i in range(samples.sizes["rx"])] if "rx" in samples.dims else [samples]
    received = [_complete_rows(_iq_to_complex(antenna).reshape(-1, length)) for antenna in antennas]
    require(any(rows.any() for rows in received), "samples that are not all zero")
    ax = axes(ax, "Frequency (Hz)", "Power density (dB over 1 step\N{SUPERSCRIPT TWO}/Hz)")
    for antenna, rows in zip(antennas, received, strict=True):
        hz, density = signal.welch(rows, rate_hz, nperseg=min(size, length), detrend=False, return_onesided=False)
        mean, label = density.mean(axis=0), f"antenna {antenna['rx_number'].item()}"
        ax.plot(np.fft.fftshift(hz), decibels(np.fft.fftshift(mean)), linewidth=1, label=label)
    ax.xaxis.set_major_formatter(EngFormatter(sep=""))
    low, high = ax.get_ylim()
    ax.set_ylim(np.clip(low, high - 140, high - 10), high + 2)
    if len(ax.lines) > 1 or antennas[0]["rx_number"] > 0:
        legend(ax)
    return ax


@plot_of("channel")
def delay_profile(results: xr.Dataset, *, ax: Axes | None = None) -> Axes:
    """Draw the power delay profile: the mean power of each path, in dB, against its delay in nanoseconds.

    The mean is over the first stored gain of up to 1,000 realizations, 8 transmit antennas and 8 receive antennas.

    Parameters
    ----------
    results
        One point of a `channel` result with `store_gains = true`.
    ax
        The Axes to draw on. The default is the current Axes.

    Returns
    -------
    matplotlib.axes.Axes
        The Axes that was drawn on.
    """
    point = point_with(results, "gains", "store_gains")
    require_axes(point, "path")
    gains = first_along(point["gains"], "time").isel(rx=slice(8), tx=slice(8), missing_dims="ignore")
    gains = gains.isel(realization=slice(1000), missing_dims="ignore")
    delays = 1e9 * some(point["path_delay_s"].values)
    power = decibels(np.mean(abs(_complete_rows(gains.values.reshape(-1, len(delays)))) ** 2, axis=0))
    ax = axes(ax, "Delay (ns)", "Mean power (dB)")
    floor = 10 * np.floor(power.min() / 10 - 0.2)
    ax.stem(delays, power, bottom=floor, basefmt=" ")
    ax.set_ylim(bottom=floor)
    return ax
