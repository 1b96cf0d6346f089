"""Theoretical values with which the plots compare the simulated results."""

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import special, stats

from .errors import ResultError

Reals = NDArray[np.float64]

# The number of PAM levels on each of I and Q, for each waveform.
QAM_LEVELS = {"qpsk": 2, "16qam": 4, "64qam": 8, "256qam": 16}


def _awgn_ber(levels: int, snr: Reals) -> Reals:
    """Return the exact BER of Gray-coded square QAM in AWGN, with `levels` PAM levels on each of I and Q.

    `snr` is Es/N0 as a linear ratio. Each decision boundary that the noise crosses adds one bit error or removes one,
    so the BER is a weighted sum of Gaussian tail probabilities, one for each distance to a boundary.
    """
    gray = np.arange(levels) ^ np.arange(levels) >> 1
    hamming = np.array([[int(a ^ b).bit_count() for b in gray] for a in gray])
    error_increments = [
        np.diagonal(hamming, k + 1).sum() - np.diagonal(hamming, k)[:-1].sum() for k in range(levels - 1)
    ]
    distances = np.multiply.outer(np.sqrt(3 * snr / (levels**2 - 1)), 2 * np.arange(levels - 1) + 1)
    return np.asarray(2 * special.ndtr(-distances) @ error_increments / (levels * np.log2(levels)))


def ber(waveform: str, snr_db: ArrayLike, antennas: int = 1, rice_k: float = np.inf) -> Reals:
    """Return the theoretical bit error rate (BER) of Gray-coded QAM in AWGN, or in flat Rayleigh or Rician fading.

    The link has one transmit antenna. The receiver knows the channel, and uses maximum-ratio combining over antennas
    that fade independently.

    Parameters
    ----------
    waveform
        One of "qpsk", "16qam", "64qam" and "256qam".
    snr_db
        The mean Es/N0 at each receive antenna, in dB. It may be a number or an array.
    antennas
        The number of receive antennas.
    rice_k
        The Rician K-factor as a linear power ratio, not in dB. 0 is Rayleigh fading, and infinity is no fading.

    Returns
    -------
    numpy.ndarray
        The BER, with the shape of `snr_db`.
    """
    if waveform not in QAM_LEVELS:
        raise ResultError(f"there is no BER formula for {waveform!r}; choose one of {', '.join(QAM_LEVELS)}")
    snr = 10 ** (np.asarray(snr_db, float) / 10)
    if rice_k > 1e5:  # Above 50 dB, the fading is negligible.
        return _awgn_ber(QAM_LEVELS[waveform], antennas * snr)
    # The combined power gain is a scaled noncentral chi-square variable. Average the BER in AWGN over it, on a
    # logarithmic grid that leaves out only negligible tails.
    power_distribution = stats.ncx2(2 * antennas, 2 * antennas * rice_k, scale=0.5 / (1 + rice_k))
    powers = np.geomspace(max(power_distribution.ppf(1e-18), 1e-18), power_distribution.isf(1e-12), 2000)
    weights = power_distribution.pdf(powers) * powers * np.log(powers[1] / powers[0])
    return np.asarray(_awgn_ber(QAM_LEVELS[waveform], np.multiply.outer(snr, powers)) @ weights)


def fgn_autocovariance(hurst: float, lags: ArrayLike) -> Reals:
    """Return the autocovariance of fractional Gaussian noise (fGn) of unit variance, with the shape of `lags`.

        r(k) = (|k + 1|^(2H) - 2 |k|^(2H) + |k - 1|^(2H)) / 2

    `hurst` is the Hurst exponent H, between 0 and 1, and `lags` holds the lags k in time steps.
    """
    k = np.asarray(lags, float)
    return np.asarray((abs(k + 1) ** (2 * hurst) - 2 * abs(k) ** (2 * hurst) + abs(k - 1) ** (2 * hurst)) / 2)


def wilson_interval(share: Reals, trials: ArrayLike) -> tuple[Reals, Reals]:
    """Return the lower and upper ends of the 95% Wilson score interval of a binomial probability.

    `share` is the observed proportion, from 0 to 1, and `trials` is the number of trials that it was observed in.
    """
    z2_over_n = special.ndtri(0.975) ** 2 / np.asarray(trials)
    centre, half_width = share + z2_over_n / 2, np.sqrt(z2_over_n * share * (1 - share) + z2_over_n**2 / 4)
    low, high = (centre - half_width) / (1 + z2_over_n), (centre + half_width) / (1 + z2_over_n)
    return np.minimum(low, share), np.maximum(high, share)


def throughput_interval(
    blocks: Reals, errors: Reals, first_errors: Reals, transmissions: Reals, most: ArrayLike
) -> tuple[Reals, Reals]:
    """Return the ends of a 95% confidence interval of the throughput t = (`blocks` - `errors`) / `transmissions`.

    Of `blocks` independent transport blocks, `first_errors` were wrong after one transmission, and `errors` after all
    `most`. If a block takes T transmissions, and R is 1 if it ends right and otherwise 0, then t has the variance

        sum over the blocks of (R - t T)^2 / transmissions^2.

    The counts fix that sum for `most` up to 3. Beyond that, this takes the greatest sum that they allow. The interval
    is Wilson's for the number of trials that gives the same variance, which is `blocks` without HARQ.
    """
    k, t, rescued = np.asarray(most, float), (blocks - errors) / transmissions, first_errors - errors
    # These are the sums of T and T^2 over the blocks that a retransmission made right, for which 2 <= T <= k.
    sent = np.clip(transmissions - (blocks - first_errors) - k * errors, 2 * rescued, k * rescued)
    squares = (k + 2) * sent - 2 * k * rescued
    spread = (blocks - first_errors) * (1 - t) ** 2 + errors * (t * k) ** 2 + rescued - 2 * t * sent + t**2 * squares
    all_alike = spread < 0.01
    trials = t * (1 - t) * np.square(transmissions, dtype=float) / np.where(all_alike, 1, spread)
    return wilson_interval(t, np.where(all_alike, blocks, trials))
