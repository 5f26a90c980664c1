/* Reads a job file and checks all of it that can be checked without looking at the runs. */
#ifndef RF_BATCH_READ_JOB_H
#define RF_BATCH_READ_JOB_H

#include "batch/job.h"

/* --inputs and --output, which stand in for the file's keys of those names. */
extern const rf_option rf_job_options[];

/*
 * Collective. Reads the file that is the call's operand into an empty job, which the caller
 * releases even on failure.
 */
bool rf_job_read(const rf_call *call, rf_job *job, rf_error *error);

#endif
