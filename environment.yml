# A conda environment that builds and runs sigsweep without root access. docs/install.md gives the
# commands. ERFA, libcsv and Random123 are not listed, because CMake downloads those three.
name: sigsweep
channels:
  - conda-forge
  - nodefaults
dependencies:
  # The build tools
  - binutils
  - c-compiler
  - cxx-compiler
  - cmake >=3.22
  - make
  # The program's libraries. To use the site's MPI, remove the line of openmpi.
  - cfitsio
  - fftw
  - hdf5 >=1.12.1
  - jansson
  - libarchive
  - libconfig
  - openmpi
  - libsndfile
  - soxr
  - wcslib
  - xxhash
  # What the Python package needs
  - python >=3.10
  - pip
  - scikit-build-core >=0.11
  - setuptools >=77
  - astropy-base >=5.3
  - h5netcdf
  - h5py >=3.5
  - matplotlib-base >=3.8
  - numpy
  - pandas >=2
  - scipy
  - xarray >=2024.6
  # What the tests need
  - cmocka
  - pkg-config
  - pytest
