"""Plots of `acquire`, the GNSS acquisition search.

Powers are relative to the noise floor, which is the mean of the PRN's cross-ambiguity function (CAF).
"""

import numpy as np
import xarray as xr
from matplotlib.axes import Axes

from .. import gnss
from ..errors import ResultError
from ..job import sweep_dims, swept, varying
from ..points import describe, each_point, one_point
from .common import axes, colorbar, decibels, dots_if_alone, legend, plot_of, point_with, require, require_axes, some
from .curves import curves

CN0 = "C/N\N{SUBSCRIPT ZERO} (dB-Hz)"
ABOVE_FLOOR = "Power over the noise floor (dB)"
DELAY = "Delay from the peak (\N{MICRO SIGN}s)"


def _title(point: xr.Dataset, text: str = "") -> str:
    """Return the title of a plot of one point: `text`, and under it the signal and the point's swept values."""
    if "signal" not in swept(point) and gnss.signal_of(point) != "gps_l1ca":
        text = ", ".join(filter(None, [gnss.signal_of(point), text]))
    return "\n".join(filter(None, [text, describe(point, [name for name in swept(point) if point[name].ndim == 0])]))


def _detections(results: xr.Dataset) -> dict[str, dict[int, float]]:
    """Return, for each signal in the order of the sweep, the highest C/N0 with which each PRN was detected."""
    found: dict[str, dict[int, float]] = {}
    for point in each_point(results[["detected", "cn0_dbhz"]].load()):
        levels = found.setdefault(gnss.signal_of(point), {})
        for prn, detected, cn0 in np.broadcast(*(point[name].values for name in ("prn", "detected", "cn0_dbhz"))):
            if detected == 1:
                levels[int(prn)] = max(float(cn0), levels.get(int(prn), -np.inf))
    return found


@plot_of("acquire")
def sky(results: xr.Dataset, *, ax: Axes | None = None) -> Axes:
    """Draw the satellites that a sweep of `signal` has detected as one bar chart of C/N0, in dB-Hz, grouped by system.

    A satellite has a bar for each of its signals. If other parameters are swept too, a bar shows the highest C/N0.

    Parameters
    ----------
    results
        An `acquire` result that sweeps `signal`.
    ax
        The Axes to draw on. The default is the current Axes.

    Returns
    -------
    matplotlib.axes.Axes
        The Axes that was drawn on.
    """
    require("signal" in varying(results), "a sweep of signal")
    found = _detections(results)
    signals = sorted(filter(found.__getitem__, found), key=lambda name: gnss.SYSTEM_NAMES.index(gnss.system_of(name)))
    require(signals, "at least one detected satellite")
    ax, names = axes(ax, "", CN0), list[str]()
    for system in dict.fromkeys(map(gnss.system_of, signals)):
        own = [signal for signal in signals if gnss.system_of(signal) == system]
        prns, width = sorted({prn for signal in own for prn in found[signal]}), 0.8 / len(own)
        for i, signal in enumerate(own):
            positions = [len(names) + prns.index(prn) + (i + 0.5) * width - 0.4 for prn in found[signal]]
            ax.bar(positions, list(found[signal].values()), width, label=signal)
        ax.annotate(system, (len(names) + len(prns) / 2 - 0.5, 1.02), xycoords=("data", "axes fraction"), ha="center")
        names += [*(gnss.satellite_name(own[0], prn) for prn in prns), ""]
    ax.set_xticks(np.flatnonzero(names), list(filter(None, names)), rotation=90, fontsize="x-small")
    ax.margins(y=0.2)
    legend(ax, ncols=4, loc="upper center")
    return ax


@plot_of("acquire")
def satellites(results: xr.Dataset, *, ax: Axes | None = None) -> Axes:
    """Draw a bar chart of the estimated C/N0 of each PRN, in dB-Hz.

    The bar of a PRN that was not detected is grey. It describes only the highest CAF cell, which is not a satellite.

    Parameters
    ----------
    results
        One point of an `acquire` result.
    ax
        The Axes to draw on. The default is the current Axes.

    Returns
    -------
    matplotlib.axes.Axes
        The Axes that was drawn on.
    """
    point = gnss.searched(one_point(results))
    prns, cn0 = np.atleast_1d(point["prn"].values), some(np.atleast_1d(point["cn0_dbhz"].values))
    detected, positions = np.atleast_1d(point["detected"].values) == 1, np.arange(len(prns))
    ax = axes(ax, "Frequency channel" if "glonass" in gnss.signal_of(point) else "PRN", CN0, _title(point))
    for shown, colour, label in ((detected, "C0", "detected"), (~detected, "0.8", "not detected")):
        if shown.any():
            ax.bar(positions[shown], cn0[shown], color=colour, label=label)
    stride = -(-len(prns) // 32)
    ax.set_xticks(positions[::stride], map(str, prns[::stride]), fontsize="x-small" if len(prns) > 16 else None)
    margin = max(1, (9 - len(prns)) / 2)
    ax.set_xlim(-margin, len(prns) - 1 + margin)
    ax.margins(y=0.15)
    legend(ax, ncols=2, loc="upper right")
    return ax


def _select_prn(point: xr.Dataset, prn: int | None) -> xr.Dataset:
    """Select `prn`, or by default the PRN with the highest `snr`, preferring those that were detected."""
    require_axes(point, "doppler", *(["delay"] if "caf" in point else []))
    point = gnss.searched(point)
    require(point["prn"].size, "a point that has searched for a PRN")
    if prn is not None and prn not in (prns := np.atleast_1d(point["prn"].values).tolist()):
        raise ResultError(f"there is no PRN {prn!r} in this selection; its PRNs are {', '.join(map(str, prns))}")
    if "prn" in point.dims:
        best = np.lexsort((np.nan_to_num(point["snr"].values), point["detected"].values))[-1]
        point = point.isel(prn=best) if prn is None else point.sel(prn=prn)
    some(point["snr"].values)
    return point


def _check_spans(**spans: float) -> None:
    """Raise ResultError if one of these widths is negative or NaN."""
    for name, span in spans.items():
        if not span >= 0:
            raise ResultError(f"{name} = {span!r} is out of range; it is a width, so it must be at least 0")


def _bins_around(values: xr.DataArray, centre: xr.DataArray, radius: float, max_count: int = 1000) -> tuple[int, slice]:
    """Return the index of the bin nearest to `centre`, and a slice of about `max_count` bins at most around it.

    `values` holds the bins' coordinates. The slice has only bins within `radius` of the centre, in the same unit.
    """
    distances = abs(values.values - centre.item())
    nearest, count = int(distances.argmin()), min(max_count, int(np.count_nonzero(distances <= radius)))
    near = np.flatnonzero(distances <= np.sort(distances)[count - 1])
    return nearest, slice(near[0], near[-1] + 1)


@plot_of("acquire")
def doppler_cut(results: xr.Dataset, prn: int | None = None, *, ax: Axes | None = None) -> Axes:
    """Plot one PRN's cross-ambiguity function (CAF) against Doppler, in dB above the noise floor.

    The solid line is the highest cell of each Doppler bin, at any delay. If the job set `store_caf = true`, a dashed
    line shows the cells at the peak's delay, in about 1,000 Doppler bins at most.

    Parameters
    ----------
    results
        One point of an `acquire` result.
    prn
        The PRN number. The default is the detected PRN with the highest `snr` or, if none was detected, the PRN with
        the highest `snr` of all.
    ax
        The Axes to draw on. The default is the current Axes.

    Returns
    -------
    matplotlib.axes.Axes
        The Axes that was drawn on.
    """
    satellite = _select_prn(one_point(results), prn)
    noise_floor, doppler = satellite["caf_mean"].item(), satellite["caf_doppler_hz"]
    ax = axes(
        ax,
        "Doppler (Hz)",
        ABOVE_FLOOR,
        _title(satellite, f"PRN {satellite['prn'].item()}" + ("" if satellite["detected"] else ", not detected")),
    )
    highest = decibels(satellite["peak_by_doppler"] / noise_floor)
    ax.plot(doppler, highest, marker=dots_if_alone(doppler.size), label="highest at any delay")
    if "caf" in satellite and doppler.size > 1:
        delay_bin, _ = _bins_around(satellite["caf_delay_s"], satellite["delay_s"], np.inf)
        _, doppler_bins = _bins_around(doppler, satellite["doppler_hz"], np.inf)
        ax.plot(
            doppler[doppler_bins],
            decibels(satellite["caf"][doppler_bins, delay_bin] / noise_floor),
            "--",
            label="at the peak's delay",
        )
    legend(ax)
    return ax


@plot_of("acquire")
def delay_cut(results: xr.Dataset, prn: int | None = None, *, span_s: float = 25e-6, ax: Axes | None = None) -> Axes:
    """Plot one PRN's cross-ambiguity function (CAF) against delay, in dB above the noise floor.

    The cut goes through the Doppler bin of the peak.

    Parameters
    ----------
    results
        One point of an `acquire` result with `store_caf = true`.
    prn
        The PRN number. The default is the detected PRN with the highest `snr` or, if none was detected, the PRN with
        the highest `snr` of all.
    span_s
        The full width of the delay range, in seconds. It is centred on the peak.
    ax
        The Axes to draw on. The default is the current Axes.

    Returns
    -------
    matplotlib.axes.Axes
        The Axes that was drawn on.
    """
    _check_spans(span_s=span_s)
    satellite = _select_prn(point_with(results, "caf", "store_caf"), prn)
    doppler_bin, _ = _bins_around(satellite["caf_doppler_hz"], satellite["doppler_hz"], np.inf)
    _, delay_bins = _bins_around(satellite["caf_delay_s"], satellite["delay_s"], span_s / 2, 10**6)
    ax = axes(
        ax,
        DELAY,
        ABOVE_FLOOR,
        _title(satellite, f"PRN {satellite['prn'].item()} at {satellite['doppler_hz'].item():g} Hz"),
    )
    delays = 1e6 * (satellite["caf_delay_s"][delay_bins] - satellite["delay_s"])
    ax.plot(delays, decibels(satellite["caf"][doppler_bin, delay_bins] / satellite["caf_mean"]), ".-")
    return ax


@plot_of("acquire")
def caf(
    results: xr.Dataset, prn: int | None = None, *, span_hz: float = 1000, span_s: float = 25e-6, ax: Axes | None = None
) -> Axes:
    """Draw one PRN's cross-ambiguity function (CAF) around its peak as an image, in dB above the noise floor.

    The image has at most about 1,000 Doppler bins and 4,000 delay bins.

    Parameters
    ----------
    results
        One point of an `acquire` result with `store_caf = true`.
    prn
        The PRN number. The default is the detected PRN with the highest `snr` or, if none was detected, the PRN with
        the highest `snr` of all.
    span_hz
        The full width of the Doppler range, in Hz. It is centred on the peak.
    span_s
        The full width of the delay range, in seconds. It is centred on the peak.
    ax
        The Axes to draw on. The default is the current Axes.

    Returns
    -------
    matplotlib.axes.Axes
        The Axes that was drawn on.
    """
    _check_spans(span_hz=span_hz, span_s=span_s)
    satellite = _select_prn(point_with(results, "caf", "store_caf"), prn)
    _, doppler_bins = _bins_around(satellite["caf_doppler_hz"], satellite["doppler_hz"], span_hz / 2)
    _, delay_bins = _bins_around(satellite["caf_delay_s"], satellite["delay_s"], span_s / 2, 4000)
    require(
        min(doppler_bins.stop - doppler_bins.start, delay_bins.stop - delay_bins.start) > 1,
        "at least two Doppler bins and two delay bins within span_hz and span_s",
    )
    ax = axes(ax, DELAY, "Doppler (Hz)", _title(satellite, f"PRN {satellite['prn'].item()}"))
    delays = 1e6 * (satellite["caf_delay_s"][delay_bins] - satellite["delay_s"])
    power = decibels(satellite["caf"][doppler_bins, delay_bins] / satellite["caf_mean"])
    colorbar(
        ax,
        ax.pcolormesh(delays, satellite["caf_doppler_hz"][doppler_bins], power, vmin=0, rasterized=True),
        ABOVE_FLOOR,
    )
    return ax


@plot_of("acquire")
def doppler_track(results: xr.Dataset, *, ax: Axes | None = None) -> Axes:
    """Plot the Doppler of each detected satellite, in Hz, against the time in the recording.

    Parameters
    ----------
    results
        An `acquire` result that sweeps `start_s`. If other parameters vary too, the plot shows the first combination of
        them that has a finished point. A long sweep is thinned to at most 20,000 times.
    ax
        The Axes to draw on. The default is the current Axes.

    Returns
    -------
    matplotlib.axes.Axes
        The Axes that was drawn on.
    """
    require("start_s" in swept(results) and results["start_s"].size > 1, "a sweep of start_s")
    label, scan = next(curves(results, "start_s"))
    require(scan["start_s"].size > 1, "several finished points that differ only in start_s")
    scan = scan.isel({sweep_dims(scan)[0]: slice(None, None, -(-scan["start_s"].size // 20_000))})
    doppler = scan["doppler_hz"].where(scan["detected"] == 1)
    require(doppler.notnull().any(), "at least one detected satellite")
    ax = axes(ax, "Time in the recording (s)", "Doppler (Hz)", label)
    tracks = doppler.dropna("prn", how="all").transpose("prn", ...) if "prn" in doppler.dims else [doppler]
    for i, track in enumerate(tracks):
        ax.plot(scan["start_s"], track, marker="osD^"[i // 10 % 4], markersize=3, label=f"PRN {track['prn'].item()}")
    legend(ax, loc="upper left", bbox_to_anchor=(1, 1))
    return ax
