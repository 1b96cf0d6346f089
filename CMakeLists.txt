cmake_minimum_required(VERSION 3.22)
project(sigsweep VERSION 1.0.0 LANGUAGES C
        DESCRIPTION "Signal simulations on GPUs as MPI batch jobs")

option(SIGSWEEP_CUDA "Build the GPU engines if nvcc is found" ON)
option(SIGSWEEP_SANITIZE "Build host code with ASan and UBSan" OFF)
option(SIGSWEEP_WERROR "Treat compiler warnings as errors" OFF)

if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

include(cmake/compilers.cmake)
include(cmake/libraries.cmake)

# A layer is every source in its folder, so a new workload needs no line here.
function(add_layer name)
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${name}/*.c ${name}/*.cu)
    list(FILTER sources EXCLUDE REGEX "(_simd|/main)\\.c$")
    add_library(ss_${name} STATIC ${sources})
    target_link_libraries(ss_${name} PUBLIC ${ARGN})
endfunction()

add_layer(core ss_settings Random123 m)
add_layer(io ss_core HDF5::HDF5 hdf5::hdf5_hl config csv jansson archive xxhash
          Threads::Threads)
add_layer(cpu ss_core fftw3 fftw3f OpenMP::OpenMP_C)
add_layer(app ss_io ss_cpu MPI::MPI_C soxr)

# cpu/*_simd.c is compiled for each vector level; the program picks one when it starts.
file(GLOB simd_sources CONFIGURE_DEPENDS cpu/*_simd.c)
foreach(level IN LISTS vector_levels)
    add_library(ss_simd_${level} OBJECT ${simd_sources})
    target_link_libraries(ss_simd_${level} PRIVATE ss_core OpenMP::OpenMP_C)
    target_compile_definitions(ss_simd_${level} PRIVATE SS_SIMD_${level})
    target_compile_options(ss_simd_${level} PRIVATE -ffp-contract=fast -fno-trapping-math
                           ${vector_flags_${level}})
    target_sources(ss_cpu PRIVATE $<TARGET_OBJECTS:ss_simd_${level}>)
endforeach()

if(with_cuda)
    add_layer(gpu ss_core CUDA::cudart_static ${CMAKE_DL_LIBS})
    set(CMAKE_BUILD_RPATH ${CUDAToolkit_LIBRARY_DIR}) # for cuFFT and cuRAND, which gpu/library.c loads
    set(CMAKE_INSTALL_RPATH ${CUDAToolkit_LIBRARY_DIR})
    target_link_libraries(ss_app PUBLIC ss_gpu)
endif()

include(cmake/joe_kuo.cmake)
include(cmake/build_id.cmake)

add_executable(sigsweep app/main.c)
target_link_libraries(sigsweep PRIVATE ss_app)

include(cmake/packaging.cmake)
include(CTest)
if(BUILD_TESTING)
    add_subdirectory(tests)
endif()
