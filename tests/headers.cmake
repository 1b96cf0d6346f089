# Checks that any two headers can be included together, by compiling all of them as one source. The
# second source takes them in the opposite order, which exposes a header that relies on an earlier one.

function(add_header_check name)
    list(TRANSFORM ARGN PREPEND ${PROJECT_SOURCE_DIR}/ OUTPUT_VARIABLE patterns)
    file(GLOB_RECURSE headers CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} ${patterns})
    if(NOT with_fits) # These headers need cfitsio's.
        list(FILTER headers EXCLUDE REGEX "^io/fits/(column|file|keyword|wcs)\\.h$")
    endif()
    list(TRANSFORM headers REPLACE ".+" "#include \"\\0\"\n")
    foreach(order forward backward)
        string(JOIN "" text ${headers})
        file(CONFIGURE OUTPUT headers/${order}.${name} CONTENT "${text}")
        target_sources(ss_all_headers PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/headers/${order}.${name})
        list(REVERSE headers)
    endforeach()
endfunction()

add_library(ss_all_headers OBJECT)
target_link_libraries(ss_all_headers PRIVATE ss_app)
list(TRANSFORM layers APPEND /*.h OUTPUT_VARIABLE c_headers)
add_header_check(c ${c_headers})
if(with_cuda)
    add_header_check(cu gpu/*.h gpu/*.cuh)
endif()
