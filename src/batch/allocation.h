/*
 * The resources that a job requests from Slurm. Settings come from the job file and from `submit`;
 * what they leave open is estimated.
 */
#ifndef RF_BATCH_ALLOCATION_H
#define RF_BATCH_ALLOCATION_H

#include "batch/job.h"
#include "batch/sizing.h"

/* The keys of a job file's `slurm`, which are also options of `submit`. */
extern const rf_option rf_slurm_options[];

/* Checks the value of one of those settings. A setting with any other key passes. */
bool rf_allocation_check_setting(rf_setting setting, rf_error *error);

typedef struct {
    rf_metadata settings; /* the file's, then those of the command line */
    rf_size size;         /* is overridden by the settings `memory` and `time` */
    size_t parts;         /* of the array; 0 for none */
    size_t run_count;     /* that the size is for; 0 if it was all given */
    double bytes;
} rf_allocation;

/* Checks the job against its runs too, if they exist. Release the allocation even on failure. */
bool rf_allocation_make(const rf_call *call, const rf_job *job, rf_allocation *allocation,
                        rf_error *error);
void rf_allocation_release(rf_allocation *allocation);

/* The last value of a setting, or NULL. */
const char *rf_allocation_get(const rf_allocation *allocation, const char *key);

/*
 * Parses a time limit as sbatch takes it, such as 90, 1:30:00 or 2-12, or with a unit, such as 2h.
 */
bool rf_allocation_parse_time_limit(const char *text, size_t *seconds);

#endif
