/* `perf script` text with stacks. One record is one line. */
#include <inttypes.h>

#include "kinds.h"
#include "random.h"
#include "support.h"

enum { PERIOD_NS = 1001001, FUNCTION_BYTES = 0x400, HOT_INSTRUCTIONS = 24, FIRST_PID = 20000 };

static void write_frame(const struct program *program, uint32_t region, uint32_t offset,
                        FILE *stream)
{
    const char *object =
        region_is_mpi(region) ? "/usr/lib/x86_64-linux-gnu/libmpi.so.40" : "/opt/demo/bin/solver";

    fprintf(stream, "\t%16x %s+0x%x (%s)\n", (region + 1) * FUNCTION_BYTES + offset,
            region == REGION_PROCESS ? "_start" : program->region_names[region], offset, object);
}

/* Returns the number of lines. */
static uint64_t write_stack(const struct program *program, struct random *random, FILE *stream)
{
    uint32_t offset = 4 * random_below(random, HOT_INSTRUCTIONS);
    uint64_t lines = 0;

    for (uint32_t index = random_below(random, program->node_count); index != NO_NODE; lines++) {
        const struct node *node = &program->nodes[index];

        write_frame(program, node->region, offset, stream);
        offset = 5 * node->region % FUNCTION_BYTES; /* where its caller calls it */
        index = node->parent;
    }
    return lines;
}

void write_perf_script(const struct program *program, const char *directory)
{
    const struct options *options = &program->options;

    for (uint32_t rank = 0; rank < options->ranks; rank++) {
        struct random random = random_stream(options->seed, RANDOM_WALK, rank);
        struct output output = output_open(directory, "perf.%u.txt", rank);
        uint64_t microseconds = 0;

        for (uint64_t lines = 0; lines < options->records / options->ranks; lines += 2) {
            microseconds += PERIOD_NS / 1000;
            fprintf(output.stream, "solver %5u %5" PRIu64 ".%06" PRIu64 ": %10d cpu-clock: \n",
                    FIRST_PID + rank, microseconds / 1000000, microseconds % 1000000, PERIOD_NS);
            lines += write_stack(program, &random, output.stream);
            fputc('\n', output.stream);
        }
        output_close(&output);
    }
}
