"""Says how the summaries of each workload are pooled."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from .. import theory
from .parts import Arrays, Parts


def _pool_channel(parts: Parts) -> Arrays:
    """Pool the counts of the receiver. `ber_stderr` is that of one job with all the parts' realizations."""
    pooled = {name: parts.total(parts[name]) for name in ("bit_errors", "bits") if parts.has(name)}
    if parts.has("ber"):
        pooled["ber"] = pooled["bit_errors"] / pooled["bits"] if len(pooled) == 2 else parts.mean(parts["ber"])
    if parts.has("ber", "ber_stderr"):
        pooled["ber_stderr"] = parts.standard_error(parts["ber"], parts["ber_stderr"], parts.draws)
    if parts.has("evm"):
        pooled["evm"] = np.sqrt(parts.mean(parts["evm"] ** 2))
    return pooled


def _pool_detect(parts: Parts) -> Arrays:
    """Pool the hits and the false alarms, and compute Wilson's interval from all the trials."""
    trials = parts.total(parts.draws)
    pooled = {
        name: parts.total(np.rint(parts[name] * parts.draws)) / trials for name in ("pd", "pfa") if parts.has(name)
    }
    if parts.has("pd"):
        pooled["pd_low"], pooled["pd_high"] = theory.wilson_interval(pooled["pd"], trials)
    return pooled


def _pool_fgn(parts: Parts) -> Arrays:
    """Estimate H from the pooled autocovariance r, by the formulas of docs/fgn.md. The second needs only two lags."""
    lags = parts.results.coords.get("lag_number")
    if not parts.has("autocovariance") or lags is None or not lags.ndim:
        return {}
    by_lag = dict(zip(lags.values.tolist(), parts.mean(parts["autocovariance"]).T, strict=True))
    r = [by_lag.get(lag, np.full(len(parts.first), np.nan)) for lag in range(4)]
    ratio = (2 * r[0] + r[1] - 2 * r[2] - r[3]) / (r[0] - r[1])
    ratio = np.where(np.isnan(ratio), 2 + 2 * r[1] / r[0], ratio)
    return {"hurst_estimate": np.log2(np.where(ratio > 0, ratio, np.nan)) / 2}


def _pool_link(parts: Parts) -> Arrays:
    """Add the counts, and compute Wilson's interval from all the blocks. Some means are over the transmissions."""
    counts = ("blocks", "block_errors", "undetected_errors", "transmissions")
    pooled = {name: parts.total(parts[name]) for name in counts if parts.has(name)}
    if parts.has("bler"):
        blocks = parts.total(parts.draws)
        pooled["bler"] = parts.total(np.rint(parts["bler"] * parts.draws)) / blocks
        pooled["bler_low"], pooled["bler_high"] = theory.wilson_interval(pooled["bler"], blocks)
    for name in ("throughput", "throughput_bps", "mean_iterations"):
        if parts.has(name, "transmissions"):
            pooled[name] = parts.total(parts[name] * parts["transmissions"]) / pooled["transmissions"]
    return pooled


def _pool_sobol(parts: Parts) -> Arrays:
    """Pool the variances about the pooled means."""
    return {
        f"{kind}_variance": parts.variance(parts[f"{kind}_mean"], parts[f"{kind}_variance"])
        for kind in ("sample", "overall")
        if parts.has(f"{kind}_mean", f"{kind}_variance")
    }


@dataclass(frozen=True)
class Rule:
    """How the summaries of one workload are pooled."""

    size: str  # The parameter that gives a part's number of draws.
    others: Callable[[Parts], Arrays]  # Pools the summaries that are neither means nor constants.
    means: tuple[str, ...] = ()  # The summaries that are means over the draws.
    constants: tuple[str, ...] = ()  # The summaries that do not depend on the random numbers.
    seed_needs: dict[str, str] = field(default_factory=dict)  # The settings without which the seed has no effect.
    replicates: str | None = None  # The parameter that counts the replicates, if only those are independent.


RULES = {
    "channel": Rule(
        "realizations", _pool_channel, ("output_power", "clipped"), ("path_delay_s", "filter_delay", "sample_rate_hz")
    ),
    "detect": Rule("trials", _pool_detect, constants=("pd_theory", "threshold", "sample_rate_hz")),
    "fgn": Rule("paths", _pool_fgn, ("autocovariance", "variance")),
    "link": Rule(
        "realizations",
        _pool_link,
        ("first_bler", "ber"),
        ("transport_block_bits", "transmitted_bits", "bits_per_symbol", "base_graph", "lifting", "code_blocks"),
    ),
    "sobol": Rule(
        "count", _pool_sobol, ("sample_mean", "overall_mean"), seed_needs={"scramble": "owen"}, replicates="replicates"
    ),
}
