# Finds nvcc and sets with_cuda. It also lists the sets of vector instructions in vector_levels, and
# makes the target ss_settings, which carries the compiler flags to every layer.

option(SIGSWEEP_FUZZ "Link tests/fuzz with libFuzzer; needs clang, and implies the sanitizers" OFF)
if(SIGSWEEP_FUZZ AND NOT CMAKE_C_COMPILER_ID MATCHES "Clang")
    message(FATAL_ERROR "SIGSWEEP_FUZZ needs clang; tests/fuzz/run.sh sets up such a build")
endif()

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)

set(with_cuda 0)
if(SIGSWEEP_CUDA)
    find_program(CMAKE_CUDA_COMPILER NAMES $ENV{CUDACXX} nvcc
                 PATHS $ENV{CUDA_HOME}/bin /usr/local/cuda/bin)
    if(CMAKE_CUDA_COMPILER)
        execute_process(COMMAND ${CMAKE_CUDA_COMPILER} --version OUTPUT_VARIABLE nvcc_banner)
        string(REGEX MATCH "release ([0-9.]+)" nvcc_release "${nvcc_banner}")
        if(CMAKE_MATCH_1 VERSION_GREATER_EQUAL 11.8)
            set(with_cuda 1)
        else()
            message(WARNING "The GPU engines need CUDA 11.8 or later; nvcc is ${nvcc_release}")
        endif()
    endif()
endif()

if(with_cuda)
    if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
        # These are Turing to Hopper. The driver compiles Hopper's PTX for later GPUs.
        set(CMAKE_CUDA_ARCHITECTURES 75-real 80-real 86-real 90 CACHE STRING "GPU architectures")
    endif()
    enable_language(CXX CUDA)
    set(CMAKE_CUDA_STANDARD 17)
    find_package(CUDAToolkit REQUIRED)
    message(STATUS "sigsweep: GPU and CPU engines")
else()
    message(STATUS "sigsweep: CPU engines only")
endif()

set(vector_levels baseline)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
    list(APPEND vector_levels avx2 avx512)
    set(vector_flags_avx2 -mavx2 -mfma)
    set(vector_flags_avx512 -mavx512f -mfma -mprefer-vector-width=512)
endif()

set(c_flags -Wall -Wextra -Wpedantic -Wshadow -Wstrict-prototypes -Wvla -Wno-format-truncation
            -fno-math-errno -fno-semantic-interposition)
set(cuda_flags -lineinfo -Xcompiler=-Wall,-Wextra)
if(SIGSWEEP_WERROR)
    list(APPEND c_flags -Werror)
    list(APPEND cuda_flags --Werror=all-warnings)
endif()

if(CMAKE_SYSTEM_PROCESSOR STREQUAL aarch64 AND CMAKE_C_COMPILER_ID STREQUAL GNU)
    # gcc 12 unrolls a loop over a slot's symbols beyond their greatest number, and warns of its own copy.
    set_property(SOURCE engines/link/channel.c PROPERTY COMPILE_OPTIONS -Wno-stringop-overflow)
endif()

add_library(ss_settings INTERFACE)
if(SIGSWEEP_SANITIZE OR SIGSWEEP_FUZZ)
    set(sanitizers -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all)
    if(SIGSWEEP_FUZZ)
        list(APPEND sanitizers -fsanitize=fuzzer-no-link)
    endif()
    # With the sanitizers, -O3 would take minutes to build.
    list(APPEND c_flags ${sanitizers} -O1 -g1 -fno-omit-frame-pointer)
    target_link_options(ss_settings INTERFACE ${sanitizers})
endif()
target_include_directories(ss_settings INTERFACE ${PROJECT_SOURCE_DIR})
target_compile_definitions(ss_settings INTERFACE
    _GNU_SOURCE SS_VERSION="${PROJECT_VERSION}" SS_WITH_CUDA=${with_cuda})
target_compile_options(ss_settings INTERFACE
    "$<$<COMPILE_LANGUAGE:C>:${c_flags}>" "$<$<COMPILE_LANGUAGE:CUDA>:${cuda_flags}>")
