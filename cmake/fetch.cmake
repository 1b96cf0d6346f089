# Fetches the three small libraries that a conda environment or a cluster may lack. These functions are
# called only for a library that is not installed. The archives are Debian's copies of the authors'
# releases, and their hashes are those that Debian's source packages list.

set(SIGSWEEP_ARCHIVES "" CACHE PATH "A folder with the archives of ERFA, libcsv and Random123, to build offline")
set(fetched ${PROJECT_BINARY_DIR}/fetched)

# Downloads the first of the URLs that gives the right bytes into the file `archive`.
function(download_archive archive sha256)
    foreach(url IN LISTS ARGN)
        message(STATUS "sigsweep: downloading ${url}")
        file(DOWNLOAD ${url} ${archive}.part STATUS status TIMEOUT 60)
        file(SHA256 ${archive}.part found)
        if(found STREQUAL sha256)
            file(RENAME ${archive}.part ${archive})
            return()
        endif()
        list(GET status 1 reason)
        string(REPLACE "\"No error\"" "another file" reason "${reason}")
        string(APPEND failures "\n  ${url} gave ${reason}")
    endforeach()
    cmake_path(GET archive FILENAME name)
    message(FATAL_ERROR "${name} could not be downloaded. Download it on another machine, copy it into "
                        "a folder here, and add -DSIGSWEEP_ARCHIVES=FOLDER.${failures}")
endfunction()

# Unpacks an archive into the folder `fetched`. POOL is its path in Debian's pool, which drops a
# version some years after the last release that had it. Debian's snapshots keep it under its SHA1.
function(fetch_archive)
    cmake_parse_arguments(arg "" "POOL;SHA1;SHA256" "" ${ARGN})
    cmake_path(GET arg_POOL FILENAME name)
    set(archive ${fetched}/${name})
    if(SIGSWEEP_ARCHIVES)
        set(archive ${SIGSWEEP_ARCHIVES}/${name})
    elseif(NOT EXISTS ${archive})
        download_archive(${archive} ${arg_SHA256} http://deb.debian.org/debian/pool/main/${arg_POOL}
                         https://snapshot.debian.org/file/${arg_SHA1})
    endif()
    if(NOT EXISTS ${archive})
        message(FATAL_ERROR "${archive} does not exist. docs/install.md says where to download it.")
    endif()
    file(SHA256 ${archive} found)
    if(NOT found STREQUAL arg_SHA256)
        message(FATAL_ERROR "${archive} is damaged: its SHA256 is not ${arg_SHA256}. Download it again.")
    endif()
    file(ARCHIVE_EXTRACT INPUT ${archive} DESTINATION ${fetched})
endfunction()

function(fetch_erfa)
    fetch_archive(POOL e/erfa/erfa_2.0.0.orig.tar.gz
                  SHA1 ed5949ba8b12e1d610fd1b3cb7c55825b6d1d941
                  SHA256 e40f5175604c50c46fded7f9f76565dd5879a7f4ee27fa4484c2af217b7dfeb4)
    set(source ${fetched}/erfa-2.0.0)
    file(GLOB sources ${source}/src/*.c)
    # The test programs are left out, and so is the version's file, which needs autoconf's macros.
    list(FILTER sources EXCLUDE REGEX "/(t_erfa_c|t_erfa_c_extra|erfaversion)\\.c$")
    add_library(erfa STATIC ${sources})
    target_include_directories(erfa SYSTEM PUBLIC ${source}/src)
    target_link_libraries(erfa PUBLIC m)
    install(FILES ${source}/LICENSE TYPE DOC RENAME ERFA.LICENSE)
endfunction()

function(fetch_libcsv)
    fetch_archive(POOL libc/libcsv/libcsv_3.0.3+dfsg.orig.tar.gz
                  SHA1 ad39270350cedf18aa43a4e4f689cd5f46c0c403
                  SHA256 06fddfaca720a4be7603bad63eb1833bca5b6c5a69b42b1c518a02cda2a73aef)
    set(source ${fetched}/libcsv-3.0.3)
    add_library(csv STATIC ${source}/libcsv.c)
    target_include_directories(csv SYSTEM PUBLIC ${source})
    install(FILES ${source}/COPYING.LESSER TYPE DOC RENAME libcsv.LICENSE)
endfunction()

function(fetch_random123)
    fetch_archive(POOL libr/librandom123/librandom123_1.14.0+dfsg.orig.tar.xz
                  SHA1 2fae5adfd7a7e2c8eaf824f7d23f3a5e0cc34db4
                  SHA256 0ed9bf1de7732303f35529ff9b42b0ab84e1fbeaad8ba97768440d8e2b109e87)
    set(source ${fetched}/random123-1.14.0)
    add_library(Random123 INTERFACE)
    target_include_directories(Random123 SYSTEM INTERFACE ${source}/include)
    install(FILES ${source}/LICENSE TYPE DOC RENAME Random123.LICENSE)
endfunction()
