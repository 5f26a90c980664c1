/* What a job asks of Slurm: the settings of its file and of `submit`, and a size for the rest. */
#ifndef RF_PIPELINE_JOB_ALLOCATION_H
#define RF_PIPELINE_JOB_ALLOCATION_H

#include "pipeline/job/job.h"
#include "pipeline/job/sizing.h"

/* The keys of a job file's `slurm`, which are also options of `submit`. */
extern const rf_option rf_slurm_options[];

/* Passes any key that is not among them. */
bool rf_check_slurm_setting(rf_setting setting, rf_error *error);

typedef struct {
    rf_metadata settings; /* the file's, then those of the command line */
    rf_size size;         /* `memory` and `time` among the settings go before it */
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

/* Of a time as sbatch takes it, such as 90, 1:30:00 or 2-12, or with a unit, such as 2h. */
bool rf_parse_time_limit(const char *text, size_t *seconds);

#endif
