"""Reference positions of the pixels of images and of HEALPix maps, after Calabretta and Greisen 2002 and
Calabretta and Roukema 2007. They agree with astropy 8.0.3 and healpy 1.20.1. Angles are in radians."""

import numpy as np

# Each function gives a pixel's angle from the centre of the projection, from its radius in the plane.
ZENITHAL = {
    "SIN": np.arcsin,
    "TAN": np.arctan,
    "STG": lambda radius: 2 * np.arctan(radius / 2),
    "ZEA": lambda radius: 2 * np.arcsin(radius / 2),
    "ARC": lambda radius: np.where(radius > np.pi, np.nan, radius),
}

# The rows are the galactic axes in J2000, from section 1.5.3 of the Hipparcos catalogue.
GALACTIC_AXES = np.array(
    [
        [-0.0548755604, -0.8734370902, -0.4838350155],
        [0.4941094279, -0.4448296300, 0.7469822445],
        [-0.8676661490, -0.1980763734, 0.4559837762],
    ]
)


def vectors(longitude, latitude):
    """Returns unit vectors [axis, direction]."""
    return np.array([np.cos(latitude) * np.cos(longitude), np.cos(latitude) * np.sin(longitude), np.sin(latitude)])


def image_pixels(projection, columns, rows, step_deg, centre):
    """Returns the RA and Dec of the pixels of fits.save_image, with NaN off the sphere. SFL needs a centre at Dec 0."""
    row, column = np.indices((rows, columns)).reshape(2, -1)
    east, north = np.radians(step_deg) * np.array([(columns - 1) / 2 - column, row - (rows - 1) / 2])
    ra, dec = np.radians(centre)
    if projection == "SFL":
        is_off = (abs(north) > np.pi / 2) | (abs(east) > np.pi * np.cos(north))
        return np.where(is_off, np.nan, [ra + east / np.cos(north), north])
    with np.errstate(invalid="ignore"):
        distance, bearing = ZENITHAL[projection](np.hypot(east, north)), np.arctan2(east, north)
    forward = np.cos(dec) * np.cos(distance) - np.sin(dec) * np.sin(distance) * np.cos(bearing)
    up = np.sin(dec) * np.cos(distance) + np.cos(dec) * np.sin(distance) * np.cos(bearing)
    return np.array([ra + np.arctan2(np.sin(distance) * np.sin(bearing), forward), np.arcsin(up)])


def nested_pixels(nside):
    """Returns the longitudes and latitudes of NESTED pixels, from their places in the HEALPix projection."""
    face, within = np.divmod(np.arange(12 * nside**2), nside**2)
    i, j = (sum((within >> (2 * bit + odd) & 1) << bit for bit in range(12)) for odd in (0, 1))
    middle, across = 2 * (face % 4) + (face // 4 != 1), (i - j) / nside
    height = 1 - face // 4 + (i + j + 1 - nside) / nside
    width = np.minimum(1, 2 - abs(height))
    sine = np.where(width < 1, np.sign(height) * (1 - width**2 / 3), 2 * height / 3)
    return np.array([(middle + across / width) % 8 * np.pi / 4, np.arcsin(sine)])


def ring_pixels(nside):
    """Returns the same pixels in RING order, which runs from north to south, and then eastward."""
    longitude, latitude = pixels = nested_pixels(nside)
    return pixels[:, np.lexsort([longitude, -latitude])]
