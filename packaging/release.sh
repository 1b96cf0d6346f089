#!/usr/bin/env bash
# Makes a release in dist/: the .deb, the tarball and the wheel. It needs CUDA 12.8 or later.
set -euo pipefail
cd "$(dirname "$0")/.."
build="build-release"

command -v "${CUDACXX:-nvcc}" >/dev/null || {
    echo "A release holds the GPU engines, so it needs nvcc on PATH." >&2
    exit 2
}
jobs/install-packages.sh dpkg-dev file python3-venv
# Turing, Ampere (whose 86 serves Ada), Hopper and both kinds of Blackwell; PTX for any other.
cmake -B "$build" -DBUILD_TESTING=OFF -DCMAKE_CUDA_ARCHITECTURES="75-real;80-real;86-real;90;100-real;120"
cmake --build "$build" --parallel "$(nproc)"
cpack --config "$build/CPackConfig.cmake" -B "$build/packages"
python3 -m venv "$build/venv"
"$build/venv/bin/pip" wheel --quiet --no-deps --wheel-dir dist ./analysis
cp "$build"/packages/sigsweep*.{deb,tar.gz} dist
ls -sh dist
