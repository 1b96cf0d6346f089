import_library(cmocka cmocka.h)

# ss_rig holds the helpers that the C tests share. Unless a test asks for more, it links only the
# layers from sweep/ down, and so runs without MPI.
add_library(ss_rig STATIC rig.c)
target_link_libraries(ss_rig PUBLIC ss_sweep $<TARGET_NAME_IF_EXISTS:CUDA::curand>)
target_compile_definitions(ss_rig PUBLIC SS_TEST_DATA="${CMAKE_CURRENT_SOURCE_DIR}/data")

# Builds a program PREFIX_NAME from each FOLDER/NAME.c or .cu, and lists them in `programs`.
function(add_programs folder prefix)
    file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.c ${folder}/*.cu)
    if(NOT with_cuda)
        list(FILTER sources EXCLUDE REGEX "\\.cu$")
    endif()
    if(NOT with_fits)
        list(FILTER sources EXCLUDE REGEX "/fits[a-z_]*\\.c$")
    endif()
    set(programs "")
    foreach(source IN LISTS sources)
        get_filename_component(name ${source} NAME_WE)
        add_executable(${prefix}_${name} ${source})
        target_link_libraries(${prefix}_${name} PRIVATE ss_rig ${ARGN})
        list(APPEND programs ${prefix}_${name})
    endforeach()
    set(programs ${programs} PARENT_SCOPE)
endfunction()

# Adds a test with the label cpu or gpu. A test whose device is missing exits with code 77, which
# CTest counts as skipped.
function(add_device_test name device)
    add_test(NAME ${name} COMMAND ${ARGN})
    set_tests_properties(${name} PROPERTIES LABELS ${device} SKIP_RETURN_CODE 77)
endfunction()

add_programs(bench bench)
target_link_libraries(bench_scheduler PRIVATE ss_runner)
add_custom_target(bench) # This builds all that tests/bench/run.py runs.
add_dependencies(bench ${programs} print_codes sigsweep libsigsweep libsigsweep_command)

add_programs(unit unit cmocka)
foreach(program IN LISTS programs)
    add_device_test(${program} cpu ${program})
endforeach()

add_programs(runner runner cmocka ss_runner)
foreach(program IN LISTS programs)
    add_device_test(${program} cpu ${program})
endforeach()

add_programs(engine engine cmocka)
foreach(program IN LISTS programs)
    add_device_test(${program}_gpu gpu ${program} gpu)
    foreach(kib 64 99) # Turing has this much shared memory, and so have the later consumer GPUs.
        add_device_test(${program}_gpu_${kib}_kib gpu ${program} gpu)
        set_tests_properties(${program}_gpu_${kib}_kib PROPERTIES ENVIRONMENT SIGSWEEP_SHARED_KIB=${kib})
    endforeach()
    foreach(level IN LISTS vector_levels)
        add_device_test(${program}_${level} cpu ${program} cpu)
        set_tests_properties(${program}_${level} PROPERTIES ENVIRONMENT SIGSWEEP_VECTOR=${level})
    endforeach()
endforeach()

add_programs(cuda cuda cmocka)
foreach(program IN LISTS programs)
    add_device_test(${program} gpu ${program})
endforeach()

add_subdirectory(library)

# This library makes the file system fail. It is preloaded into mpirun too, so it
# must not need the sanitizers.
add_library(ss_faults MODULE faults.c)
target_compile_definitions(ss_faults PRIVATE _GNU_SOURCE)
target_compile_options(ss_faults PRIVATE -fno-sanitize=all -U_FORTIFY_SOURCE)
target_link_options(ss_faults PRIVATE -fno-sanitize=all)

add_executable(print_codes print_codes.c)
target_link_libraries(print_codes PRIVATE ss_engines)

find_package(Python3 REQUIRED COMPONENTS Interpreter)
file(GLOB suites CONFIGURE_DEPENDS cli/test_*.py)
foreach(suite IN LISTS suites)
    get_filename_component(name ${suite} NAME_WE)
    string(REPLACE test_ cli_ name ${name})
    foreach(device cpu gpu)
        add_device_test(${name}_${device} ${device} ${Python3_EXECUTABLE} -B -m pytest ${suite}
                        --program=$<TARGET_FILE:sigsweep> --device=${device})
    endforeach()
endforeach()

set(SIGSWEEP_ANALYSIS_PYTHON "" CACHE FILEPATH "A Python that has analysis[test] installed")
if(SIGSWEEP_ANALYSIS_PYTHON)
    add_device_test(analysis cpu ${SIGSWEEP_ANALYSIS_PYTHON} -B -m pytest
                    ${PROJECT_SOURCE_DIR}/analysis/tests --program=$<TARGET_FILE:sigsweep>)
    set_tests_properties(analysis PROPERTIES COST 100) # The longest test starts first.
else()
    add_device_test(analysis cpu sh -c "echo skipped: tests/run.sh installs it && exit 77")
endif()

add_subdirectory(fuzz)
include(headers.cmake)

# This is the program with the manual's example workload. Its list of workloads hides the usual one.
set(list ${PROJECT_SOURCE_DIR}/workloads/list.inc)
set(example ${PROJECT_SOURCE_DIR}/docs/example)
file(CONFIGURE OUTPUT with_darts/workloads/list.inc CONTENT "#include \"${list}\"\nWORKLOAD(darts)\n")
add_executable(sigsweep_with_darts ../app/main.c ../workloads/registry.c ${example}/darts.c ${example}/cpu.c)
if(with_cuda)
    target_sources(sigsweep_with_darts PRIVATE ${example}/gpu.cu)
endif()
target_include_directories(sigsweep_with_darts PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/with_darts)
target_link_libraries(sigsweep_with_darts PRIVATE ss_app)

# These are the program and the library with the workload of roster.c, which has arrays of text.
file(CONFIGURE OUTPUT with_roster/workloads/list.inc CONTENT "#include \"${list}\"\nWORKLOAD(roster)\n")
add_library(ss_roster OBJECT ../workloads/registry.c roster.c)
target_include_directories(ss_roster PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/with_roster)
target_link_libraries(ss_roster PUBLIC ss_sweep)
add_executable(sigsweep_with_roster ../app/main.c)
target_link_libraries(sigsweep_with_roster PRIVATE ss_roster ss_app)
add_shared_library(libsigsweep_with_roster sigsweep_with_roster $<TARGET_OBJECTS:libsigsweep>)
target_link_libraries(libsigsweep_with_roster PRIVATE ss_roster)

add_subdirectory(install)
