# What `cmake --install` and CPack deliver.

include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

set(package_directory ${CMAKE_INSTALL_LIBDIR}/cmake/rankfold)

# On a cluster, the libraries come from modules that users may not have loaded.
# A separate search path for the build would end in an empty entry, which means the current directory.
set_target_properties(rankfold rankfold_shared PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON
                      BUILD_WITH_INSTALL_RPATH ON)
install(TARGETS rankfold)
install(TARGETS rankfold_shared EXPORT rankfold INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY include/rankfold TYPE INCLUDE)

install(EXPORT rankfold NAMESPACE rankfold:: FILE rankfoldConfig.cmake DESTINATION ${package_directory})
write_basic_package_version_file(rankfoldConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/rankfoldConfigVersion.cmake DESTINATION ${package_directory})

# Relative to the file itself, so that it holds for any --prefix.
file(RELATIVE_PATH prefix_from_pkgconfig ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_PREFIX})
configure_file(packaging/rankfold.pc.in rankfold.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/rankfold.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

add_custom_command(OUTPUT rankfold.1 COMMAND rankfold --manual > rankfold.1 DEPENDS rankfold)
add_custom_target(manual ALL DEPENDS rankfold.1)
install(FILES ${PROJECT_BINARY_DIR}/rankfold.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)

install(FILES packaging/completion.bash RENAME rankfold
        DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
configure_file(packaging/modulefile.in modulefile @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/modulefile RENAME ${PROJECT_VERSION}
        DESTINATION ${CMAKE_INSTALL_DATADIR}/modulefiles/rankfold)
install(DIRECTORY jobs slurm DESTINATION ${CMAKE_INSTALL_DATADIR}/rankfold USE_SOURCE_PERMISSIONS
        PATTERN demo.sh EXCLUDE PATTERN __pycache__ EXCLUDE)
install(DIRECTORY docs TYPE DOC)
install(FILES README.md CHANGELOG.md CONTRIBUTING.md LICENSE TYPE DOC)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "the rankfold developers")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "openmpi-bin, git")
set(CPACK_SOURCE_GENERATOR TGZ)
set(CPACK_SOURCE_PACKAGE_FILE_NAME rankfold-${PROJECT_VERSION})
# An ignored name must be matched below the source, which may itself lie in a folder called build.
string(REGEX REPLACE "[][.+*?^$()|]" "\\\\\\0" source_pattern ${PROJECT_SOURCE_DIR})
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_SOURCE_IGNORE_FILES "^${source_pattern}/(\\.git(/|$)|build[^/]*/)" "/node_modules/"
                              "/__pycache__/" "/\\.mypy_cache/")
include(CPack)
