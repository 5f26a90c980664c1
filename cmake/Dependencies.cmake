# Collects everything that rankfold links in the interface target rankfold_dependencies.

add_library(rankfold_dependencies INTERFACE)

# A parallel HDF5 is preferred only because clusters have one beside their MPI; a serial one works.
set(HDF5_PREFER_PARALLEL ON)
find_package(MPI REQUIRED COMPONENTS C)
find_package(HDF5 REQUIRED COMPONENTS C HL)
find_package(ZLIB REQUIRED)
find_package(EXPAT REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(LibArchive REQUIRED)
find_package(OpenSSL REQUIRED COMPONENTS Crypto)
pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson)
pkg_check_modules(YAML REQUIRED IMPORTED_TARGET yaml-0.1)
find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)
# libunistring comes with no file for CMake or pkg-config.
find_path(UNISTRING_INCLUDE_DIR uniconv.h REQUIRED)
find_library(UNISTRING_LIBRARY unistring REQUIRED)
find_path(YAJL_INCLUDE_DIR yajl/yajl_parse.h REQUIRED)
find_library(YAJL_LIBRARY yajl REQUIRED)
target_include_directories(rankfold_dependencies SYSTEM INTERFACE ${XXHASH_INCLUDE_DIR}
                           ${UNISTRING_INCLUDE_DIR} ${YAJL_INCLUDE_DIR})
target_link_libraries(rankfold_dependencies INTERFACE
    hdf5::hdf5_hl hdf5::hdf5 MPI::MPI_C ZLIB::ZLIB EXPAT::EXPAT LibArchive::LibArchive
    OpenSSL::Crypto PkgConfig::JANSSON PkgConfig::YAML ${UNISTRING_LIBRARY} ${YAJL_LIBRARY} m)

if(RANKFOLD_WITH_OTF2)
    pkg_check_modules(OTF2 IMPORTED_TARGET otf2>=3.0)
    if(NOT OTF2_FOUND)
        message(FATAL_ERROR "OTF2 3 was not found. Add its directory to CMAKE_PREFIX_PATH, "
                            "or build without it: -DRANKFOLD_WITH_OTF2=OFF")
    endif()
    target_compile_definitions(rankfold_dependencies INTERFACE RANKFOLD_WITH_OTF2)
    target_link_libraries(rankfold_dependencies INTERFACE PkgConfig::OTF2)
endif()

if(RANKFOLD_WITH_SQLITE)
    pkg_check_modules(SQLITE IMPORTED_TARGET sqlite3>=3.31)
    if(SQLITE_FOUND)
        target_compile_definitions(rankfold_dependencies INTERFACE RANKFOLD_WITH_SQLITE)
        target_link_libraries(rankfold_dependencies INTERFACE PkgConfig::SQLITE)
    else()
        message(STATUS "SQLite 3.31 was not found: Nsight Systems' exports will not be read")
        set(RANKFOLD_WITH_SQLITE OFF)
    endif()
endif()

if(RANKFOLD_WITH_LIBDEFLATE)
    pkg_check_modules(LIBDEFLATE IMPORTED_TARGET libdeflate)
    if(LIBDEFLATE_FOUND)
        target_compile_definitions(rankfold_dependencies INTERFACE RANKFOLD_WITH_LIBDEFLATE)
        target_link_libraries(rankfold_dependencies INTERFACE PkgConfig::LIBDEFLATE)
    else()
        message(STATUS "libdeflate was not found: compressing with zlib, which is slower")
    endif()
endif()
