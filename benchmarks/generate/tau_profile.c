/* profile.N.0.0 with full call paths. Totals are drawn directly, since playing the events of
 * thousands of ranks would take far longer than writing their files. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "kinds.h"
#include "random.h"
#include "support.h"
#include "tau_common.h"

enum { TIME_STEPS = 200, MAX_CALLS = 100000, NOISE_PERCENT = 5, MESSAGE_BYTES = 4096 };

/* Times are whole microseconds, for which TAU's "%.16G" prints just the digits. */
struct row {
    uint64_t calls;
    uint64_t child_calls;
    uint64_t exclusive;
    uint64_t inclusive;
};

struct profile {
    const struct program *program;
    char **path_names;    /* by node */
    struct row *paths;    /* by node */
    struct row *flat;     /* by region */
    uint32_t *first_node; /* by region: where it is first called, or NO_NODE */
    uint32_t row_count;
};

static void name_paths(struct profile *profile)
{
    const struct program *program = profile->program;
    for (uint32_t index = 0; index < program->node_count; index++) {
        const struct node *node = &program->nodes[index];
        struct tau_timer timer = tau_timer(program, node->region);
        const char *callers = index == NODE_PROCESS ? "" : profile->path_names[node->parent];
        const char *arrow = index == NODE_PROCESS ? "" : " => ";
        profile->path_names[index] =
            format_text("%s%s%s%s", callers, arrow, timer.name, timer.suffix);
    }
}

static void find_first_calls(struct profile *profile)
{
    const struct program *program = profile->program;
    for (uint32_t region = 0; region < program->region_count; region++) {
        profile->first_node[region] = NO_NODE;
    }
    /* The root has only its flat row. */
    profile->row_count = program->node_count - 1;
    for (uint32_t index = NODE_PROCESS; index != NO_NODE;
         index = program_next_node(program, index)) {
        uint32_t region = program->nodes[index].region;
        if (profile->first_node[region] == NO_NODE) {
            profile->first_node[region] = index;
            profile->row_count++;
        }
    }
}

/* All ranks make the same calls. */
static void draw_calls(struct profile *profile)
{
    const struct program *program = profile->program;
    struct random random = random_stream(program->options.seed, RANDOM_WALK, 0);
    profile->paths[NODE_PROCESS].calls = 1;
    for (uint32_t index = NODE_MAIN; index < program->node_count; index++) {
        const struct node *node = &program->nodes[index];
        struct row *caller = &profile->paths[node->parent];
        uint64_t calls = caller->calls;
        if (node->region >= REGION_FIRST_FUNCTION && node->parent == NODE_MAIN) {
            calls = TIME_STEPS;
        } else if (node->region >= REGION_FIRST_FUNCTION && calls < MAX_CALLS) {
            calls *= 1 + random_below(&random, 2);
        }
        profile->paths[index].calls = calls;
        caller->child_calls += calls;
    }
}

static void draw_times(struct profile *profile, uint32_t rank)
{
    const struct program *program = profile->program;
    struct random random = random_stream(program->options.seed, RANDOM_NOISE, rank);
    for (uint32_t index = 0; index < program->node_count; index++) {
        struct row *row = &profile->paths[index];
        uint64_t typical_ns = (row->calls + row->child_calls) * program->nodes[index].work_ns;
        row->exclusive = random_near(&random, typical_ns / 1000, NOISE_PERCENT);
        row->inclusive = row->exclusive;
    }
    for (uint32_t index = program->node_count - 1; index > NODE_PROCESS; index--) {
        profile->paths[program->nodes[index].parent].inclusive += profile->paths[index].inclusive;
    }
}

static void sum_flat_rows(struct profile *profile)
{
    const struct program *program = profile->program;
    memset(profile->flat, 0, program->region_count * sizeof *profile->flat);
    for (uint32_t index = 0; index < program->node_count; index++) {
        const struct node *node = &program->nodes[index];
        const struct row *path = &profile->paths[index];
        struct row *flat = &profile->flat[node->region];
        flat->calls += path->calls;
        flat->child_calls += path->child_calls;
        flat->exclusive += path->exclusive;
        if (!node->recursive) {
            flat->inclusive += path->inclusive;
        }
    }
}

static void write_attribute(FILE *stream, const char *key, const char *value)
{
    fprintf(stream, "<attribute><name>%s</name><value>%s</value></attribute>", key, value);
}

static void write_header(const struct profile *profile, uint32_t rank, FILE *stream)
{
    fprintf(stream, "%u templated_functions_MULTI_TIME\n", profile->row_count);
    fputs("# Name Calls Subrs Excl Incl ProfileCalls # <metadata>", stream);
    write_attribute(stream, "Metric Name", "TIME");
    for (uint32_t index = 0; index < tau_attribute_count(); index++) {
        struct tau_attribute attribute = tau_attribute(index, rank, false);
        write_attribute(stream, attribute.key, attribute.value);
    }
    uint64_t end_us = START_SECONDS * 1000000 + profile->paths[NODE_PROCESS].inclusive;
    char *ending = format_text("%" PRIu64, end_us);
    write_attribute(stream, "Ending Timestamp", ending);
    free(ending);
    fputs("</metadata>\n", stream);
}

static void write_values(FILE *stream, const struct row *row, const char *prefix, const char *group)
{
    fprintf(stream, " %" PRIu64 " %" PRIu64 " %" PRIu64 " %" PRIu64 " 0 GROUP=\"%s%s\" \n",
            row->calls, row->child_calls, row->exclusive, row->inclusive, prefix, group);
}

/* Rows are in order of creation: a flat row comes just before its first path. */
static void write_timers(const struct profile *profile, FILE *stream)
{
    const struct program *program = profile->program;
    for (uint32_t index = NODE_PROCESS; index != NO_NODE;
         index = program_next_node(program, index)) {
        uint32_t region = program->nodes[index].region;
        struct tau_timer timer = tau_timer(program, region);
        if (profile->first_node[region] == index) {
            fprintf(stream, "\"%s%s\"", timer.name, timer.suffix);
            write_values(stream, &profile->flat[region], "", timer.group);
        }
        if (index != NODE_PROCESS) {
            fprintf(stream, "\"%s\"", profile->path_names[index]);
            write_values(stream, &profile->paths[index], "TAU_CALLPATH|", timer.group);
        }
    }
    fputs("0 aggregates\n", stream);
}

static void write_user_events(const struct profile *profile, FILE *stream)
{
    static const char *const names[] = {
        "Message size sent to all nodes",
        "Message size received from all nodes",
    };
    double count = (double)profile->flat[REGION_SEND].calls;
    double size = MESSAGE_BYTES;
    if (count == 0) {
        return;
    }
    fprintf(stream, "%zu userevents\n", COUNT_OF(names));
    fputs("# eventname numevents max min mean sumsqr\n", stream);
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        fprintf(stream, "\"%s\" %.16G %.16G %.16G %.16G %.16G\n", names[i], count, size, size, size,
                count * size * size);
    }
}

void write_tau_profile(const struct program *program, const char *directory)
{
    struct profile profile = {
        .program = program,
        .path_names = allocate(program->node_count, sizeof *profile.path_names),
        .paths = allocate(program->node_count, sizeof *profile.paths),
        .flat = allocate(program->region_count, sizeof *profile.flat),
        .first_node = allocate(program->region_count, sizeof *profile.first_node),
    };
    name_paths(&profile);
    find_first_calls(&profile);
    draw_calls(&profile);

    for (uint32_t rank = 0; rank < program->options.ranks; rank++) {
        draw_times(&profile, rank);
        sum_flat_rows(&profile);
        struct output output = output_open(directory, "profile.%u.0.0", rank);
        write_header(&profile, rank, output.stream);
        write_timers(&profile, output.stream);
        write_user_events(&profile, output.stream);
        output_close(&output);
    }

    for (uint32_t index = 0; index < program->node_count; index++) {
        free(profile.path_names[index]);
    }
    free(profile.path_names);
    free(profile.paths);
    free(profile.flat);
    free(profile.first_node);
}
