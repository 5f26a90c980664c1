cmake_minimum_required(VERSION 3.20)
project(rankfold VERSION 0.2.0 LANGUAGES C
        DESCRIPTION "Parallel analysis of per-rank profiles and traces")

option(RANKFOLD_WITH_OTF2 "Read and write OTF2 traces" ON)
option(RANKFOLD_WITH_SQLITE "Read Nsight Systems' SQLite exports" ON)
option(RANKFOLD_WITH_LIBDEFLATE "Compress with libdeflate, which is faster than zlib" ON)
option(RANKFOLD_BUILD_TESTS "Build the tests, which need Check and Python" OFF)
option(RANKFOLD_BUILD_BENCHMARKS "Build the benchmarks' input generator" OFF)
option(RANKFOLD_WERROR "Treat compiler warnings as errors" OFF)
option(RANKFOLD_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(RANKFOLD_FUZZ "Build the fuzzer, which needs clang; tests/fuzz/run sets this" OFF)

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

add_compile_definitions(_GNU_SOURCE)
# Fused multiply-adds would make results differ between machines.
add_compile_options(-ffp-contract=off -Wall -Wextra -Wshadow -Wconversion -Wstrict-prototypes
                    -Wmissing-prototypes -Wno-missing-field-initializers)
if(RANKFOLD_WERROR)
    add_compile_options(-Werror)
endif()
if(RANKFOLD_FUZZ)
    add_compile_options(-fsanitize=fuzzer-no-link)
endif()
if(RANKFOLD_SANITIZE)
    add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all
                        -fno-omit-frame-pointer)
    add_link_options(-fsanitize=address,undefined)
endif()

include(cmake/Dependencies.cmake)

file(GLOB_RECURSE library_sources CONFIGURE_DEPENDS src/*.c)
list(FILTER library_sources EXCLUDE REGEX "/src/cli/(store/)?[^/]*$")
if(NOT RANKFOLD_WITH_OTF2)
    list(FILTER library_sources EXCLUDE REGEX "/src/formats/otf2/[^/]*$")
endif()
if(NOT RANKFOLD_WITH_SQLITE)
    list(FILTER library_sources EXCLUDE REGEX "/src/formats/nsys/(database|facts|read|scan)\\.c$")
endif()
# Lets llrint(), which corrects each timestamp, be one instruction and not a call.
set_source_files_properties(src/formats/otf2/decode.c PROPERTIES COMPILE_OPTIONS -fno-math-errno)
# Packing pairs of ids into vector registers only lengthens the chain from one event to the next.
set(event_loops ${library_sources})
list(FILTER event_loops INCLUDE REGEX "/src/analysis/(replay|waits)/[^/]*\\.c$")
set_source_files_properties(${event_loops} PROPERTIES COMPILE_OPTIONS -fno-tree-slp-vectorize)
# The program and the tests use all of it; the shared library below exports only the public API.
add_library(rankfold_library STATIC ${library_sources})
set_target_properties(rankfold_library PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_compile_options(rankfold_library PRIVATE -fno-semantic-interposition)
target_include_directories(rankfold_library PUBLIC include src)
target_compile_definitions(rankfold_library PUBLIC RANKFOLD_VERSION="${PROJECT_VERSION}")
target_link_libraries(rankfold_library PUBLIC rankfold_dependencies)
include(cmake/Assets.cmake)

add_library(rankfold_shared SHARED src/api/api.c)
set_target_properties(rankfold_shared PROPERTIES OUTPUT_NAME rankfold EXPORT_NAME rankfold
                      VERSION ${PROJECT_VERSION} SOVERSION 0)
target_link_libraries(rankfold_shared PRIVATE rankfold_library)
target_link_options(rankfold_shared PRIVATE
                    LINKER:--version-script=${PROJECT_SOURCE_DIR}/packaging/exports.map)

file(GLOB_RECURSE program_sources CONFIGURE_DEPENDS src/cli/*.c)
add_executable(rankfold ${program_sources})
target_link_libraries(rankfold PRIVATE rankfold_library)

include(cmake/Install.cmake)

if(RANKFOLD_BUILD_BENCHMARKS)
    add_subdirectory(benchmarks)
endif()
if(RANKFOLD_FUZZ)
    add_subdirectory(tests/fuzz)
endif()
if(RANKFOLD_BUILD_TESTS)
    enable_testing()
    add_subdirectory(tests)
endif()
