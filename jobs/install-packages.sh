#!/usr/bin/env bash
# Installs the Debian or Ubuntu packages that the build needs, and those named as arguments, if they
# are missing. On other systems it only lists them. In a conda environment that has its own compiler,
# such as that of environment.yml, it installs nothing, because that compiler cannot use them.
#
# Usage: jobs/install-packages.sh [PACKAGE...]
set -euo pipefail

packages=(build-essential cmake libarchive-dev libcfitsio-dev libconfig-dev libcsv-dev liberfa-dev
          libfftw3-dev libhdf5-dev libjansson-dev libopenmpi-dev librandom123-dev libsndfile1-dev
          libsoxr-dev libxxhash-dev openmpi-bin wcslib-dev "$@")

[[ -n ${CONDA_PREFIX:-} && $(command -v "${CC:-cc}") == "$CONDA_PREFIX"/* ]] && exit 0
without_root='Without root access, follow that section of docs/install.md.'

if ! command -v apt-get >/dev/null; then
    echo "This system has no apt-get. Install its equivalents of these Debian packages: ${packages[*]}" >&2
    echo "$without_root" >&2
    exit 0
fi

missing=()
for package in "${packages[@]}"; do
    [[ $(dpkg-query -W -f='${Status}' "$package" 2>/dev/null) == *"ok installed"* ]] || missing+=("$package")
done
((${#missing[@]})) || exit 0

echo "Installing ${missing[*]}" >&2
apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300)
if ((EUID != 0)); then
    sudo env true || {
        echo "Only root can install these packages. $without_root" >&2
        exit 1
    }
    apt=(sudo "${apt[@]}")
fi
"${apt[@]}" update || echo "apt-get update failed, so the existing package lists are used." >&2
"${apt[@]}" install -y --no-install-recommends "${missing[@]}" >/dev/null
