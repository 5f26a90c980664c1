/* Lets a job file take the store's tags for its runs and for the inputs of its steps. */
#ifndef RF_CLI_JOB_TAGS_H
#define RF_CLI_JOB_TAGS_H

#include "batch/job.h"
#include "store/tags.h"

/*
 * Collective. Gives the job a stand-in for each result that it names. This is done once, so that
 * steps which add to the store shift no tag. The caller releases `files` when the job has ended,
 * even on failure.
 */
bool rf_job_tags_resolve(const rf_comm *comm, rf_job *job, rf_checkout *files, rf_error *error);

/*
 * Does the same for the setting `like`, after rf_job_tags_resolve(). The setting is used only to
 * size the job.
 */
bool rf_job_tags_resolve_like(rf_job *job, rf_checkout *files, rf_error *error);

#endif
