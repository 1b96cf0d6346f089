# Lists what `cmake --install` installs. CPack makes the .deb and the tarball from the same files,
# and pip makes its wheel from them.

set(shared ${CMAKE_INSTALL_DATADIR}/sigsweep)

configure_file(packaging/sigsweep.1.in sigsweep.1 @ONLY)
install(TARGETS sigsweep)
install(TARGETS libsigsweep EXPORT sigsweep LIBRARY NAMELINK_SKIP INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(TARGETS libsigsweep_command LIBRARY NAMELINK_SKIP)
if(NOT SKBUILD)
    include(cmake/development_files.cmake)
endif()
install(DIRECTORY config DESTINATION ${shared} FILES_MATCHING PATTERN "*.cfg" PATTERN "*.csv")
install(DIRECTORY jobs DESTINATION ${shared} USE_SOURCE_PERMISSIONS FILES_MATCHING PATTERN "*.sbatch")
install(FILES ${PROJECT_BINARY_DIR}/sigsweep.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES packaging/completion.bash DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions
        RENAME sigsweep)
install(FILES README.md LICENSE NOTICE.md CITATION.cff CONTRIBUTING.md TYPE DOC)
install(DIRECTORY docs TYPE DOC PATTERN "*.py" EXCLUDE PATTERN __pycache__ EXCLUDE)
install(DIRECTORY examples TYPE DOC PATTERN "*.h5*" EXCLUDE PATTERN __pycache__ EXCLUDE)
install(FILES data/new-joe-kuo-6.21201.LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR}/data)
# Random123 and FFTW are compiled in, so their licences go with the binaries. These are Debian's
# copies, and cmake/fetch.cmake installs the licences of what it fetches.
install(FILES ${fftw3_INCLUDE_DIR}/../share/doc/libfftw3-dev/copyright TYPE DOC RENAME FFTW.LICENSE OPTIONAL)
if(Random123_INCLUDE_DIR)
    install(FILES ${Random123_INCLUDE_DIR}/../share/doc/librandom123-dev/copyright TYPE DOC
            RENAME Random123.LICENSE OPTIONAL)
endif()

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PACKAGE_CONTACT "The sigsweep developers" CACHE STRING "The packages' maintainer")
set(CPACK_PACKAGE_FILE_NAME sigsweep-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PACKAGE_DESCRIPTION "GNSS acquisition, MWA tile beams, radio channels, fractional Gaussian noise and
Sobol points, from one job file to one HDF5 file, or through a C library into
a program's own memory. It runs on CPUs as it is, and on NVIDIA GPUs where
the driver and cuFFT are installed.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS_POLICY ">=")
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${PROJECT_SOURCE_DIR}/packaging/triggers)
if(with_mpi)
    set(CPACK_DEBIAN_PACKAGE_RECOMMENDS openmpi-bin)
endif()
include(CPack)
