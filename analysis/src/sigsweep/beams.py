"""Reads the beam of one tile, or the mean beam of the array, from a result of `beam`."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import xarray as xr
from numpy.typing import NDArray

from .errors import ResultError
from .job import setting

_BLOCK_BEAMS = 2**20  # A block holds the values of at most this many pairs of a tile and a direction.


def feed_names(point: xr.Dataset) -> str:
    """Return the names of the feeds in stored order, "XY" or "YX". X is the east-west feed."""
    return "YX" if setting(point, "iau_order") or setting(point, "model") == "rts" else "XY"


def basis_names(point: xr.Dataset) -> tuple[str, str]:
    """Return the names of the basis vectors of the Jones matrix, in stored order."""
    if feed_names(point) == "YX":
        return "north", "east"
    return ("east", "north") if setting(point, "parallactic") else ("zenith angle", "azimuth")


def unflagged(results: xr.Dataset) -> xr.DataArray:
    """Return whether each tile is free of flags. A job without a metafits file has no flags."""
    return results["flagged"] != 1 if "flagged" in results else xr.ones_like(results["tile_number"], bool)


def tile_title(tile: xr.Dataset) -> str:
    """Return the number of a single tile, with its name if it has one, as in "tile 3 (Tile014)"."""
    name = tile["tile_name"].item() if "tile_name" in tile else ""
    return f"tile {tile['tile_number'].item()}" + (f" ({name})" if name else "")


def one_tile(point: xr.Dataset, tile: int | str | None) -> xr.Dataset:
    """Select a tile by its name, or else by its number from 0. Without `tile`, the point must have only one."""
    numbers = np.atleast_1d(point["tile_number"].values)
    names = np.atleast_1d(point["tile_name"].values) if "tile_name" in point else np.full(len(numbers), "")
    choices = f"a number from {numbers.min()} to {numbers.max()}" + (
        f", or a name such as {names[0]}" if names[0] else ""
    )
    if tile is None and len(numbers) > 1:
        raise ResultError(f"Jones matrices belong to one tile, and there are {len(numbers)}; give --tile {choices}")
    labels = names if isinstance(tile, str) and tile and tile in names else numbers.astype(str)
    matches = [0] if tile is None else np.flatnonzero(labels == str(tile)).tolist()
    if not len(matches):
        raise ResultError(f"there is no tile {str(tile)!r}; give {choices}")
    if len(matches) > 1:
        raise ResultError(f"several tiles are named {tile!r}; give a number, such as {numbers[matches[0]]}")
    return point.isel(tile=matches[0], missing_dims="ignore")


def has_power(results: xr.Dataset) -> bool:
    """Return whether the job stored an array from which the power in each direction follows."""
    return any(name in results for name in ("mean_power", "power", "jones"))


def is_tile_selected(results: xr.Dataset) -> bool:
    """Return whether a selection along `tile` has been made, so that `mean_power` is not the beam to use."""
    if "tile" not in results.dims or "tile" in results.coords:
        return True
    return not np.array_equal(results["tile_number"], np.arange(results.sizes["tile"]))


def _uses_stored_mean(results: xr.Dataset) -> bool:
    return "mean_power" in results and not is_tile_selected(results)


def mean_over_tiles(values: xr.DataArray, results: xr.Dataset) -> xr.DataArray:
    """Average over the unflagged tiles, without padding. A single tile is taken even if it is flagged."""
    if results.sizes.get("tile", 1) == 1:
        return values.isel(tile=0, missing_dims="ignore")
    return values.astype(float).where(unflagged(results)).mean("tile")


def feed_power(results: xr.Dataset) -> xr.DataArray:
    """Return each feed's power: that of a single tile, or the mean over the unflagged tiles."""
    if _uses_stored_mean(results):
        return results["mean_power"]
    if "power" in results:
        return mean_over_tiles(results["power"], results)
    if "jones" in results:
        return mean_over_tiles((abs(results["jones"]) ** 2).sum("basis", skipna=False), results)
    raise ResultError("this result has only the mean beam of all tiles; set store_power = true for single tiles")


def power_title(point: xr.Dataset) -> str:
    """Say whose power `feed_power` returns."""
    if point.sizes.get("tile", 1) == 1:
        return tile_title(point.isel(tile=0, missing_dims="ignore"))
    return f"mean of {int(unflagged(point).sum())} unflagged tiles"


def each_frequency(point: xr.Dataset) -> Iterator[xr.Dataset]:
    """Yield the point at each of its frequencies, even if a selection has left only one without its axis."""
    for index in range(point.sizes.get("frequency", 1)):
        yield point.isel(frequency=index, missing_dims="ignore")


def direction_blocks(point: xr.Dataset) -> Iterator[xr.Dataset]:
    """Split a point into blocks of consecutive directions, which are small enough to read."""
    tiles = 1 if _uses_stored_mean(point) else point.sizes.get("tile", 1)
    length = max(1, _BLOCK_BEAMS // tiles)
    for first in range(0, point.sizes["direction"], length):
        yield point.isel(direction=slice(first, first + length))


def xy_power(block: xr.Dataset) -> NDArray[Any]:
    """Return the power at one frequency as [direction, feed], with X before Y."""
    return feed_power(block).transpose("direction", "feed").values[:, :: 1 if feed_names(block) == "XY" else -1]


def whole_xy_power(beam: xr.Dataset) -> NDArray[Any]:
    """Return the same for any number of directions, which are read block by block."""
    return np.concatenate([xy_power(block) for block in direction_blocks(beam)])
