# shellcheck shell=bash
# The steps that try-bare.sh runs inside its new root, which has the packages in /dist and a clone in
# /sigsweep. The arguments name the steps.
set -euxo pipefail

apt_install() {
    apt-get -qq install -y --no-install-recommends "$@" >/dev/null
}

# Installs a Python package into a new environment, and computes with the library and with the command.
try_python_package() {
    apt_install python3-venv
    python3 -m venv --clear /venv
    /venv/bin/pip install --quiet "$1"
    /venv/bin/python -c 'import sigsweep; print(sigsweep.compute("/sigsweep/config/points.cfg"))'
    /venv/bin/python -m sigsweep run /sigsweep/examples/fbm_maximum.cfg --set paths=100 --overwrite
    /venv/bin/python -m sigsweep report fbm_maximum.h5
}

# The binary wheel comes first, while the root has none of the libraries that it bundles.
step_wheel() {
    try_python_package /dist/*manylinux*.whl
    /venv/bin/sigsweep --version | grep "without MPI" | grep -v "CPU only"
    /venv/bin/python /sigsweep/examples/mock_observation.py
    /venv/bin/sigsweep run /sigsweep/config/image.cfg --set metafits=mock.metafits --set directions.image=mock_image.fits
    /venv/bin/sigsweep verify image.h5
    # Both h5py's HDF5 and the wheel's must read a file, whichever is loaded first.
    local by_h5py='import h5py; file = h5py.File("directions.h5", "w")
file.update(az_deg=[0.0], za_deg=[9.0]); file.close()'
    local by_sigsweep='import sigsweep; beam = sigsweep.Simulator("beam", model="mwa_pb", frequencies_hz=150e6)
print(beam(directions={"file": "directions.h5"})["jones"])'
    /venv/bin/python -c "$by_h5py"$'\n'"$by_sigsweep"
    /venv/bin/python -c "$by_sigsweep"$'\nimport h5py; assert h5py.File("directions.h5")["za_deg"][0] == 9'
}

# This tries the .deb, the tarball, a C program, and the wheel that takes the libraries of the .deb.
step_deb() {
    apt_install /dist/*.deb
    sigsweep run /usr/share/sigsweep/config/sky.cfg
    tar -xf /dist/*.tar.gz --one-top-level=unpacked --strip-components=1
    unpacked/bin/sigsweep verify sky.h5
    try_python_package /dist/*-any.whl
    apt_install gcc libc6-dev pkg-config
    # shellcheck disable=SC2046
    cc /sigsweep/tests/install/user/paths.c $(pkg-config --cflags --libs sigsweep) -o paths
    ./paths 'fgn = { paths = 8; length = 256; };' >/dev/null
    apt-get -qq remove -y sigsweep >/dev/null
}

step_quickstart() {
    /sigsweep/jobs/quickstart.sh
}

step_tests() {
    /sigsweep/tests/run.sh
}

# pip builds the libraries from the git URL, here with an mpicc that lacks its headers, and so without MPI.
# The Python code alone then uses them.
step_git() {
    /sigsweep/jobs/install-packages.sh git
    apt-get -qq remove -y libopenmpi-dev >/dev/null
    try_python_package git+file:///sigsweep
    /venv/bin/sigsweep --version | grep "without MPI"
    cp -r /venv/lib/python3*/site-packages/sigsweep/lib /built
    SIGSWEEP_LIBRARY=/built/libsigsweep.so.1 try_python_package "git+file:///sigsweep#subdirectory=analysis"
}

update-ca-certificates
apt-get -qq update
for step in "$@"; do
    "step_$step"
done
