# Each program here tests libsigsweep from outside, on either device.
add_library(ss_library_harness STATIC harness.c)
target_link_libraries(ss_library_harness PUBLIC libsigsweep ss_settings cmocka m Threads::Threads
                      $<TARGET_NAME_IF_EXISTS:CUDA::cudart_static>)

target_compile_definitions(ss_library_harness PUBLIC SS_TEST_SOURCES="${CMAKE_CURRENT_SOURCE_DIR}")

file(GLOB sources CONFIGURE_DEPENDS *.c)
list(FILTER sources EXCLUDE REGEX "/harness\\.c$")
if(NOT with_fits)
    list(FILTER sources EXCLUDE REGEX "/fits_beam\\.c$")
endif()
foreach(source IN LISTS sources)
    get_filename_component(name ${source} NAME_WE)
    add_executable(library_${name} ${source})
    target_link_libraries(library_${name} PRIVATE ss_library_harness)
    foreach(device cpu gpu)
        add_device_test(library_${name}_${device} ${device} library_${name} ${device})
    endforeach()
endforeach()
if(with_fits)
    target_link_libraries(library_fits_beam PRIVATE cfitsio)
endif()

# One test needs a locale with a decimal comma, and skips if localedef cannot make it.
set(locales ${CMAKE_CURRENT_BINARY_DIR}/locales)
if(NOT EXISTS ${locales}/de_DE.UTF-8/LC_NUMERIC)
    file(MAKE_DIRECTORY ${locales})
    execute_process(COMMAND localedef -i de_DE -f UTF-8 ${locales}/de_DE.UTF-8 OUTPUT_QUIET ERROR_QUIET)
endif()
target_compile_definitions(library_host PRIVATE SS_TEST_LOCALES="${locales}")
set_tests_properties(library_host_gpu PROPERTIES RUN_SERIAL ON) # It watches the free memory of the GPU.

# With 4 of its 16 dipoles dead, a tile has (12 / 16)^2 of a whole tile's power at the zenith.
add_executable(example_beams ${PROJECT_SOURCE_DIR}/examples/beams.c)
target_link_libraries(example_beams PRIVATE sigsweep::sigsweep ss_settings m)
add_device_test(example_beams cpu example_beams)
set_tests_properties(example_beams PROPERTIES
                     PASS_REGULAR_EXPRESSION "0\\.00 1\\.000000 0\\.562500\n.* 1\\.60 0\\.000000 0\\.000000\n$")
