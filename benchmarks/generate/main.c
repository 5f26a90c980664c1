/* rankfold-generate: large, repeatable inputs for the benchmarks. */
#include <err.h>
#include <stdlib.h>
#include <string.h>

#include "kinds.h"
#include "support.h"

struct kind {
    const char *name;
    const char *meaning;
    void (*write)(const struct program *program, const char *directory);
};

static const struct kind KINDS[] = {
    {"tau-trace", "a TAU trace and its event file for each rank", write_tau_trace},
    {"tau-profile", "a TAU profile with full call paths for each rank", write_tau_profile},
    {"perf-script", "the text of 'perf script' with stacks for each rank", write_perf_script},
    {"kineto", "PyTorch's JSON trace of a run on GPUs for each rank", write_kineto},
#ifdef GENERATE_OTF2
    {"otf2", "an OTF2 archive like Score-P's, anchored at traces.otf2", write_otf2_trace},
#endif
};

static void print_usage(FILE *stream)
{
    fputs("usage: rankfold-generate KIND DIR [OPTION NUMBER]...\n\n"
          "Writes a run of a synthetic MPI program into DIR, which must be new or empty.\n\n"
          "Kinds:\n",
          stream);
    for (size_t i = 0; i < COUNT_OF(KINDS); i++) {
        fprintf(stream, "  %-12s %s\n", KINDS[i].name, KINDS[i].meaning);
    }
    fputs("\nOptions:\n", stream);
    options_describe(stream);
    fputs("\nExample:\n  rankfold-generate tau-trace run --ranks 64 --records 20000000\n", stream);
}

static const struct kind *find_kind(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(KINDS); i++) {
        if (strcmp(KINDS[i].name, name) == 0) {
            return &KINDS[i];
        }
    }
    errx(EXIT_USAGE, "this build has no kind '%s'; see --help", name);
}

int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++) {
        if (strcmp(argv[i], "--help") == 0) {
            print_usage(stdout);
            return EXIT_SUCCESS;
        }
    }
    if (argc < 3) {
        print_usage(stderr);
        return EXIT_USAGE;
    }
    const struct kind *kind = find_kind(argv[1]);
    const char *directory = argv[2];
    struct options options = options_parse(argc - 3, argv + 3);

    prepare_directory(directory);
    struct program *program = program_create(&options);
    kind->write(program, directory);
    program_destroy(program);
    return EXIT_SUCCESS;
}
