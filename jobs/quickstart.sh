#!/usr/bin/env bash
# Installs what is missing, builds sigsweep, runs an example of each workload, on a GPU if it can,
# and reports on each. It all goes into build/.
set -euo pipefail
cd "$(dirname "$0")/.."
tour=build/tour

jobs/install-packages.sh python3-venv
[[ -f build/CMakeCache.txt && -x build/sigsweep ]] || cmake -B build -DBUILD_TESTING=OFF
cmake --build build --target sigsweep --parallel "$(nproc)"
if command -v nvidia-smi >/dev/null && [[ $(build/sigsweep --version) == *"CPU only"* ]]; then
    echo "To use this machine's GPU, install the CUDA toolkit, delete build/ and run this again." >&2
fi

stops=("sky: acquire finds the five satellites planted in a simulated sky, PRNs 3, 8, 14, 22 and 31"
    "pointing: beam points an MWA tile ever further to the east"
    "ber: channel counts the bit errors of 16-QAM in Rayleigh fading"
    "rough: fgn draws paths and estimates their Hurst exponent back"
    "convergence: sobol integrates with ever more points"
    "detection: detect chains those five, to find how weak a signal a receiver finds")
mkdir -p "$tour"
for stop in "${stops[@]}"; do
    printf '\n== config/%s.cfg:%s\n' "${stop%%:*}" "${stop#*:}"
    build/sigsweep run "config/${stop%%:*}.cfg" -o "$tour/${stop%%:*}.h5" --overwrite
done

printf '\n== Reports, by the Python package\n'
jobs/install-analysis.sh build/venv
for stop in "${stops[@]}"; do
    build/venv/bin/python -m sigsweep report "$tour/${stop%%:*}.h5" -o "$tour/${stop%%:*}.html"
done
echo
echo "Open $PWD/$tour/detection.html in a browser. Then copy a job from config/, and change it."
