"""What a reader must know of each workload, beyond what its files say."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Workload:
    axes: tuple[str, ...]  # the columns of progress/lengths
    slabs: tuple[str, ...]  # arrays that units write; the rest are summaries
    columns: tuple[str, ...]  # of the result table
    headline: str  # the summary to plot against a sweep


WORKLOADS = {
    "acquire": Workload(
        axes=("prn", "doppler", "delay"),
        slabs=("caf",),
        columns=(
            *("detected", "doppler_hz", "delay_s", "cn0_dbhz", "snr", "at_edge"),
            *("caf_peak", "caf_mean", "caf_std", "satellites"),
        ),
        headline="satellites",
    ),
    "beam": Workload(
        axes=("tile", "frequency", "direction", "feed", "basis", "dipole"),
        slabs=("jones", "power", "az_rad", "za_rad"),
        columns=("top_power", "top_az_deg", "top_za_deg", "below_horizon"),
        headline="top_power",
    ),
    "channel": Workload(
        axes=("realization", "rx", "tx", "sample", "iq", "path", "time"),
        slabs=("samples", "transmitted", "gains"),
        columns=(
            *("ber", "ber_stderr", "bit_errors", "bits", "evm"),
            *("output_power", "clipped", "filter_delay", "sample_rate_hz"),
        ),
        headline="output_power",
    ),
    "detect": Workload(
        axes=("trial", "sample"),
        slabs=(
            *("hit", "true_doppler_hz", "true_delay_s", "elevation_deg"),
            *("doppler_error_hz", "delay_error_s", "peak", "noise_peak", "samples"),
        ),
        columns=("pd", "pd_low", "pd_high", "pd_theory", "pfa", "threshold"),
        headline="pd",
    ),
    "fgn": Workload(
        axes=("path", "step", "lag"),
        slabs=("samples",),
        columns=("variance", "hurst_estimate"),
        headline="hurst_estimate",
    ),
    "sobol": Workload(
        axes=("replicate", "dimension", "index"),
        slabs=("samples",),
        columns=("overall_mean", "overall_variance"),
        headline="overall_mean",
    ),
}
