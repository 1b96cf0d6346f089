#!/usr/bin/env bash
# Builds sigsweep, installs the peers that it can, and prints the tables of docs/performance.md.
# Only the tables go to standard output. The device is the GPU if there is one.
#
# Usage: [BUILD=FOLDER] tests/bench/run.sh [gpu|cpu] [OPTION...] [TABLE...]
# tests/bench/run.py --help lists the options and the tables.
set -euo pipefail
root=$(realpath "$(dirname "$0")/../..")
build=${BUILD:-$root/build}
venv=$build/bench-venv

if [[ ${1:-} != [gc]pu ]]; then
    device=cpu
    ! nvidia-smi -L &>/dev/null || device=gpu
    set -- "$device" "$@"
fi
peers=(torch sionna-no-rt==2.2.0)
[[ $1 == gpu ]] || peers+=(stochastic-rs mwa_hyperbeam astropy)
[[ " $* " != *" --no-peers "* ]] || peers=()

{
    "$root/jobs/install-packages.sh" libcmocka-dev python3-venv
    cmake -S "$root" -B "$build" -DBUILD_TESTING=ON
    cmake --build "$build" --parallel "$(nproc)" --target bench
    "$root/jobs/install-analysis.sh" "$venv"
    for peer in "${peers[@]}"; do
        echo "Installing $peer"
        "$venv/bin/pip" install --quiet "$peer" || echo "skipped: $peer, which pip cannot install here"
    done
} >&2
exec "$venv/bin/python" "$root/tests/bench/run.py" --build "$build" "$@"
