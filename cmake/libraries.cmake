# Each library becomes a target. jobs/install-packages.sh installs them on Debian and Ubuntu, and
# environment.yml lists them for conda. The list library_files collects their files for the rpath.

include(cmake/fetch.cmake)

# A conda environment's compiler has its own C library, and does not read /usr/include. So the
# libraries must come from that environment, even if the system has them too.
get_filename_component(compiler_prefix ${CMAKE_C_COMPILER}/../.. ABSOLUTE)
if(EXISTS ${compiler_prefix}/conda-meta)
    list(APPEND CMAKE_PREFIX_PATH ${compiler_prefix})
    set(search_options NO_CMAKE_SYSTEM_PATH NO_SYSTEM_ENVIRONMENT_PATH)
endif()

function(refuse_missing what debian_package)
    message(FATAL_ERROR "${what} was not found. On Debian or Ubuntu, install ${debian_package}, or run "
                        "jobs/install-packages.sh to get all that the build needs. Elsewhere, follow "
                        "docs/install.md, or add the library's prefix to CMAKE_PREFIX_PATH.")
endfunction()

include(cmake/mpi.cmake)
find_package(OpenMP REQUIRED COMPONENTS C)
find_package(Threads REQUIRED)
include(cmake/hdf5.cmake)
set(library_files ${MPI_C_LIBRARIES} ${hdf5_file})

# Replaces the library in `variable` by the static archive beside it, if there is one that can be
# linked into a shared library. That takes position-independent code.
function(prefer_archive variable)
    cmake_path(REPLACE_EXTENSION ${variable} .a OUTPUT_VARIABLE archive)
    if(NOT EXISTS ${archive})
        return()
    endif()
    set(folder ${PROJECT_BINARY_DIR}/CMakeFiles/try_archive)
    file(WRITE ${folder}/main.c "int main(void) { return 0; }\n")
    try_compile(archive_links ${folder} ${folder}/main.c
                LINK_OPTIONS -shared LINKER:--exclude-libs,ALL,--no-undefined,-z,text
                LINK_LIBRARIES -Wl,--whole-archive ${archive} -Wl,--no-whole-archive m)
    if(archive_links)
        set(${variable} ${archive} PARENT_SCOPE)
    endif()
endfunction()

# Finds a library by its header and its file name. It does not use pkg-config, so that
# CMAKE_PREFIX_PATH can name a folder of unpacked packages. If the library is missing, it calls the
# function that follows OTHERWISE, which must make the target. With PREFER_ARCHIVE, it links the
# library statically where it can.
function(import_library name header)
    cmake_parse_arguments(arg "HEADER_ONLY;PREFER_ARCHIVE" OTHERWISE "" ${ARGN})
    find_path(${name}_INCLUDE_DIR ${header} ${search_options})
    if(NOT arg_HEADER_ONLY)
        find_library(${name}_LIBRARY ${name} ${search_options})
    endif()
    if(${name}_INCLUDE_DIR AND (arg_HEADER_ONLY OR ${name}_LIBRARY))
        if(arg_PREFER_ARCHIVE)
            prefer_archive(${name}_LIBRARY)
            message(STATUS "sigsweep: linking ${${name}_LIBRARY}")
        endif()
        add_library(${name} INTERFACE IMPORTED GLOBAL)
        target_include_directories(${name} INTERFACE ${${name}_INCLUDE_DIR})
        target_link_libraries(${name} INTERFACE ${${name}_LIBRARY})
        set(library_files ${library_files} ${${name}_LIBRARY} PARENT_SCOPE)
    elseif(arg_OTHERWISE)
        cmake_language(CALL ${arg_OTHERWISE})
    else()
        string(REPLACE fftw3f fftw3 package lib${name}-dev)
        refuse_missing("The library ${name} or its header ${header}" ${package})
    endif()
endfunction()

import_library(archive archive.h)
import_library(config libconfig.h)
import_library(csv csv.h OTHERWISE fetch_libcsv)
# FFTW's planner has global state and is not safe in threads. A private copy keeps that state apart
# from the FFTW of a program that uses libsigsweep.
import_library(fftw3 fftw3.h PREFER_ARCHIVE)
import_library(fftw3f fftw3.h PREFER_ARCHIVE)
import_library(jansson jansson.h)
import_library(Random123 Random123/philox.h HEADER_ONLY OTHERWISE fetch_random123)
# Only WAV recordings need libsndfile, so a machine that could build release 1.0 can do without it.
function(leave_out_wav)
    message(WARNING "libsndfile was not found, so this build will refuse WAV recordings. On Debian or "
                    "Ubuntu, install libsndfile1-dev.")
    add_library(sndfile INTERFACE IMPORTED GLOBAL)
endfunction()
import_library(sndfile sndfile.h OTHERWISE leave_out_wav)
target_compile_definitions(sndfile INTERFACE
                           SS_WITH_SNDFILE=$<AND:$<BOOL:${sndfile_INCLUDE_DIR}>,$<BOOL:${sndfile_LIBRARY}>>)
# Only FITS files and sky coordinates need cfitsio, ERFA and wcslib. A build uses all three or none,
# so a missing ERFA is fetched only if the other two were found.
function(leave_out_fits)
    set_property(GLOBAL PROPERTY lacks_fits_library TRUE)
endfunction()
import_library(cfitsio fitsio.h OTHERWISE leave_out_fits)
import_library(wcs wcslib/wcs.h OTHERWISE leave_out_fits)
get_property(lacks_fits_library GLOBAL PROPERTY lacks_fits_library)
if(lacks_fits_library)
    message(WARNING "cfitsio or wcslib was not found, so this build will refuse FITS files and sky "
                    "coordinates. On Debian or Ubuntu, install libcfitsio-dev, liberfa-dev and wcslib-dev.")
    set(with_fits 0)
else()
    import_library(erfa erfa.h OTHERWISE fetch_erfa)
    set(with_fits 1)
endif()
import_library(soxr soxr.h)
import_library(xxhash xxhash.h)
