# The program, with libFuzzer's main() instead of its own.
list(FILTER program_sources EXCLUDE REGEX "/main\\.c$")
add_executable(rankfold-fuzz fuzz.c mutate.c ${program_sources})
target_link_libraries(rankfold-fuzz PRIVATE rankfold_library)
target_link_options(rankfold-fuzz PRIVATE -fsanitize=fuzzer)
