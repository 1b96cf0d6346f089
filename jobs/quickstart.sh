#!/usr/bin/env bash
# Installs the packages that are missing, builds sigsweep, runs an example of each workload, and
# writes a report of each result. It uses a GPU if it can. All its own files go into build/.
set -euo pipefail
cd "$(dirname "$0")/.."
tour=build/tour

jobs/install-packages.sh python3-venv
[[ -f build/CMakeCache.txt && -x build/sigsweep ]] || cmake -B build -DBUILD_TESTING=OFF
cmake --build build --target sigsweep libsigsweep libsigsweep_command --parallel "$(nproc)"
if command -v nvidia-smi >/dev/null && [[ $(build/sigsweep --version) == *"CPU only"* ]]; then
    echo "To use this machine's GPU, install the CUDA toolkit, delete build/ and run this again." >&2
fi

# Each entry is the name of a job in config/, a colon, and what the job does.
stops=("sky: acquire finds the five satellites in a simulated signal, which are PRNs 3, 8, 14, 22 and 31"
    "pointing: beam points an MWA tile further and further to the east"
    "ber: channel counts the bit errors of 16-QAM in Rayleigh fading"
    "bler: link measures the block error rates of three coded 5G NR links"
    "rough: fgn draws paths of fractional Gaussian noise, and estimates their Hurst exponent"
    "convergence: sobol estimates an integral with more and more points"
    "detection: detect measures a GPS receiver's probability of detection in Monte Carlo trials")
mkdir -p "$tour"
for stop in "${stops[@]}"; do
    printf '\n== config/%s.cfg:%s\n' "${stop%%:*}" "${stop#*:}"
    build/sigsweep run "config/${stop%%:*}.cfg" -o "$tour/${stop%%:*}.h5" --overwrite
done

printf '\n== The Python package writes a report of each result\n'
jobs/install-analysis.sh build/venv
for stop in "${stops[@]}"; do
    build/venv/bin/python -m sigsweep report "$tour/${stop%%:*}.h5" -o "$tour/${stop%%:*}.html"
done
echo
echo "Open $PWD/$tour/detection.html in a browser. Then follow docs/tutorial.md, or adapt a job from config/."
