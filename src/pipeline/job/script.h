/* The sbatch script that runs a job file, and requeues itself at the time limit. */
#ifndef RF_PIPELINE_JOB_SCRIPT_H
#define RF_PIPELINE_JOB_SCRIPT_H

#include "pipeline/job/allocation.h"

/* Appends it. For an array, the task that is numbered after the last part closes the job. */
bool rf_write_script(const rf_job *job, const rf_allocation *allocation, rf_buffer *out,
                     rf_error *error);

#endif
