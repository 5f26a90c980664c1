/* Keeps what a step prints and logs, since many steps run at once. For a task's first process. */
#ifndef RF_PIPELINE_JOB_CAPTURE_H
#define RF_PIPELINE_JOB_CAPTURE_H

#include "base/output.h"
#include "pipeline/job/plan.h"

/* All zeros is a capture that was not begun. */
typedef struct {
    rf_log log;    /* for the step */
    FILE *out;     /* for the step */
    char *salvage; /* what the step found damaged, or NULL */

    rf_log *shared; /* also gets the warnings */
    const char *label;
    char *log_path;
    FILE *log_file;
    rf_output printed;
} rf_capture;

/* Release it even on failure. */
bool rf_capture_begin(rf_capture *capture, const rf_plan *plan, const rf_task *task, rf_log *shared,
                      rf_error *error);

/* Puts what the step printed in its place. */
bool rf_capture_commit(rf_capture *capture, rf_error *error);

void rf_capture_release(rf_capture *capture);

#endif
