"""Plots of `beam`, the beams of MWA tiles.

Sky maps look down on the tile, so north is up and east is right. The distance from the centre is the zenith angle.
"""

import math
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.patches import Circle
from matplotlib.ticker import MaxNLocator
from numpy.typing import NDArray

from .. import beams, pixels
from ..job import setting
from ..points import first_along, one_point, short
from .common import (
    MAX_CURVES,
    add_note,
    axes,
    check_index,
    colorbar,
    decibels,
    legend,
    plain,
    plot_of,
    point_with,
    require,
    require_axes,
    some,
)

MAX_SCATTERED = 2**15  # The greatest number of scattered directions in a plot.
RANGE_DB = 50  # The dynamic range of a plot, in dB below the peak.


@dataclass(frozen=True)
class Sky:
    """The beam of one tile at one frequency, with the subset of its directions that a plot shows.

    `index` holds the numbers of those directions. It is indexed as [zenith angle, azimuth] for a grid, and has one
    dimension for scattered directions.
    """

    beam: xr.Dataset
    index: NDArray[np.intp]

    def read(self, name: str, **choices: int) -> NDArray[Any]:
        """Read the array `name` at these directions, which become its leading axes. `choices` index its other axes."""
        values = self.beam[name].isel(choices, direction=self.index.ravel()).values
        return some(values.reshape(*self.index.shape, *values.shape[1:]))

    def angles(self) -> tuple[NDArray[Any], NDArray[Any]]:
        """Return the azimuths and the zenith angles of these directions, in radians."""
        if "az_rad" not in self.beam:
            return pixels.generated_angles(self.beam, self.index)
        return self.read("az_rad"), self.read("za_rad")

    def feed_powers(self) -> NDArray[Any]:
        """Return each feed's linear power along the last axis: the tile's if it is stored, and otherwise the mean."""
        if "az_rad" not in self.beam:
            return self.read("mean_power")
        return self.read("power") if "power" in self.beam else np.sum(abs(self.read("jones")) ** 2, axis=-1)


def _point_with_directions(results: xr.Dataset) -> xr.Dataset:
    """Return the single point in `results`. It needs stored directions, or a mean beam whose directions are known."""
    if "mean_power" in results and "az_rad" not in results and not beams.is_tile_selected(results):
        point = one_point(results)
        if (shape := pixels.generated_shape(point)) and math.prod(shape) == point.sizes.get("direction"):
            return point
    return point_with(results, "az_rad", "store")


def _beam_title(point: xr.Dataset, beam: xr.Dataset) -> str:
    """Name the tile and the frequency of `beam`, which is a selection from `point`."""
    names, frequency_hz = [], beam["table_frequency_hz"].item()
    if beam["tile_number"].item() or "tile" in point.coords or point.sizes.get("tile", 1) > 1:
        names.append(beams.tile_title(beam) if "az_rad" in point else beams.power_title(point))
    return ", ".join(names + ([f"{frequency_hz / 1e6:g} MHz"] if np.isfinite(frequency_hz) else []))


def _sample_directions(results: xr.Dataset) -> tuple[Sky, str]:
    """Choose the directions to plot for the first unflagged tile and the first frequency. Also return their title."""
    point = _point_with_directions(results)
    require_axes(point, "direction", feed=2, **({"basis": 2} if "jones" in point and "power" not in point else {}))
    beam = point.isel(tile=int(beams.unflagged(point).values.argmax()), frequency=0, missing_dims="ignore")
    count, step_deg = beam.sizes["direction"], setting(beam, "directions.grid_step_deg")
    ring_count, azimuth_count = pixels.grid_shape(step_deg) if step_deg else (0, 0)
    if step_deg and step_deg < 90 and count == azimuth_count * ring_count:
        stride = -(-azimuth_count // 720)
        index = np.add.outer(np.arange(0, count, stride * azimuth_count), np.arange(0, azimuth_count, stride))
    elif count <= MAX_SCATTERED or setting(beam, "directions.sobol"):
        # The first points of a Sobol sequence already cover the sky evenly.
        index = np.arange(min(count, MAX_SCATTERED))
    else:
        # Take evenly spaced extents of 8 directions from the whole list.
        index = np.add.outer(np.linspace(0, count - 8, MAX_SCATTERED // 8, dtype=np.intp), np.arange(8)).ravel()
    return Sky(beam, index), _beam_title(point, beam)


def draw_horizon(ax: Axes) -> None:
    """Lay out a sky map, with circles at zenith angles of 30, 60 and 90 degrees."""
    for radius in (30, 60, 90):
        ax.add_patch(Circle((0, 0), radius, fill=False, edgecolor="0.6", linewidth=0.5))
    ax.set(xlim=(-92, 92), ylim=(-92, 92), xticks=range(-90, 91, 45), yticks=range(-90, 91, 45), aspect="equal")


def _draw_map(ax: Axes, sky: Sky, values: NDArray[Any], **colours: Any) -> Any:
    """Draw one value for each direction, as a mesh for a complete grid and otherwise as dots. Return the artist."""
    az, za = sky.angles()
    za = np.degrees(za)
    if values.ndim == 2 and np.isfinite(az).all():
        az_edges = np.r_[az[0], 2 * np.pi] - (az[0, 1] - az[0, 0]) / 2
        za_edges = np.r_[0, (za[1:, 0] + za[:-1, 0]) / 2, za[-1, 0]]
        x, y = np.outer(za_edges, np.sin(az_edges)), np.outer(za_edges, np.cos(az_edges))
        mappable: Any = ax.pcolormesh(x, y, values, rasterized=True, **colours)
    else:
        za = np.where(za < 90.001, za, np.nan)  # The corners of the map would show directions below the horizon.
        size = np.clip(2e5 / values.size, 6, 40)
        mappable = ax.scatter(za * np.sin(az), za * np.cos(az), size, values, linewidths=0, rasterized=True, **colours)
    draw_horizon(ax)
    return mappable


def _peak_db(power_db: NDArray[Any]) -> float:
    """Return the highest power in dB, or raise NothingToPlotError if the beam is zero everywhere."""
    require(np.isfinite(power_db).any(), "a beam whose power is above zero in some direction")
    return float(np.nanmax(power_db))


@plot_of("beam")
def power_map(results: xr.Dataset, *, ax: Axes | None = None) -> Axes:
    """Draw a sky map of the mean power of the two feeds, in dB, down to 50 dB below the peak.

    North is up, east is right, and the distance from the centre is the zenith angle in degrees. The map shows up to
    32,768 scattered directions, or a grid that is thinned to at most 720 azimuths.

    Parameters
    ----------
    results
        One point of a `beam` result with `store = true` or `store_power = true`. The plot shows its first unflagged
        tile and its first frequency, so select others with `.isel` or `.sel`.
    ax
        The Axes to draw on. The default is the current Axes.

    Returns
    -------
    matplotlib.axes.Axes
        The Axes that was drawn on.
    """
    sky, title = _sample_directions(results)
    power = decibels(sky.feed_powers().mean(axis=-1))
    peak_db = _peak_db(power)
    ax = axes(ax, "East (degrees)", "North (degrees)", title)
    mappable = _draw_map(ax, sky, np.maximum(power, peak_db - RANGE_DB), vmin=peak_db - RANGE_DB, vmax=peak_db)
    colorbar(ax, mappable, "Power (dB)", extend="min")
    return ax


@plot_of("beam")
def jones_map(
    results: xr.Dataset, feed: int = 0, basis: int = 0, *, phase: bool = False, ax: Axes | None = None
) -> Axes:
    """Draw a sky map of the magnitude or the phase of one element of the Jones matrix.

    North is up, east is right, and the distance from the centre is the zenith angle in degrees. The map shows up to
    32,768 scattered directions, or a grid that is thinned to at most 720 azimuths.

    Parameters
    ----------
    results
        One point of a `beam` result with `store = true`. The plot shows its first unflagged tile and its first
        frequency, so select others with `.isel` or `.sel`.
    feed
        The row of the matrix, 0 or 1. The feeds are X and Y, or Y and X with `iau_order` or the model `rts`.
    basis
        The column of the matrix, 0 or 1. The basis vectors point along the zenith angle and the azimuth. With
        `parallactic` they point east and north, and with `iau_order` or the model `rts` north and east.
    phase
        If true, show the phase in degrees. Otherwise show the magnitude, on a linear scale that is the same for all
        four elements.
    ax
        The Axes to draw on. The default is the current Axes.

    Returns
    -------
    matplotlib.axes.Axes
        The Axes that was drawn on.
    """
    sky, _ = _sample_directions(point_with(results, "jones", "store"))
    require_axes(sky.beam, basis=2)
    check_index("feed", feed, 2)
    check_index("basis", basis, 2)
    feeds, bases = beams.feed_names(sky.beam), beams.basis_names(sky.beam)
    jones = sky.read("jones")
    ax = axes(ax, "East (degrees)", "North (degrees)", f"Feed {feeds[feed]}, along {bases[basis]}")
    if phase:
        angles = np.angle(jones[..., feed, basis], deg=True)
        colorbar(ax, _draw_map(ax, sky, angles, vmin=-180, vmax=180, cmap="twilight"), "Phase (degrees)")
    else:
        colorbar(ax, _draw_map(ax, sky, abs(jones[..., feed, basis]), vmin=0, vmax=np.nanmax(abs(jones))), "|J|")
    return ax


@plot_of("beam")
def beam_cut(results: xr.Dataset, az_deg: float | None = None, *, ax: Axes | None = None) -> Axes:
    """Plot each feed's power, in dB, along a vertical circle from horizon to horizon through the zenith.

    A grid of directions gives lines, at the nearest azimuths of the grid. Scattered directions give a dot for each
    direction within one degree of the circle.

    Parameters
    ----------
    results
        One point of a `beam` result with `store = true` or `store_power = true`. The plot shows its first unflagged
        tile and its first frequency, so select others with `.isel` or `.sel`.
    az_deg
        The azimuth of the cut, in degrees from north through east. Negative zenith angles lie at the opposite azimuth.
        The default is the azimuth of the beam's peak, or 0 if the peak is at the zenith.
    ax
        The Axes to draw on. The default is the current Axes.

    Returns
    -------
    matplotlib.axes.Axes
        The Axes that was drawn on.
    """
    sky, title = _sample_directions(results)
    if az_deg is None:
        az_deg = some(sky.beam["peak_az_deg"].values).item() if sky.beam["peak_za_deg"] != 0 else 0
    az, za = sky.angles()
    az = az - np.radians(az_deg)
    if az.ndim == 2:
        columns = sorted({int(np.argmax(np.cos(az[0]))), int(np.argmin(np.cos(az[0])))})
        near = np.isin(np.indices(az.shape)[1], columns) & np.isfinite(za)
    else:
        near = (abs(np.sin(za) * np.sin(az)) < np.radians(1)) & (za <= np.pi / 2)
    require(near.sum() >= 5, "at least 5 directions near the cut; use more directions or another az_deg")
    angles = np.degrees(za * np.where(np.cos(az) < 0, -1, 1))[near]
    order, powers = np.argsort(angles), decibels(sky.feed_powers()[near])
    peak_db = _peak_db(powers)
    ax = axes(ax, f"Zenith angle toward azimuth {az_deg:.4g}\N{DEGREE SIGN} (degrees)", "Power (dB)", title)
    for feed, name in enumerate(beams.feed_names(sky.beam)):
        ax.plot(angles[order], powers[order, feed], "-" if az.ndim == 2 else ".", markersize=3, label=f"feed {name}")
    ax.set(xlim=(-90, 90), xticks=range(-90, 91, 30), ylim=(peak_db - RANGE_DB, peak_db + 3))
    legend(ax)
    return ax


def _name_tiles(ax: Axes, point: xr.Dataset) -> None:
    """Label up to 16 positions of the x axis with the names of their tiles."""
    named = point.isel(tile=slice(None, None, -(-point.sizes["tile"] // 16)))
    labels = [plain(short(name)) for name in named["tile_name"].values]
    ax.set_xticks(named["tile_number"].values, labels, rotation=90, fontsize="small")


@plot_of("beam")
def tile_peaks(results: xr.Dataset, *, ax: Axes | None = None) -> Axes:
    """Plot the peak power of each tile, in dB, with a series of markers for each of the first ten frequencies.

    The values are the output `peak_power`: the highest mean power of the two feeds among the job's directions.

    Parameters
    ----------
    results
        One point of a `beam` result with several tiles.
    ax
        The Axes to draw on. The default is the current Axes.

    Returns
    -------
    matplotlib.axes.Axes
        The Axes that was drawn on.
    """
    point = one_point(results)
    require(point.sizes.get("tile", 1) > 1, "a result with several tiles")
    _peak_db(decibels(some(first_along(point["peak_power"], "frequency").values)))
    ax = axes(ax, "Tile", "Peak power (dB)")
    for i, peaks in enumerate(islice(beams.each_frequency(point), MAX_CURVES)):
        ax.plot(
            point["tile_number"],
            decibels(peaks["peak_power"]),
            "ox+1"[i % 4],
            markersize=4,
            label=f"{peaks['frequency_hz'].item() / 1e6:g} MHz",
        )
    for number in point["tile_number"].values[~beams.unflagged(point).values]:
        ax.axvspan(number - 0.5, number + 0.5, color="0.88", linewidth=0, zorder=0)
    add_note(ax, "" if beams.unflagged(point).all() else "Flagged tiles are shaded")
    ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    if "tile_name" in point and all(point["tile_name"].values):
        _name_tiles(ax, point)
        legend(ax, loc="upper left", bbox_to_anchor=(1, 1), frameon=False)  # The names take the room below the Axes.
    else:
        legend(ax)
    return ax
