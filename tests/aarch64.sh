#!/usr/bin/env bash
# Cross-compiles for aarch64 on an x86-64 Debian, checks that the CPU kernels are vectorised, and runs
# the C tests under qemu. The arm64 libraries are unpacked into the build folder, and not installed.
# Usage: [BUILD=FOLDER] [JOBS=COUNT] tests/aarch64.sh [CTEST_OPTION...]
# qemu is slow at floating point. The option -E acquire leaves out the longest tests.
set -euo pipefail
cd "$(dirname "$0")/.."
build=$(realpath -m "${BUILD:-build-aarch64}")
jobs=${JOBS:-$(nproc)}
sysroot=$build/sysroot

libraries=(libarchive-dev libc6-dev libcfitsio-dev libcmocka-dev libconfig-dev libcsv-dev liberfa-dev
           libfftw3-dev libgomp1 libhdf5-dev libjansson-dev librandom123-dev libsndfile1-dev libsoxr-dev
           libxxhash-dev wcslib-dev)

# apt gets lists and a cache of its own, in which nothing is installed and the architecture is arm64.
make_sysroot() {
    local state=$build/apt file
    local apt=(apt-get -qq -o APT::Architecture=arm64 -o APT::Architectures=arm64 -o Dir::State="$state"
               -o Dir::State::status="$state/status" -o Dir::Cache="$state")
    mkdir -p "$state"/{lists,archives}/partial
    touch "$state/status"
    "${apt[@]}" update
    "${apt[@]}" install --download-only --no-install-recommends "${libraries[@]}"
    for file in "$state"/archives/*.deb; do
        dpkg -x "$file" "$sysroot"
    done
    # An absolute link would lead out of the sysroot.
    find "$sysroot" -type l -lname '/*' | while read -r file; do
        ln -sfnr "$sysroot$(readlink "$file")" "$file"
    done
    rm -r "$state"
    touch "$sysroot/complete"
}

jobs/install-packages.sh gcc-aarch64-linux-gnu libc6-dev-arm64-cross locales python3 qemu-user
[[ -e $sysroot/complete ]] || make_sysroot

cmake -B "$build" --toolchain "$PWD/cmake/aarch64.cmake" -DCMAKE_SYSROOT="$sysroot" \
    -DSIGSWEEP_CUDA=OFF -DSIGSWEEP_MPI=OFF -DSIGSWEEP_WERROR=ON
python3 tests/vectorised.py "$build"
cmake --build "$build" --parallel "$jobs"
OMP_WAIT_POLICY=passive ctest --test-dir "$build" --output-on-failure --no-tests=error --parallel "$jobs" \
    --timeout 7200 -L cpu -R '^(unit|engine|library|runner)_' "$@"
