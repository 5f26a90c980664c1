/*
 * Captures what a step prints and logs, since many steps run at once. Only the first process of a
 * task uses it.
 */
#ifndef RF_BATCH_CAPTURE_H
#define RF_BATCH_CAPTURE_H

#include "batch/plan.h"
#include "io/output.h"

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

/* Renames the file with the step's output to its final name. */
bool rf_capture_commit(rf_capture *capture, rf_error *error);

void rf_capture_release(rf_capture *capture);

#endif
