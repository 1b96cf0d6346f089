#!/usr/bin/env bash
# Installs the packages that are missing, builds sigsweep, runs an example of each workload and of the
# Python library, and writes a report of each result. It uses a GPU if it can. All its own files go
# into build/.
set -euo pipefail
cd "$(dirname "$0")/.."
tour=build/tour

jobs/install-packages.sh python3-venv
[[ -f build/CMakeCache.txt && -x build/sigsweep ]] || cmake -B build -DBUILD_TESTING=OFF
cmake --build build --target sigsweep libsigsweep libsigsweep_command --parallel "$(nproc)"
if command -v nvidia-smi >/dev/null && [[ $(build/sigsweep --version) == *"CPU only"* ]]; then
    echo "To use this machine's GPU, install the CUDA toolkit, delete build/ and run this again." >&2
fi

jobs/install-analysis.sh build/venv
PATH=$PWD/build:$PWD/build/venv/bin:$PATH
mkdir -p "$tour"
results=()

# Usage: show JOB WHAT_IT_DOES [OPTION...]
# The Python package's `run` is the same command, but can also call the function of a reduce group.
show() {
    local command=(sigsweep)
    ! grep -q '^reduce' "$1" || command=(python -m sigsweep)
    printf '\n== %s: %s\n' "$1" "$2"
    results+=("$tour/$(basename "$1" .cfg).h5")
    "${command[@]}" run "$1" -o "${results[-1]}" --overwrite "${@:3}"
}

cat >"$tour/systems.cfg" <<'JOB'
# This job simulates two satellites of each system. config/l1_sky.cfg searches a recording for them all.
acquire = {
  simulate = { prns = [3, 6]; doppler_hz = [-750, 400]; delay_s = [0.0002, 0.0007]; cn0_dbhz = [45, 42]; };
  prns = "3-6";
  noncoherent = 4;
  doppler_min_hz = -1000;
  doppler_max_hz = 1000;
};
sweep = { signal = ["gps_l1cp", "galileo_e1c", "beidou_b1cp"]; };
JOB
python examples/mock_observation.py "$tour"

show config/sky.cfg "acquire finds the five GPS satellites in a simulated signal, which are PRNs 3, 8, 14, 22 and 31"
show "$tour/systems.cfg" "acquire finds PRNs 3 and 6 of GPS L1C, Galileo E1 and BeiDou B1C"
show config/image.cfg "beam computes the mean beam of a made-up MWA observation's tiles on its image" \
    --set metafits="$tour/mock.metafits" --set directions.image="$tour/mock_image.fits"
show config/ber.cfg "channel counts the bit errors of 16-QAM in Rayleigh fading"
show config/bler.cfg "link measures the block error rates of three coded 5G NR links"
show examples/fbm_maximum.cfg "fgn draws fractional Brownian motion, and a Python function reduces each path to its maximum" \
    --set paths=2000
show config/convergence.cfg "sobol estimates an integral with more and more points"
show config/detection.cfg "detect measures a GPS receiver's probability of detection in Monte Carlo trials"

printf '\n== The Python library computes into arrays, with no file, and then writes a report of each result\n'
python - "${results[@]}" <<'PYTHON'
import sys

import sigsweep
from sigsweep.__main__ import main

with sigsweep.Simulator("fgn", length=4096, paths=256) as paths:
    for hurst in (0.1, 0.5, 0.9):
        x = paths(hurst=hurst)["samples"]
        measured, theory = (x[:, 1:] * x[:, :-1]).mean(), 2 ** (2 * hurst - 1) - 1
        print(f"H = {hurst}: {x.dtype}{list(x.shape)}, whose covariance at lag 1 is {measured:.3f} (theory: {theory:.3f})")

sys.exit(max(main(["report", result, "-o", result.removesuffix("h5") + "html"]) for result in sys.argv[1:]))
PYTHON
echo
echo "Open $PWD/$tour/detection.html in a browser. Then follow docs/tutorial.md, or adapt a job from config/."
