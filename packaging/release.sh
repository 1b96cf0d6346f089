#!/usr/bin/env bash
# Makes the files of a release in dist/: the .deb, the tarball, a wheel that holds the libraries and the
# program, and a wheel of the Python code alone. It needs Debian or Ubuntu, and CUDA 12.8 or later.
#
# Usage: [CUDAARCHS=LIST] packaging/release.sh
set -euo pipefail
cd "$(dirname "$0")/.."
build=$PWD/build-release

command -v "${CUDACXX:-nvcc}" >/dev/null || {
    echo "nvcc was not found, and a release includes the GPU back ends. Add nvcc to PATH, or set CUDACXX." >&2
    exit 2
}
# The architectures are Turing, Ampere (whose sm_86 code also runs on Ada), Hopper and both kinds of
# Blackwell. Those without "-real" also include PTX, which the driver compiles for later GPUs.
export CUDAARCHS=${CUDAARCHS:-75-real;80-real;86-real;90;100-real;120}
export CMAKE_BUILD_PARALLEL_LEVEL=${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}
# The wheel is a second build, without MPI, which takes its objects from the first through ccache. The
# "depend mode" hashes the sources, because nvcc's preprocessor shows the code of one architecture only.
export CMAKE_GENERATOR=Ninja CMAKE_C_COMPILER_LAUNCHER=ccache CMAKE_CUDA_COMPILER_LAUNCHER=ccache
export CCACHE_DIR=$build/ccache CCACHE_DEPEND=true
export CC=${CC:-cc} # pip would call the compiler by another name, which ccache tells apart.

jobs/install-packages.sh ccache dpkg-dev file ninja-build python3-venv
/usr/bin/python3 -m venv "$build/venv"
PATH=$build/venv/bin:$PATH
pip install --quiet 'auditwheel>=6.4' patchelf wheel
rm -rf "$build/packages" "$build/wheel" dist/sigsweep*

cmake -B "$build/system" -DBUILD_TESTING=OFF -DCMAKE_CUDA_ARCHITECTURES="$CUDAARCHS"
cmake --build "$build/system"
cpack --config "$build/system/CPackConfig.cmake" -B "$build/packages"
mkdir -p dist
cp "$build"/packages/sigsweep*.{deb,tar.gz} dist

pip wheel --quiet --no-deps --wheel-dir dist ./analysis
SKBUILD_CMAKE_DEFINE="BUILD_TESTING=OFF;SIGSWEEP_MPI=OFF" pip wheel --quiet --no-deps --wheel-dir "$build/wheel" .
packaging/bundle-wheel.sh "$build"/wheel/*.whl dist
ls -sh dist
