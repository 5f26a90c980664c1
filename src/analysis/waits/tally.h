/* Adds up one location's waits from its matched entries. Nothing here communicates. */
#ifndef RF_ANALYSIS_WAITS_TALLY_H
#define RF_ANALYSIS_WAITS_TALLY_H

#include "analysis/waits/journal.h"
#include "model/waits.h"

/* For each kind and call path. Lesser causes are added up in a row that names none. */
enum { RF_MOST_CAUSES = 8 };

/* A call waits once, for as long as the longest of its requests. */
typedef struct {
    uint64_t ticks; /* 0 if it did not wait */
    rf_wait_kind kind;
    rf_entry entry;
} rf_call_wait;

/* Takes in one more entry of the call. */
void rf_call_wait_include(rf_call_wait *wait, const rf_entry *entry);

/* `own_nodes` has this process's id for each node of the shared tree. */
void rf_tally_waits(rf_journal *journal, size_t location, const uint32_t *own_nodes,
                    rf_waits *waits);

#endif
