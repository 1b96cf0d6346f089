"""Plots of `beam` over a sweep of time: the tracks of sources, and the antenna temperature."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import xarray as xr
from matplotlib.axes import Axes
from numpy.typing import NDArray

from .. import beams
from ..job import settings, sweep_dims, swept, varying
from ..points import describe
from .beam import draw_horizon
from .common import MAX_CURVES, add_note, axes, legend, plain, plot_of, require, require_axes, some

_TIMES = ("time_s", "gps_time_s", "metafits")  # A sweep of one of these parameters moves the sky.
_NOT_SOURCES = [f"directions.{name}" for name in ("image", "sky", "healpix", "sobol", "grid_step_deg")]


def _over_time(results: xr.Dataset) -> tuple[xr.Dataset, str]:
    """Keep the sweep's dimensions along which time passes, and take the first value of the others.

    Also returns a note that names those first values.
    """
    timed = {dim for name in _TIMES if name in varying(results) for dim in results[name].dims}
    kept = results.isel({dim: 0 for dim in sweep_dims(results) if dim not in timed})
    return kept, plain(describe(kept, [name for name in varying(results) if kept[name].ndim == 0], results))


def _has_times(results: xr.Dataset) -> bool:
    """Return whether the finished points have at least two different times."""
    times = results["beam_gps_time_s"].values if "beam_gps_time_s" in results else np.empty(0)
    return len(np.unique(times[np.isfinite(times)])) > 1


def _in_time_order(array: xr.DataArray, results: xr.Dataset) -> NDArray[Any]:
    """Return an array's values with one leading axis, which holds the points that have a time, in order."""
    dims, times = sweep_dims(results), results["beam_gps_time_s"].values.ravel()
    values = array.transpose(*dims, ...).values
    return values.reshape(len(times), *values.shape[len(dims) :])[np.argsort(times)[: np.isfinite(times).sum()]]


def _time_axis(results: xr.Dataset) -> tuple[NDArray[Any], str]:
    """Return the times in order, counted from the first in a unit that suits their span, and the axis's label."""
    times = _in_time_order(results["beam_gps_time_s"], results)
    units = (("days", 86400), ("hours", 3600), ("minutes", 60), ("s", 1))
    unit, seconds = next((each for each in units if np.ptp(times) >= 3 * each[1]), units[-1])
    return (times - times[0]) / seconds, f"Time after GPS {times[0]:.13g} ({unit})"


def _sources(results: xr.Dataset) -> tuple[xr.Dataset, str]:
    """Return the first sources over time, at the first frequency, and a title that says what is left out."""
    given = {*settings(results.attrs), *swept(results)}
    require(not given.intersection(_NOT_SOURCES), "directions that are sources, given by ra_deg and dec_deg")
    require("az_rad" in results, "the array az_rad; set store_power = true in the job to store it")
    kept, note = _over_time(results.isel(frequency=0, missing_dims="ignore"))
    require(_has_times(kept), "a sweep of time_s, gps_time_s or metafits, with at least two finished times")
    require(not any(name.startswith("directions.") for name in varying(kept)), "the same sources at every time")
    require_axes(kept, "direction", feed=2, **({"basis": 2} if "jones" in kept else {}))
    first, count = kept.isel(direction=slice(MAX_CURVES)), kept.sizes["direction"]
    require(np.ptp(_in_time_order(first["za_rad"], first), axis=0).any(), "sources, given by ra_deg and dec_deg")
    left_out = f"The first {MAX_CURVES} of {count:,} sources" if count > MAX_CURVES else ""
    return first, "\n".join(filter(None, [note, left_out]))


def _source_labels(sources: xr.Dataset) -> Iterator[str]:
    """Yield each source's name, or else its number. A space keeps Matplotlib from hiding a name such as "_a"."""
    count = sources.sizes["direction"]
    names = _in_time_order(sources["source_name"], sources)[0] if "source_name" in sources else [""] * count
    numbers = sources["direction"].values
    for number, name in zip(numbers, names, strict=True):
        yield plain(f" {name}" if name.startswith("_") else name or f"source {number}")


def _note_frequency(ax: Axes, results: xr.Dataset) -> None:
    low, high = (function(some(results["frequency_hz"].values)) / 1e6 for function in (np.nanmin, np.nanmax))
    add_note(ax, f"{low:g} MHz" if low == high else f"{low:g} to {high:g} MHz")


@plot_of("beam")
def source_tracks(results: xr.Dataset, *, ax: Axes | None = None) -> Axes:
    """Draw the paths of the first ten sources across the sky. A ring marks where each is first above the horizon.

    North is up, east is right, and the distance from the centre is the zenith angle in degrees.

    Parameters
    ----------
    results
        A `beam` result for right ascensions and declinations, with `store` or `store_power`, and with a sweep of
        `time_s`, `gps_time_s` or `metafits`. Of a grid's other parameters, the plot takes the first values.
    ax
        The Axes to draw on. The default is the current Axes.

    Returns
    -------
    matplotlib.axes.Axes
        The Axes that was drawn on.
    """
    sources, note = _sources(results)
    az, za = _in_time_order(sources["az_rad"], sources), np.degrees(_in_time_order(sources["za_rad"], sources))
    za = np.where(za <= 90, za, np.nan)
    ax = axes(ax, "East (degrees)", "North (degrees)")
    for label, x, y in zip(_source_labels(sources), (za * np.sin(az)).T, (za * np.cos(az)).T, strict=True):
        (line,) = ax.plot(x, y, ".-", markersize=4, label=label)
        first = np.flatnonzero(np.isfinite(x))[:1]
        ax.scatter(x[first], y[first], 60, facecolors="none", edgecolors=line.get_color())
    draw_horizon(ax)
    add_note(ax, note)
    legend(ax, loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
    return ax


@plot_of("beam")
def source_power(results: xr.Dataset, *, ax: Axes | None = None) -> Axes:
    """Plot the beam's Stokes I power toward each of the first ten sources against time.

    The power is the mean over the unflagged tiles, or that of the tile that you have selected, at the first frequency.

    Parameters
    ----------
    results
        A result as for `source_tracks`.
    ax
        The Axes to draw on. The default is the current Axes.

    Returns
    -------
    matplotlib.axes.Axes
        The Axes that was drawn on.
    """
    sources, note = _sources(results)
    power = some(_in_time_order(beams.feed_power(sources).mean("feed"), sources))
    times, time_label = _time_axis(sources)
    ax = axes(ax, time_label, "Stokes I power")
    for label, curve in zip(_source_labels(sources), power.T, strict=True):
        ax.plot(times, curve, ".-", markersize=4, label=label)
    _note_frequency(ax, sources)
    add_note(ax, note)
    legend(ax)
    return ax


@plot_of("beam")
def antenna_temperature(results: xr.Dataset, *, ax: Axes | None = None) -> Axes:
    """Plot each feed's antenna temperature, averaged over the unflagged tiles.

    For a sweep of time it is plotted against time, at the first frequency, and otherwise against frequency.

    Parameters
    ----------
    results
        A `beam` result whose directions are a `sky` map. Of the swept parameters other than time, the plot takes the
        first values.
    ax
        The Axes to draw on. The default is the current Axes.

    Returns
    -------
    matplotlib.axes.Axes
        The Axes that was drawn on.
    """
    require("antenna_temperature_k" in results, "a job whose directions are a sky map")
    require_axes(results, feed=2)
    kept, note = _over_time(results)
    first = kept.isel(dict.fromkeys(sweep_dims(kept), 0))
    kelvin = beams.mean_over_tiles(kept["antenna_temperature_k"], kept)
    if _has_times(kept):
        x, label = _time_axis(kept)
        values = _in_time_order(kelvin.isel(frequency=0, missing_dims="ignore"), kept)
    else:
        x, label = np.atleast_1d(first["frequency_hz"].values) / 1e6, "Frequency (MHz)"
        values = kelvin.isel(dict.fromkeys(sweep_dims(kept), 0)).values.reshape(-1, 2)
    ax, order = axes(ax, label, "Antenna temperature (K)"), np.argsort(x)
    for name, curve in zip(beams.feed_names(first), some(values).T, strict=True):
        ax.plot(x[order], curve[order], "o-", markersize=4, label=f"feed {name}")
    if _has_times(kept):
        _note_frequency(ax, kept.isel(frequency=0, missing_dims="ignore"))
    add_note(ax, note)
    legend(ax)
    return ax
