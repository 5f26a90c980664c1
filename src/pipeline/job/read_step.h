/* Turns one entry of `steps` or `finally` into a step, checked against its command. */
#ifndef RF_PIPELINE_JOB_READ_STEP_H
#define RF_PIPELINE_JOB_READ_STEP_H

#include "pipeline/job/document.h"
#include "pipeline/job/job.h"

/* Appends the step to `job`. */
bool rf_read_step(rf_document *document, rf_yaml node, const rf_command *const *commands,
                  bool is_final, rf_job *job);

#endif
