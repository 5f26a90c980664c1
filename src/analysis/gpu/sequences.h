/*
 * Sorts the collectives of NCCL and Gloo into sequences. The members of a process group call its
 * collectives in one order, so their n-th calls in a sequence belong together.
 */
#ifndef RF_ANALYSIS_GPU_SEQUENCES_H
#define RF_ANALYSIS_GPU_SEQUENCES_H

#include "analysis/gpu/gpu_log.h"

typedef struct {
    uint64_t key;
    size_t members;     /* the ranks that have calls in it */
    uint64_t min_count; /* of one member's calls */
    uint64_t max_count;
    bool is_on_gpu;
    bool is_guessed;  /* the trace does not name its group */
    bool is_unknown;  /* nor its operations, which may then be between pairs of ranks */
    bool is_eligible; /* it has several members, and if it is a guess, all that were traced */
} rf_sequence;

/* One rank's call of a collective. */
typedef struct {
    rf_group_call call; /* its node is a shared one */
    uint64_t sequence;
    uint64_t number; /* within the rank's calls in that */
    uint64_t count;  /* of those */
    bool is_first;   /* of all the rank's calls */
} rf_arrival;

typedef struct {
    rf_sequence *items; /* the same on every process */
    size_t count;
    rf_arrival *arrivals; /* of the ranks that are at home here */
    size_t arrival_count;
} rf_sequences;

/* Collective, once the records are at home. */
rf_sequences rf_sequences_find(rf_gpu_log *log, const rf_node_ids *nodes);
void rf_sequences_release(rf_sequences *sequences);

#endif
