/* The index of a batch: one HDF5 file of runs by regions. docs/jobs.md gives its layout. */
#ifndef RF_BATCH_INDEX_H
#define RF_BATCH_INDEX_H

#include "batch/job.h"

/* Appends the final step that writes it, if a step before makes summaries. */
void rf_index_add_step(rf_job *job);

bool rf_index_is_step(const rf_step *step);

#endif
