/* Adds up one location's waits from its matched entries. Nothing here communicates. */
#ifndef RF_ANALYSIS_WAITS_TALLY_H
#define RF_ANALYSIS_WAITS_TALLY_H

#include "analysis/waits/comm_log.h"
#include "model/waits.h"

/*
 * This many causes are named for each kind of wait and call path. Smaller ones are added up in a
 * row that names no cause.
 */
enum { RF_MAX_CAUSES = 8 };

/* A call waits once, for as long as the longest of its requests. */
typedef struct {
    uint64_t ticks; /* 0 if it did not wait */
    rf_wait_kind kind;
    rf_comm_entry entry;
} rf_call_wait;

/* Updates the call's wait with one more of its entries. */
void rf_tally_include(rf_call_wait *wait, const rf_comm_entry *entry);

/*
 * Adds the waits of one location to `waits`. `own_nodes` has this process's id for each node of the
 * shared tree.
 */
void rf_tally_waits(rf_comm_log *comm_log, size_t location, const uint32_t *own_nodes,
                    rf_waits *waits);

#endif
