pkg_check_modules(CHECK REQUIRED IMPORTED_TARGET check)

# The first python3 on PATH often lacks the distribution's packages.
function(has_h5py result candidate)
    execute_process(COMMAND ${candidate} -c "import h5py" RESULT_VARIABLE status
                    OUTPUT_QUIET ERROR_QUIET)
    set(${result} ${status} PARENT_SCOPE)
endfunction()
if(NOT RANKFOLD_PYTHON)
    has_h5py(status /usr/bin/python3)
    if(status EQUAL 0)
        set(RANKFOLD_PYTHON /usr/bin/python3 CACHE FILEPATH "A Python that has h5py")
    endif()
endif()
find_program(RANKFOLD_PYTHON python3 REQUIRED)

# One suite a file, all in one program: unit/test_NAME.c defines NAME_suite().
file(GLOB unit_sources CONFIGURE_DEPENDS unit/test_*.c)
set(suite_list "")
foreach(source ${unit_sources})
    get_filename_component(name ${source} NAME_WE)
    string(REGEX REPLACE "^test_" "" name ${name})
    string(APPEND suite_list "SUITE(${name})\n")
    add_test(NAME unit/${name} COMMAND unit-tests ${name})
endforeach()
file(GENERATE OUTPUT ${CMAKE_CURRENT_BINARY_DIR}/suites.inc CONTENT "${suite_list}")
add_executable(unit-tests unit/main.c ${unit_sources})
target_include_directories(unit-tests PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(unit-tests PRIVATE rankfold_library PkgConfig::CHECK)

# All headers compile together, so no name stands for two things.
file(GLOB_RECURSE headers CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/*.h)
if(NOT RANKFOLD_WITH_OTF2)
    list(FILTER headers EXCLUDE REGEX "/src/formats/otf2/[^/]*$")
endif()
list(TRANSFORM headers REPLACE "(.+)" "#include \"\\1\"")
list(JOIN headers "\n" includes)
file(GENERATE OUTPUT ${CMAKE_CURRENT_BINARY_DIR}/all_headers.c CONTENT "${includes}\n")
add_library(all-headers OBJECT EXCLUDE_FROM_ALL ${CMAKE_CURRENT_BINARY_DIR}/all_headers.c)
target_link_libraries(all-headers PRIVATE rankfold_library)
add_test(NAME headers COMMAND ${CMAKE_COMMAND} --build ${PROJECT_BINARY_DIR} --target all-headers)

# These copies of the communication layer send in tiny pieces, and take the place of the library's.
file(GLOB mpi_sources CONFIGURE_DEPENDS mpi/*.c)
add_executable(mpi-tests ${mpi_sources} ../src/comm/comm.c ../src/comm/alltoallv.c)
target_compile_definitions(mpi-tests PRIVATE PIECE_BYTES=32)
target_link_libraries(mpi-tests PRIVATE rankfold_library PkgConfig::CHECK)
file(STRINGS ${PROJECT_SOURCE_DIR}/scripts/local-mpi.env mpi_settings REGEX "^[A-Z]")
foreach(count 1 2 3)
    add_test(NAME mpi/${count} COMMAND ${MPIEXEC_EXECUTABLE} -n ${count} $<TARGET_FILE:mpi-tests> ${count})
    # Open MPI leaks, and an mpirun that ends removes the session directory of another.
    set_tests_properties(mpi/${count} PROPERTIES TIMEOUT 300 RESOURCE_LOCK mpirun
                         ENVIRONMENT "${mpi_settings};LSAN_OPTIONS=detect_leaks=0")
endforeach()

file(GLOB end_to_end_sources CONFIGURE_DEPENDS e2e/test_*.py)
foreach(source ${end_to_end_sources})
    get_filename_component(module ${source} NAME_WE)
    string(REGEX REPLACE "^test_" "" name ${module})
    add_test(NAME e2e/${name} COMMAND ${RANKFOLD_PYTHON} -B -m unittest -v ${module}
             WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/e2e)
    set_tests_properties(e2e/${name} PROPERTIES TIMEOUT 1200
                         ENVIRONMENT "RANKFOLD=$<TARGET_FILE:rankfold>")
endforeach()
