#include "analysis/findings/polling.h"

#include "analysis/findings/phrases.h"
#include "analysis/messages/mpi_calls.h"
#include "base/memory.h"
#include "base/units.h"

#include <math.h>
#include <strings.h>

/* A loop polls if it does so this many times for each call of the function that it is in. */
#define MIN_POLLS 100

/* What is called at least once in so many polls, and is this brief, is a part of the loop. */
#define POLLS_PER_CALL 4
#define MAX_CALL_SECONDS 10e-6

/* The poll itself has at least this share of such a loop; else the loop overlaps work with MPI. */
#define MIN_POLL_SHARE 0.1

static bool is_probe(const char *name)
{
    static const char *const starts[] = {"MPI_Iprobe", "MPI_Improbe", "MPI_Win_test",
                                         "MPI_Request_get_status", "MPI_Parrived"};

    for (size_t i = 0; i < RF_COUNT_OF(starts); i++) {
        if (strncasecmp(name + (*name == 'P'), starts[i], strlen(starts[i])) == 0) {
            return true;
        }
    }
    return false;
}

static bool is_poll(const rf_workload *workload, size_t node)
{
    const rf_profile *profile = &workload->summary->profile;
    const rf_region *region = &profile->regions.items[profile->tree.nodes[node].region];
    rf_time_kind kind = workload->kinds[node];

    return (kind == RF_TIME_MPI || kind == RF_TIME_POLLING) &&
           (rf_mpi_calls_role_of(region) == RF_CALL_TEST || is_probe(region->name));
}

/* The nearest caller that is called far less often than a poll, or RF_NONE. */
static uint32_t find_loop(const rf_workload *workload, uint32_t poll)
{
    enum { MAX_DEPTH = 16 };
    const rf_node *nodes = workload->summary->profile.tree.nodes;
    uint32_t node = nodes[poll].parent;

    for (size_t depth = 0; node != RF_NONE && depth < MAX_DEPTH; depth++) {
        if (workload->node_calls[node] * MIN_POLLS <= workload->node_calls[poll]) {
            return node;
        }
        node = nodes[node].parent;
    }
    return RF_NONE;
}

/* Samples count no calls. A poll never blocks, so any time in it that matters is a loop's. */
static bool spins(const rf_workload *workload, uint32_t poll)
{
    double calls = workload->node_calls[poll];

    if (workload->summary->profile.tree.nodes[poll].parent == RF_NONE) {
        return calls == 0 || calls >= MIN_POLLS * (double)workload->rank_count;
    }
    return calls == 0 || find_loop(workload, poll) != RF_NONE;
}

typedef struct {
    double polls;
    double poll_seconds;
    double other_seconds;
} loop_sums;

static bool is_part_of(const rf_workload *workload, const loop_sums *loop, size_t node)
{
    double calls = workload->node_calls[node];

    return rf_time_is_computing(workload->kinds[node]) && calls * POLLS_PER_CALL >= loop->polls &&
           workload->node_seconds[node] <= calls * MAX_CALL_SECONDS;
}

void rf_polling_mark(rf_workload *workload)
{
    const rf_tree *tree = &workload->summary->profile.tree;
    uint32_t *loop_of = rf_allocate_ids(tree->count); /* the innermost around each node */
    loop_sums *loops = NULL;
    size_t count = 0;
    size_t capacity = 0;

    for (uint32_t node = 0; node < tree->count; node++) {
        uint32_t parent = tree->nodes[node].parent;

        if (parent != RF_NONE && workload->kinds[parent] == RF_TIME_POLLING &&
            workload->kinds[node] == RF_TIME_MPI) {
            workload->kinds[node] = RF_TIME_POLLING;
        } else if (is_poll(workload, node) && spins(workload, node)) {
            uint32_t owner = workload->node_calls[node] > 0 ? find_loop(workload, node) : RF_NONE;

            workload->kinds[node] = RF_TIME_POLLING;
            if (owner != RF_NONE && loop_of[owner] == RF_NONE) {
                RF_RESERVE(loops, capacity, count + 1);
                loops[count] = (loop_sums){0};
                loop_of[owner] = (uint32_t)count++;
            }
            if (owner != RF_NONE) {
                loop_sums *loop = &loops[loop_of[owner]];

                loop->polls = fmax(loop->polls, workload->node_calls[node]);
                loop->poll_seconds += workload->node_seconds[node];
            }
        }
    }
    for (size_t node = 0; count > 0 && node < tree->count; node++) {
        uint32_t parent = tree->nodes[node].parent;

        if (parent != RF_NONE && loop_of[node] == RF_NONE && loop_of[parent] != RF_NONE &&
            is_part_of(workload, &loops[loop_of[parent]], node)) {
            loop_of[node] = loop_of[parent];
            loops[loop_of[node]].other_seconds += workload->node_seconds[node];
        }
    }
    for (size_t node = 0; count > 0 && node < tree->count; node++) {
        const loop_sums *loop = loop_of[node] == RF_NONE ? NULL : &loops[loop_of[node]];

        if (loop && is_part_of(workload, loop, node) &&
            loop->poll_seconds >= MIN_POLL_SHARE * (loop->poll_seconds + loop->other_seconds)) {
            workload->kinds[node] = RF_TIME_POLLING;
        }
    }
    free(loops);
    free(loop_of);
}

/* The poll with the most time in and below it. Adds up that of all polls in `in_mpi`. */
static uint32_t find_heaviest_poll(const rf_workload *workload, double *in_mpi)
{
    const rf_tree *tree = &workload->summary->profile.tree;
    double *seconds = rf_allocate_zeroed(tree->count, sizeof *seconds);
    uint32_t heaviest = RF_NONE;

    for (uint32_t node = (uint32_t)tree->count; node-- > 0;) {
        if (workload->kinds[node] != RF_TIME_POLLING) {
            continue;
        }
        seconds[node] += workload->node_seconds[node];
        if (is_poll(workload, node)) {
            *in_mpi += seconds[node];
            heaviest = heaviest == RF_NONE || seconds[node] >= seconds[heaviest] ? node : heaviest;
        } else if (tree->nodes[node].parent != RF_NONE) {
            seconds[tree->nodes[node].parent] += seconds[node];
        }
    }
    free(seconds);
    return heaviest;
}

void rf_polling_examine(rf_finder *finder)
{
    const rf_workload *workload = &finder->workload;
    double ranks = (double)workload->rank_count;
    double seconds = rf_workload_total(workload, RF_TIME_POLLING) / ranks;

    if (!rf_finder_matters(finder, seconds, RF_MIN_WAIT_SHARE)) {
        return;
    }
    double in_mpi = 0;
    uint32_t poll = find_heaviest_poll(workload, &in_mpi);
    double calls = workload->node_calls[poll];
    uint32_t loop =
        calls > 0 ? find_loop(workload, poll) : workload->summary->profile.tree.nodes[poll].parent;

    /* The run cannot end before its busiest rank. */
    double bound = fmin(seconds, fmax(workload->runtime - workload->busy_max, 0));
    rf_draft *draft =
        rf_finder_add(finder, "polling", bound, rf_finder_region_of(finder, poll), -1);

    rf_buffer_append_text(&draft->text, loop == RF_NONE ? "A loop" : "A loop in ");
    if (loop != RF_NONE) {
        rf_phrase_region(workload, rf_finder_region_of(finder, loop), &draft->text);
    }
    rf_buffer_append_text(&draft->text, " polls with ");
    rf_phrase_region(workload, draft->region, &draft->text);
    if (calls > 0) {
        rf_buffer_print(&draft->text, ", %s times a rank",
                        rf_units_label_count(round(calls / ranks)).text);
    }
    rf_buffer_print(&draft->text, ". The mean rank waits like that for %s",
                    rf_units_label_seconds(seconds).text);
    if (rf_finder_matters(finder, seconds - in_mpi / ranks, RF_MIN_SHARE)) {
        rf_buffer_print(&draft->text, ", of which the efficiencies count %s as useful",
                        rf_units_label_seconds(seconds - in_mpi / ranks).text);
    }
    /* It is where ranks wait, not why. */
    draft->is_generic = true;
}
