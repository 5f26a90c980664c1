/* The first step of matching: each entry of the log sends a record to the home of a rank. */
#ifndef RF_ANALYSIS_WAITS_MATCH_POSTER_H
#define RF_ANALYSIS_WAITS_MATCH_POSTER_H

#include "analysis/waits/match_record.h"
#include "comm/alltoallv.h"
#include "model/trace_stats.h"

typedef struct {
    rf_comm_log *comm_log;
    const rf_trace *trace;
    const uint32_t *shared_nodes;
    rf_match_counts *counts;

    rf_map homes;            /* the process of each rank */
    bool has_busy_threads;   /* some rank communicates on more than one */
    bool guesses_by_path;    /* the ranks differ in their number of guessed collectives */
    uint64_t guessing_count; /* locations that have any */
    uint32_t *cursors;
    rf_alltoallv records; /* what has been posted, for the caller to exchange */
} rf_match_poster;

/* Collective. Messages whose peer is not in the trace are added to `counts`. */
rf_match_poster rf_match_poster_create(rf_comm_log *comm_log, const uint32_t *shared_nodes,
                                       rf_match_counts *counts);
void rf_match_poster_release(rf_match_poster *self);

/* Posts this process's further entries, up to the time `horizon`. */
void rf_match_poster_post(rf_match_poster *self, uint64_t horizon);

/*
 * A collective's record has its group in place of a communicator. These return whether the trace
 * defines that group, and how many members it has; 0 if that is known only at the end.
 */
bool rf_match_poster_is_defined_group(const rf_match_poster *self, uint32_t group);
uint64_t rf_match_poster_group_size(const rf_match_poster *self, uint32_t group);

#endif
