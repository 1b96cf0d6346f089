#!/usr/bin/env bash
# Installs what is missing, builds sigsweep, and searches a simulated sky: on a GPU if it can.
set -euo pipefail
cd "$(dirname "$0")/.."

jobs/install-packages.sh
[[ -f build/CMakeCache.txt && -x build/sigsweep ]] || cmake -B build -DBUILD_TESTING=OFF
cmake --build build --target sigsweep --parallel "$(nproc)"
if command -v nvidia-smi >/dev/null && [[ $(build/sigsweep --version) == *"CPU only"* ]]; then
    echo "To use this machine's GPU, install the CUDA toolkit, delete build/ and run this again." >&2
fi

echo
build/sigsweep run config/sky.cfg -o build/sky.h5 --overwrite
cat <<'NEXT'

config/sky.cfg planted PRNs 3, 8, 14, 22 and 31. The result is in build/sky.h5. Next:
  build/sigsweep show build/sky.h5 --csv
  build/sigsweep help acquire
NEXT
