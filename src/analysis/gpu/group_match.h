/* Brings the calls of each collective together, and judges whether they do belong together. */
#ifndef RF_ANALYSIS_GPU_GROUP_MATCH_H
#define RF_ANALYSIS_GPU_GROUP_MATCH_H

#include "analysis/gpu/sequences.h"

/* Counts of one sequence's collectives. */
typedef struct {
    uint64_t fitting;
    uint64_t synchronous; /* nobody can leave these before all have entered */
    uint64_t violated;    /* somebody seems to have done so */
} rf_sequence_rating;

/* All zeros has no collectives. */
typedef struct {
    const rf_gpu_log *log;
    rf_sequences sequences;
    rf_sequence_rating *ratings; /* by sequence; the same on every process */

    /* The calls of this process's share of the collectives, one collective after the other. */
    rf_arrival *calls;
    size_t call_count;
} rf_group_match;

/* One collective. */
typedef struct {
    const rf_sequence *sequence;
    const rf_arrival *calls; /* one for each member, in the order of the ranks */
    const rf_arrival *last;  /* to enter */
    bool is_synchronous;
    bool is_violated;
    bool is_possible; /* the calls have one operation, and are not violated */
    bool fits;        /* and if they are synchronous kernels, they end together */
} rf_group_collective;

/* Collective, once the records are at home. */
rf_group_match rf_group_match_create(rf_gpu_log *log, const rf_node_ids *nodes);
void rf_group_match_release(rf_group_match *match);

/*
 * Describes the collective whose calls start at `*position`, and moves that to the next. False at
 * the end. `shifts` is NULL, or has the ticks to add to each location's times.
 */
bool rf_group_match_next(const rf_group_match *match, const uint64_t *shifts, size_t *position,
                         rf_group_collective *collective);

/* Collective. The ratings of the sequences with such shifts, which the caller frees. */
rf_sequence_rating *rf_group_match_rate(const rf_group_match *match, const uint64_t *shifts);

/* Whether enough of `count` collectives fit for a guess to stand. */
static inline bool rf_group_match_is_confirmed(uint64_t fitting, uint64_t count)
{
    return 4 * fitting >= 3 * count;
}

#endif
