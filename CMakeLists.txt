cmake_minimum_required(VERSION 3.22)
project(sigsweep VERSION 1.1.0 LANGUAGES C
        DESCRIPTION "Signal simulations on GPUs as MPI batch jobs")

option(SIGSWEEP_CUDA "Build the GPU engines if nvcc is found" ON)
set(SIGSWEEP_MPI ON CACHE STRING "ON requires MPI, OFF builds for one rank only, and AUTO uses MPI if it is found")
set_property(CACHE SIGSWEEP_MPI PROPERTY STRINGS ON OFF AUTO)
option(SIGSWEEP_SANITIZE "Build host code with ASan and UBSan" OFF)
option(SIGSWEEP_WERROR "Treat compiler warnings as errors" OFF)

if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)

if(SKBUILD) # pip is building a wheel.
    include(cmake/wheel.cmake)
endif()
include(GNUInstallDirs)
include(cmake/compilers.cmake)
include(cmake/libraries.cmake)

set(layers app runner lib sweep workloads io cpu gpu engines math core)

# A layer is a static library of every source in its folder, so a new workload needs no line here.
# The arguments after the folder are what it links: libraries, and only layers that lie below it.
function(add_layer folder)
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} ${folder}/*.c ${folder}/*.cu)
    list(FILTER sources EXCLUDE REGEX "_simd\\.c$|_sm90a\\.cu$|^app/main\\.c$|^runner/messages(_serial)?\\.c$")
    if(folder STREQUAL io)
        list(FILTER sources EXCLUDE REGEX "^io/(result|fits)/")
    endif()
    get_filename_component(name ${folder} NAME)
    add_library(ss_${name} STATIC ${sources})
    target_link_libraries(ss_${name} PUBLIC ${ARGN})
endfunction()

# ss_sweep and all that it links form a library, which has no MPI and writes no result file.
add_layer(core ss_settings m)
add_layer(math ss_core Random123)
add_layer(engines ss_math)
add_layer(cpu ss_engines fftw3 fftw3f OpenMP::OpenMP_C)
add_layer(io ss_engines HDF5::HDF5 config csv jansson archive sndfile xxhash Threads::Threads)
add_layer(workloads ss_io ss_cpu soxr)
add_layer(sweep ss_workloads)

# These layers make that library into the command.
add_layer(io/result ss_io hdf5::hdf5_hl)
add_layer(runner ss_sweep ss_result)
add_layer(app ss_runner)

target_compile_definitions(ss_engines PUBLIC SS_WITH_ERFA=${with_fits})
if(with_fits)
    file(GLOB fits_sources CONFIGURE_DEPENDS io/fits/*.c)
    list(FILTER fits_sources EXCLUDE REGEX "/absent\\.c$")
    target_sources(ss_io PRIVATE ${fits_sources})
    target_link_libraries(ss_io PUBLIC cfitsio wcs)
    target_link_libraries(ss_engines PUBLIC erfa)
else()
    target_sources(ss_io PRIVATE io/fits/absent.c io/fits/signature.c)
endif()

if(with_mpi)
    target_sources(ss_runner PRIVATE runner/messages.c)
    target_link_libraries(ss_runner PUBLIC MPI::MPI_C)
else()
    target_sources(ss_runner PRIVATE runner/messages_serial.c)
endif()
set_property(SOURCE app/command.c PROPERTY COMPILE_DEFINITIONS SS_WITH_MPI=${with_mpi})

# Each *_simd.c in cpu/ is compiled for each set of vector instructions, or "level".
# The program picks one when it starts.
file(GLOB simd_sources CONFIGURE_DEPENDS cpu/*/*_simd.c)
if(SIGSWEEP_FUZZ) # These kernels parse nothing, and clang takes minutes to instrument them.
    set_property(SOURCE ${simd_sources} PROPERTY COMPILE_OPTIONS -fno-sanitize=all -O0)
endif()
foreach(level IN LISTS vector_levels)
    add_library(ss_simd_${level} OBJECT ${simd_sources})
    target_link_libraries(ss_simd_${level} PRIVATE ss_engines OpenMP::OpenMP_C)
    target_compile_definitions(ss_simd_${level} PRIVATE SS_SIMD_${level})
    target_compile_options(ss_simd_${level} PRIVATE -ffp-contract=fast -fno-trapping-math
                           ${vector_flags_${level}})
    target_sources(ss_cpu PRIVATE $<TARGET_OBJECTS:ss_simd_${level}>)
endforeach()

if(with_cuda)
    add_layer(gpu ss_engines CUDA::cudart_static ${CMAKE_DL_LIBS})
    target_link_libraries(ss_workloads PUBLIC ss_gpu)
    # A file NAME_sm90a.cu has Hopper's own instructions, which need that target and CUDA 12. Other GPUs
    # load its PTX, and never launch it.
    file(GLOB_RECURSE sm90a_sources CONFIGURE_DEPENDS gpu/*_sm90a.cu)
    add_library(ss_sm90a OBJECT ${sm90a_sources})
    target_link_libraries(ss_sm90a PRIVATE ss_engines)
    set_target_properties(ss_sm90a PROPERTIES CUDA_ARCHITECTURES 75-virtual)
    if(CMAKE_CUDA_COMPILER_VERSION VERSION_GREATER_EQUAL 12)
        target_compile_options(ss_sm90a PRIVATE -gencode=arch=compute_90a,code=sm_90a)
    endif()
    target_sources(ss_gpu PRIVATE $<TARGET_OBJECTS:ss_sm90a>)
endif()

include(cmake/gnss_codes.cmake)
include(cmake/joe_kuo.cmake)
include(cmake/build_id.cmake)

add_executable(sigsweep app/main.c)
target_link_libraries(sigsweep PRIVATE ss_app)

include(cmake/shared_libraries.cmake)
include(cmake/rpath.cmake)
include(cmake/packaging.cmake)
include(CTest)
if(BUILD_TESTING)
    add_subdirectory(tests)
endif()
