/*
 * Writes the ledger. Where it is seldom cut, the steps between two cuts are added up by node. Where
 * it is cut often, they are just listed, which takes more room but far less time.
 */
#ifndef RF_ANALYSIS_WAITS_BOOKKEEPER_H
#define RF_ANALYSIS_WAITS_BOOKKEEPER_H

#include "analysis/replay.h"
#include "base/paged.h"

/* The caller sets `ledger` and zeroes the rest. */
typedef struct {
    rf_paged *ledger;
    uint32_t *words; /* on their way into it */
    size_t word_capacity;

    /* Of the open batch. */
    const rf_steps *steps;
    size_t cut_count;
    bool is_listed;

    /* For adding up. A slot is a node's id plus one, and 0 outside all regions. */
    size_t summed_count;
    uint64_t *sums; /* by slot: ticks that are not in the ledger yet */
    uint32_t *used_slots;
    size_t used_count;
    size_t slot_capacity;

    /* For listing. */
    uint64_t list_start;
    uint32_t *ends; /* by step: the words up to its end */
    size_t end_capacity;
} rf_bookkeeper;

void rf_bookkeeper_release(rf_bookkeeper *keeper);

/* Around each batch. */
void rf_bookkeeper_open(rf_bookkeeper *keeper, const rf_steps *steps);
void rf_bookkeeper_close(rf_bookkeeper *keeper);

/* Returns the ledger's length after a step of the open batch. No cut lies before an earlier one. */
uint64_t rf_bookkeeper_cut(rf_bookkeeper *keeper, size_t step);

/* Between batches: writes all that is still held. */
void rf_bookkeeper_flush(rf_bookkeeper *keeper);

#endif
