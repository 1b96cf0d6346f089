"""The plot of a beam on the pixels of an image."""

import warnings
from importlib import util
from typing import Any

import numpy as np
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.figure import FigureBase

from .. import beams, pixels
from ..points import one_point
from .common import axes, colorbar, plot_of, require, require_axes, some

MAX_PIXELS = 512  # An image is thinned to at most this many pixels on a side.
CONTOURS = (0.1, 0.5)  # The levels of the contours, as fractions of the highest power in the image.


def _image_point(results: xr.Dataset) -> tuple[xr.Dataset, list[str]]:
    """Return the single point in `results` at its first frequency, and the cards of its image's header."""
    require("image_header" in results, "a job whose directions are an image")
    point = one_point(results).isel(frequency=0, missing_dims="ignore")
    cards = pixels.image_cards(point)
    require(cards, "a finished point whose directions are an image")
    require(beams.has_power(point), "the beam's power; set average_tiles = true in the job to store it")
    rows, columns = pixels.image_shape(cards)
    require_axes(point, direction=rows * columns, feed=2, **({"basis": 2} if "jones" in point else {}))
    return point, cards


def image_axes(results: xr.Dataset, figure: FigureBase) -> Axes:
    """Add an Axes to `figure` that has the sky coordinates of the result's image, or pixels without astropy."""
    _, cards = _image_point(results)
    if not util.find_spec("astropy"):
        return figure.add_subplot()
    from astropy.wcs import WCS

    from .._fits.image_header import celestial_header

    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # astropy reports each old convention that it translates.
        ax: Axes = figure.add_subplot(projection=WCS(celestial_header(cards)))
    return ax


def _label_sky_axes(ax: Any) -> None:
    """Label the coordinates of astropy's WCSAxes, and draw their grid."""
    for coordinate in ax.coords:
        is_longitude = coordinate.coord_type == "longitude"
        coordinate.set_axislabel("Right ascension (J2000)" if is_longitude else "Declination (J2000)")
        coordinate.set_ticklabel(exclude_overlapping=True)
    ax.coords.grid(color="0.6", linewidth=0.4)


@plot_of("beam")
def image_map(results: xr.Dataset, *, ax: Axes | None = None) -> Axes:
    """Draw the Stokes I power on the job's image, with contours at a tenth and at half of its highest value.

    The power is the mean over the unflagged tiles, or that of the tile that you have selected. Pixels off the sphere
    are blank. The image is thinned to at most 512 pixels on a side.

    Parameters
    ----------
    results
        One point of a `beam` result whose directions are an `image`. The plot shows its first frequency.
    ax
        The Axes to draw on. It shows right ascension and declination if it is one of astropy's WCSAxes, and otherwise
        pixels from 0. The default is a new Axes in the current figure, with sky coordinates if astropy is installed.

    Returns
    -------
    matplotlib.axes.Axes
        The Axes that was drawn on.
    """
    point, cards = _image_point(results)
    rows, columns = pixels.image_shape(cards)
    y_step, x_step = -(-rows // MAX_PIXELS), -(-columns // MAX_PIXELS)
    y, x = np.arange(0, rows, y_step), np.arange(0, columns, x_step)
    thinned = point.isel(direction=np.add.outer(y * columns, x).ravel())
    power = some(beams.whole_xy_power(thinned).mean(axis=1)).reshape(len(y), len(x))
    if ax is None:
        from matplotlib import pyplot

        ax = image_axes(results, pyplot.gcf())
    title = f"{beams.power_title(point)}, {point['frequency_hz'].item() / 1e6:g} MHz"
    ax, peak = axes(ax, "Column (pixels)", "Row (pixels)", title), np.nanmax(power)
    extent = (-x_step / 2, x[-1] + x_step / 2, -y_step / 2, y[-1] + y_step / 2)
    colorbar(ax, ax.imshow(power, origin="lower", extent=extent, vmin=0, vmax=peak or 1), "Stokes I power")
    levels = [peak * level for level in CONTOURS if peak * level > np.nanmin(power)]
    if levels and min(power.shape) > 1:
        ax.contour(x, y, power, levels, colors="white", linewidths=0.7)
    if hasattr(ax, "coords"):
        _label_sky_axes(ax)
    return ax
