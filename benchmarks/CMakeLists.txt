# These programs do not link to rankfold's library, so that a mistake in one of its readers
# cannot be mirrored in the inputs it is measured on.

add_executable(rankfold-generate
    generate/kineto.c
    generate/main.c
    generate/options.c
    generate/perf_script.c
    generate/program.c
    generate/support.c
    generate/tau_common.c
    generate/tau_profile.c
    generate/tau_trace.c
    generate/timeline.c)
add_executable(bare-read tools/bare_read.c)
add_executable(peak-memory tools/peak_memory.c)

if(RANKFOLD_WITH_OTF2)
    target_sources(rankfold-generate PRIVATE generate/otf2_trace.c)
    target_compile_definitions(rankfold-generate PRIVATE GENERATE_OTF2)
    target_link_libraries(rankfold-generate PRIVATE PkgConfig::OTF2)

    add_executable(otf2-empty-loop tools/otf2_empty_loop.c)
    target_link_libraries(otf2-empty-loop PRIVATE PkgConfig::OTF2)
endif()

# The runner looks for them in benchmarks/ beside the rankfold program.
get_directory_property(programs BUILDSYSTEM_TARGETS)
set_target_properties(${programs} PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/benchmarks")
