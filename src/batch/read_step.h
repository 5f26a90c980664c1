/* Turns one entry of `steps` or `finally` into a step, checked against its command. */
#ifndef RF_BATCH_READ_STEP_H
#define RF_BATCH_READ_STEP_H

#include "batch/job.h"
#include "batch/yaml.h"

/* Appends the step to `job`. */
bool rf_read_step(rf_document *document, rf_yaml node, const rf_command *const *commands,
                  bool is_final, rf_job *job);

#endif
