/* The index of a batch: one HDF5 file of runs by regions. docs/jobs.md gives its layout. */
#ifndef RF_PIPELINE_JOB_INDEX_H
#define RF_PIPELINE_JOB_INDEX_H

#include "pipeline/job/job.h"

/* Appends the final step that writes it, if a step before makes summaries. */
void rf_job_add_index_step(rf_job *job);

#endif
