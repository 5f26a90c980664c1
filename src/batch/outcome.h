/* What became of a step. */
#ifndef RF_BATCH_OUTCOME_H
#define RF_BATCH_OUTCOME_H

#include "base/buffer.h"

/* A run has the highest state of any of its steps. */
typedef enum {
    RF_STEP_ELSEWHERE, /* it falls to another process, or to another part of an array */
    RF_STEP_SKIPPED,
    RF_STEP_DONE,
    RF_STEP_PARTIAL,
    RF_STEP_REGRESSION,
    RF_STEP_PENDING, /* begun or not, but unfinished */
    RF_STEP_FAILED,
} rf_step_state;

enum { RF_STEP_STATE_COUNT = RF_STEP_FAILED + 1 };

typedef struct {
    rf_step_state state;
    bool has_output; /* that is up to date */
    bool was_run;    /* in this attempt, to its end or not */
    size_t processes;
    double seconds;
    char *reason; /* may be NULL */
} rf_outcome;

void rf_outcome_set(rf_outcome *outcome, rf_step_state state, const char *format, ...)
    RF_PRINTF(3, 4);

/* Never NULL. */
const char *rf_outcome_reason(const rf_outcome *outcome);

const char *rf_step_state_name(rf_step_state state);
rf_step_state rf_step_state_from_name(const char *name); /* pending, for an unknown name */

#endif
