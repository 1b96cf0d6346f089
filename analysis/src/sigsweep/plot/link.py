"""Plots of `link`, the coded 5G NR link."""

import json
from collections.abc import Callable
from typing import Any

import numpy as np
import xarray as xr
from matplotlib.axes import Axes
from numpy.typing import NDArray

from .. import theory
from ..job import setting
from ..points import each_point, first_along
from .common import (
    GREY,
    axes,
    check_counts,
    colorbar,
    decibels,
    draw_with_interval,
    has_marks,
    legend,
    plot_of,
    point_with,
    require,
    require_axes,
    some,
)
from .curves import Curve, RateChart

_RESPONSE_RANGE_DB = 40  # The colours of a response span at most this range.


# Draws one curve on an Axes, in a style that has its colour, its line and its label.
DrawCurve = Callable[[Axes, Curve, dict[str, Any]], None]


def _list_setting(point: xr.Dataset, name: str) -> NDArray[Any]:
    """Return the value of a parameter that is a list of numbers."""
    return np.atleast_1d(json.loads(str(setting(point, name))))


def has_retransmissions(results: xr.Dataset) -> bool:
    """Return whether HARQ has sent any transport block of a `link` result again."""
    return {"transmissions", "blocks"} <= set(results) and bool((results["transmissions"] > results["blocks"]).any())


def _draw_curves(results: xr.Dataset, x: str | None, ax: Axes | None, ylabel: str, draw: DrawCurve) -> Axes:
    """Lay out a plot against `x`, and call `draw` for each curve."""
    require({"blocks", "bler", "throughput"} <= set(results), "all the summaries of link; do not select among them")
    chart = RateChart(results, x, "snr_db")
    ax, shown = chart.lay_out(ax, "SNR at each antenna (dB)", ylabel)
    linestyle = "-" if chart.is_joined() else "none"
    for curve in shown:
        draw(ax, curve, {"color": curve.colour, "linestyle": linestyle, "linewidth": 1, "label": curve.label})
    return ax


def _draw_bler(ax: Axes, curve: Curve, style: dict[str, Any]) -> None:
    """Draw the BLER. A logarithmic axis cannot show 0, so that is a triangle at the upper end of its interval."""
    bler, low, high, first = curve.values("bler", "bler_low", "bler_high", "first_bler")
    x, has_errors, hollow = curve.positions, bler > 0, {"color": style["color"], "markerfacecolor": "none"}
    draw_with_interval(ax, x[has_errors], [each[has_errors] for each in (bler, low, high)], marker="o", **style)
    ax.plot(x[~has_errors], high[~has_errors], "v", gid="limit", **hollow)
    if has_retransmissions(curve.points):
        fmt = "s--" if style["linestyle"] == "-" else "s"
        ax.plot(x[first > 0], first[first > 0], fmt, markersize=4, linewidth=1, gid="first", **hollow)


def _explain_marks(ax: Axes, gid: str, fmt: str, label: str) -> None:
    """Add an entry to the legend if any line of the kind `gid` has a point."""
    if has_marks(ax, gid):
        ax.plot([], [], fmt, color=GREY, markerfacecolor="none", markersize=5, linewidth=1, label=label)


@plot_of("link")
def bler_curves(results: xr.Dataset, x: str | None = None, *, ax: Axes | None = None) -> Axes:
    """Plot the block error rate (BLER) with its 95% confidence interval, against a swept parameter.

    Points that differ only in `seed` or `offset` are pooled by `sigsweep.pool`, unless `x` is one of those. Each
    combination of the other swept parameters gets a curve, up to ten curves. A point without errors is drawn as a
    triangle at its upper limit, `bler_high`. If HARQ has sent blocks again, squares show `first_bler`.

    Parameters
    ----------
    results
        A `link` result.
    x
        The name of the swept parameter on the x axis. The default is `snr_db` or, if only other parameters vary, the
        last of them.
    ax
        The Axes to draw on. The default is the current Axes.

    Returns
    -------
    matplotlib.axes.Axes
        The Axes that was drawn on.
    """
    ax = _draw_curves(results, x, ax, "Block error rate", _draw_bler)
    ax.set_yscale("log")
    ax.set_ylim(min(0.1, ax.dataLim.minposy / 2), 1.3)
    _explain_marks(ax, "first", "s--", "first transmission")
    _explain_marks(ax, "limit", "v", "no errors: upper limit")
    legend(ax)
    return ax


def _draw_throughput(ax: Axes, curve: Curve, style: dict[str, Any]) -> None:
    names = ("throughput", "blocks", "block_errors", "first_bler", "transmissions")
    throughput, blocks, errors, first_bler, transmissions = curve.values(*names)
    most = [len(_list_setting(point, "redundancy_versions")) for point in each_point(curve.points)]
    interval = theory.throughput_interval(blocks, errors, np.rint(first_bler * blocks), transmissions, np.array(most))
    draw_with_interval(ax, curve.positions, [throughput, *interval], marker="o", **style)


@plot_of("link")
def throughput_curves(results: xr.Dataset, x: str | None = None, *, ax: Axes | None = None) -> Axes:
    """Plot the throughput with its 95% confidence interval, against a swept parameter.

    The throughput is the number of right transport blocks divided by that of transmissions, so 1 is the greatest that
    an MCS can reach. Its interval is that of `sigsweep.theory.throughput_interval`. Points are pooled and grouped into
    curves as in `bler_curves`.

    Parameters
    ----------
    results
        A `link` result.
    x
        The name of the swept parameter on the x axis. The default is `snr_db` or, if only other parameters vary, the
        last of them.
    ax
        The Axes to draw on. The default is the current Axes.

    Returns
    -------
    matplotlib.axes.Axes
        The Axes that was drawn on.
    """
    ax = _draw_curves(results, x, ax, "Throughput (fraction of the greatest)", _draw_throughput)
    ax.set_ylim(-0.02, 1.02)
    legend(ax)
    return ax


def _data_elements(point: xr.Dataset, name: str, count: int) -> NDArray[Any]:
    """Read a stored array in the first `count` or so data elements, as [element, ...] with its antenna axes last."""
    is_data = ~np.isin(point["symbol_number"].values, _list_setting(point, "dmrs_symbols"))
    symbols = np.flatnonzero(is_data)[: -(-count // point.sizes["subcarrier"])]
    require(len(symbols), "an OFDM symbol that carries data, but the selection has only pilots")
    slots = -(-count // (len(symbols) * point.sizes["subcarrier"]))
    array = point[name].isel(symbol=symbols, realization=slice(slots), missing_dims="ignore")
    antennas = [dim for dim in ("rx", "layer") if dim in array.dims]
    return np.reshape(array.load().transpose(..., *antennas).values, (-1, *(point.sizes[dim] for dim in antennas)))


@plot_of("link")
def equalised_symbols(results: xr.Dataset, *, count: int = 4000, ax: Axes | None = None) -> Axes:
    """Draw the constellation of the first received data symbols, with a colour for each layer.

    The symbols are equalised by zero forcing with the stored true response, whatever the job's `estimation` is. So a
    frequency offset or phase noise shows as a rotation. Crosses mark the symbols that were sent.

    Parameters
    ----------
    results
        One point of a `link` result with `store = true`.
    count
        The approximate number of symbols to read. It is rounded up to whole OFDM symbols, and then to whole slots.
    ax
        The Axes to draw on. The default is the current Axes.

    Returns
    -------
    matplotlib.axes.Axes
        The Axes that was drawn on.
    """
    check_counts(count=count)
    point = point_with(results, "received", "store")
    layers = int(setting(point, "layers"))
    require_axes(point, "rx", "symbol", "subcarrier", layer=layers)
    names = ("transmitted", "received", "response")
    sent, received, response = (_data_elements(point, name, -(-count // layers)) for name in names)
    # Unfinished work is NaN, and the elements after the last coded bit are empty.
    used = abs(sent[:, 0]) > 0
    symbols = some(np.einsum("elr,er->el", np.linalg.pinv(response[used]), received[used]))
    ax = axes(ax, "In phase", "Quadrature", "Equalised by the true response")
    for layer, values in enumerate(symbols.T):
        label = f"layer {layer}" if layers > 1 else None
        ax.scatter(values.real, values.imag, 4, linewidths=0, alpha=0.6, rasterized=True, label=label)
    ideal = np.unique(sent[used])
    ax.plot(ideal.real, ideal.imag, "k+", markersize=4, markeredgewidth=0.7)
    limit = 1.2 * max(1.2, float(np.quantile(np.maximum(abs(symbols.real), abs(symbols.imag)), 0.98)))
    ax.set(xlim=(-limit, limit), ylim=(-limit, limit), aspect="equal")
    legend(ax, loc="upper left", bbox_to_anchor=(1, 1), markerscale=3)
    return ax


@plot_of("link")
def slot_response(results: xr.Dataset, *, ax: Axes | None = None) -> Axes:
    """Draw the power of the channel's true response, in dB, over the subcarriers and OFDM symbols of one slot.

    It is that of the first realization, from the first layer to the first receive antenna.

    Parameters
    ----------
    results
        One point of a `link` result with `store = true` and a fading `profile`.
    ax
        The Axes to draw on. The default is the current Axes.

    Returns
    -------
    matplotlib.axes.Axes
        The Axes that was drawn on.
    """
    point = point_with(results, "response", "store")
    require(setting(point, "profile") != "none", "a channel that fades; set profile in the job")
    require_axes(point, "symbol", "subcarrier")
    response = first_along(point["response"], "realization", "rx", "layer")
    power = some(decibels(abs(response.values) ** 2))
    title = f"From layer {response['layer_number'].item()} to antenna {response['rx_number'].item()}"
    ax = axes(ax, "Subcarrier", "OFDM symbol", title)
    top = np.nanmax(power)
    bottom = np.clip(np.nanmin(power), top - _RESPONSE_RANGE_DB, top - 1)
    grid = (response["subcarrier_number"].values, response["symbol_number"].values)
    mesh = ax.pcolormesh(*grid, power, shading="nearest", vmin=bottom, vmax=top, rasterized=True)
    colorbar(ax, mesh, "Power gain (dB)")
    return ax
