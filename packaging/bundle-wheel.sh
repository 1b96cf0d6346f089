#!/usr/bin/env bash
# Copies the shared libraries that WHEEL needs into it, with their licences, and writes the new wheel
# into FOLDER. The libraries must come from Debian's or Ubuntu's packages. It needs the Python packages
# auditwheel, patchelf and wheel.
#
# Usage: packaging/bundle-wheel.sh WHEEL FOLDER
set -euo pipefail
: "${2:?Usage: packaging/bundle-wheel.sh WHEEL FOLDER}"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# auditwheel adds a hash to each library's name, so that none is mistaken for that of another wheel,
# such as h5py's HDF5.
auditwheel repair --wheel-dir "$work" "$1" 2>"$work/log" || {
    cat "$work/log" >&2
    exit 1
}
wheel unpack --dest "$work/unpacked" "$work"/*.whl >/dev/null
tree=$(echo "$work"/unpacked/*)
licences=$(echo "$tree"/*.dist-info)/licenses/bundled

# Prints the package that holds a bundled library.
package_of() {
    local name
    name=$(basename "$1" | sed -E 's/-[0-9a-f]{8}\././')
    dpkg-query --search "*/lib/$(cc -print-multiarch)/$name" | sed -n '1s/: .*//p'
}

# FFTW and Random123 are compiled in.
packages=(libfftw3-dev librandom123-dev)
for library in "$tree"/sigsweep.libs/*; do
    packages+=("$(package_of "$library")")
done

# A package's copyright file refers to the common licences for their full texts.
mkdir -p "$licences"
cp -rL /usr/share/common-licenses "$licences"
for package in "${packages[@]%:*}"; do
    cp "/usr/share/doc/$package/copyright" "$licences/$package.copyright"
done
{
    # shellcheck source=/dev/null
    echo "# On $(. /etc/os-release && echo "$PRETTY_NAME"), 'apt-get source' fetches the libraries' sources by these names."
    dpkg-query --show --showformat='${source:Package}=${source:Version}\n' "${packages[@]}" | sort -u
} >"$licences/SOURCES"

wheel pack --dest-dir "$2" "$tree" >/dev/null
