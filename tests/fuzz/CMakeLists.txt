# Builds a program fuzz_NAME for each reader of input files. With SIGSWEEP_FUZZ it is a libFuzzer
# fuzzer, which run.sh starts. Otherwise it only replays the files that it is given. In both cases,
# a test replays its seeds.

add_library(ss_fuzz STATIC directions.c fits_text.c folder.c recording.c)
target_link_libraries(ss_fuzz PUBLIC ss_sweep)
if(SIGSWEEP_FUZZ)
    target_link_options(ss_fuzz INTERFACE -fsanitize=fuzzer)
else()
    target_sources(ss_fuzz PRIVATE replay.c)
endif()

# Adds the program and its test. Further arguments are globs of seeds beyond those in seeds/NAME.
function(add_fuzz_target name)
    add_executable(fuzz_${name} ${name}.c)
    target_link_libraries(fuzz_${name} PRIVATE ss_fuzz)
    file(GLOB seeds CONFIGURE_DEPENDS seeds/${name}/* ${ARGN})
    add_test(NAME fuzz_${name} COMMAND fuzz_${name} ${seeds})
    set_tests_properties(fuzz_${name} PROPERTIES LABELS cpu)
endfunction()

add_fuzz_target(job ${PROJECT_SOURCE_DIR}/config/*.cfg)
add_fuzz_target(sigmf)
add_fuzz_target(archive)
add_fuzz_target(wav)
add_fuzz_target(table)
add_fuzz_target(direction_hdf5)
add_fuzz_target(fits_image)
add_fuzz_target(fits_table)
add_fuzz_target(schema)
add_fuzz_target(library)
target_sources(fuzz_library PRIVATE ${lib_sources})
