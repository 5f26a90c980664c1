/* The sbatch script that runs a job file, and requeues itself at the time limit. */
#ifndef RF_BATCH_SCRIPT_H
#define RF_BATCH_SCRIPT_H

#include "batch/allocation.h"

/* Appends the script. In a job array, one extra task after the last part runs the final steps. */
bool rf_script_write(const rf_job *job, const rf_allocation *allocation, rf_buffer *out,
                     rf_error *error);

#endif
