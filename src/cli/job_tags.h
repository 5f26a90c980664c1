/* Lets a job file take the store's tags for its runs and for the inputs of its steps. */
#ifndef RF_CLI_JOB_TAGS_H
#define RF_CLI_JOB_TAGS_H

#include "pipeline/job/job.h"
#include "store/tags.h"

/*
 * Collective. Gives the job a stand-in for each result that it names. This is done once, so that
 * steps which add to the store shift no tag. The caller releases `files` when the job has ended,
 * even on failure.
 */
bool rf_job_resolve_tags(const rf_comm *comm, rf_job *job, rf_checkout *files, rf_error *error);

/* Afterwards, the same for the setting `like`, which matters only while the job is sized. */
bool rf_job_resolve_like(rf_job *job, rf_checkout *files, rf_error *error);

#endif
