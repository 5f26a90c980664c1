/* The size and shape of a generated run. */
#ifndef GENERATE_OPTIONS_H
#define GENERATE_OPTIONS_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

enum { EXIT_USAGE = 2 };

struct options {
    uint64_t seed;
    uint64_t records;
    uint32_t ranks;
    uint32_t paths;
    uint32_t depth;
    uint32_t message_percent;
    uint32_t uneven_paths;
    bool is_pipeline;
};

/* Parses `--name value` pairs over the defaults. Exits with EXIT_USAGE on a wrong one. */
struct options options_parse(int count, char **arguments);

void options_describe(FILE *stream);

#endif
