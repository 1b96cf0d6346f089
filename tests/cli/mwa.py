"""Reference MWA tile beams, computed from their definitions and independently of the program."""

import math

import h5py
import numpy as np

LATITUDE = np.radians(-26.703319405555554)


def mode_table(degree):
    """Return the rows s, m and n of the coefficient file's dataset `modes`."""
    return np.array([(s, m, n) for n in range(1, degree + 1) for m in range(-n, n + 1) for s in (1, 2)]).T


def random_modes(degree, decay=1.0):
    """Return spherical-wave coefficients [feed, dipole, mode]. Half of the dipoles lack the highest degree."""
    n = mode_table(degree)[2]
    q = np.random.default_rng(degree).standard_normal((2, 16, len(n), 2)) @ [1, 1j] * decay**n
    q[:, ::2, n == degree] = 0
    return q


def save_coefficients(path, tables, **options):
    """Write a coefficient file from {frequency in Hz: coefficients}, and return its name."""
    most = max(q.shape[-1] for q in tables.values())
    with h5py.File(path, "w", **options) as file:
        file["modes"] = mode_table(int(np.sqrt(most / 2)) + 1).astype(float)
        for hz, q in tables.items():
            for feed, dipole in np.ndindex(2, 16):
                row = np.trim_zeros(q[feed, dipole], "b")
                file[f"{'XY'[feed]}{dipole + 1}_{hz}"] = [abs(row), np.angle(row, deg=True)]
    return path.name


def gegenbauer(degrees, alpha, x):
    """Return Gegenbauer polynomials [mode, x] from their recurrence, for columns of degrees and of alpha."""
    alphas, rows = np.unique(alpha.ravel(), return_inverse=True)
    a, values = alphas[:, None], [np.zeros((len(alphas), len(x))), np.ones((len(alphas), len(x)))]
    for i in range(degrees.max()):
        values.append((2 * (i + a) * x * values[-1] - (i + 2 * a - 1) * values[-2]) / (i + 1))
    return np.array(values)[degrees.ravel() + 1, rows]


def mode_fields(count, az, za):
    """Return the fields [mode, direction, basis]. The Legendre functions come from Gegenbauer polynomials."""
    s, m, n = (row[:count, None] for row in mode_table(int(np.sqrt(count / 2)) + 1))
    k, sin, cos = abs(m), np.sin(za), np.cos(za)
    gamma = np.vectorize(math.gamma)

    def derivative(order):
        factor = 2.0**order * gamma(order + 0.5) / np.sqrt(np.pi)
        return factor * gegenbauer(np.maximum(n - order, 0), order + 0.5, cos) * (order <= n)

    norm = (-1.0) ** k * np.sqrt((n + 0.5) * gamma(n - k + 1) / gamma(n + k + 1))
    over_sine = norm * sin ** np.maximum(k - 1, 0) * derivative(k)
    p, t = m * over_sine, k * cos * over_sine - norm * sin ** (k + 1) * derivative(k + 1)
    g = np.where(m > 0, (-1.0) ** m, 1) * 1j**n * np.exp(1j * m * (np.pi / 2 - az)) / np.sqrt(n * (n + 1))
    return np.stack([g * np.where(s == 2, t, -p), 1j * g * np.where(s == 1, t, -p)], axis=-1)


def live_amplitudes(delays, amplitudes):
    """Return amplitudes [tile, feed, dipole] from rows of 16 or 32, with zeros for the dead dipoles."""
    amplitudes = np.atleast_2d(amplitudes)
    return np.tile(amplitudes, 32 // amplitudes.shape[1]).reshape(-1, 2, 16) * (np.atleast_2d(delays) != 32)[:, None]


def fee(q, hz, az, za, delays=16 * (0,), amplitudes=16 * (1,), normalise=True):
    """Return the FEE Jones matrices [tile, direction, feed, basis], as the direct sum of the modes."""
    weights = live_amplitudes(delays, amplitudes) * np.exp(-2j * np.pi * hz * 435e-12 * np.atleast_2d(delays))[:, None]
    fields = mode_fields(q.shape[-1], az, za)
    jones = np.einsum("tfd,fdm,mib->tifb", weights, q, fields, optimize=True)
    zenith = np.einsum("fdm,mib->ifb", q, mode_fields(q.shape[-1], np.array([np.pi / 2, np.pi, 0]), np.zeros(3)))
    return jones / abs(np.array([[zenith[0, 0, 0], zenith[1, 0, 1]], [zenith[2, 1, 0], zenith[0, 1, 1]]])) ** normalise


def unit_vectors(az, za):
    """Return the unit vectors outward, along growing za and along growing az, each as (east, north, up)."""
    return (
        np.array([np.sin(za) * np.sin(az), np.sin(za) * np.cos(az), np.cos(za)]),
        np.array([np.cos(za) * np.sin(az), np.cos(za) * np.cos(az), -np.sin(za)]),
        np.array([np.cos(az), -np.sin(az), 0 * az]),
    )


def sky_axes(az, za, latitude):
    """Return the unit vectors of the sky's east and north in each direction."""
    outward = unit_vectors(az, za)[0]
    east = np.cross([0, np.cos(latitude), np.sin(latitude)], outward, axis=0)
    east /= np.linalg.norm(east, axis=0)
    return east, np.cross(outward, east, axis=0)


def on_the_sky(jones, az, za, latitude=LATITUDE):
    """Rotate Jones matrices to the sky's east and north, by projecting one basis on the other."""
    rotation = np.einsum("bxi,sxi->ibs", unit_vectors(az, za)[1:], sky_axes(az, za, latitude))
    return jones @ rotation


def analytic(model, hz, az, za, delays, amplitudes, normalise, latitude=LATITUDE):
    """Return analytic Jones matrices [tile, direction, feed, basis], as the explicit sum over 16 dipoles."""
    k, height = 2 * np.pi * hz / 299_792_458, {"mwa_pb": 0.278, "rts": 0.3}[model]
    outward, *basis = unit_vectors(az, za)
    row, column = np.divmod(np.arange(16), 4)
    geometric_m = 1.1 * (np.outer(outward[0], column - 1.5) + np.outer(outward[1], 1.5 - row))
    cable_m = 299_792_458 * 435e-12 * np.atleast_2d(delays)[:, None]
    if model == "rts":
        waves = np.cos(k * (geometric_m - cable_m + cable_m.mean(axis=-1, keepdims=True)))
        element = np.array(sky_axes(az, za, latitude))[::-1, 1::-1]
    else:
        waves, element = np.exp(1j * k * (geometric_m - cable_m)), np.array(basis)[:, :2]
    array_factor = (waves * live_amplitudes(delays, amplitudes).min(axis=1)[:, None]).mean(axis=-1)
    ground = np.sin(k * height * np.cos(za)) * (1 / np.sin(k * height) if normalise else 2)
    return (array_factor * ground)[..., None, None] * element.T
