/* Merges this process's ranges of all inputs in the order of time. Nothing here communicates. */
#ifndef RF_FORMATS_TAU_MERGE_INTERLEAVE_H
#define RF_FORMATS_TAU_MERGE_INTERLEAVE_H

#include "formats/tau/merge/plan.h"

typedef struct rf_interleaver rf_interleaver;

/* NULL if an input cannot be read. The plan must outlive it. */
rf_interleaver *rf_interleaver_create(const rf_merge_plan *plan, rf_error *error);
void rf_interleaver_destroy(rf_interleaver *self);

/* The next `count` records, with their new ids. In all there are the plan's `own_records`. */
bool rf_interleave(rf_interleaver *self, rf_tau_record *records, size_t count, rf_error *error);

#endif
