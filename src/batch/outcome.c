#include "batch/outcome.h"

#include "base/utf8.h"

#include <stdlib.h>

static const char *const state_names[RF_STEP_STATE_COUNT] = {
    "elsewhere", "skipped", "done", "partial", "regression", "pending", "failed",
};

void rf_outcome_set(rf_outcome *outcome, rf_step_state state, const char *format, ...)
{
    rf_buffer text = {0};
    rf_buffer repaired = {0};
    va_list arguments;

    va_start(arguments, format);
    rf_buffer_vprint(&text, format, arguments);
    va_end(arguments);
    rf_utf8_append_repaired(&repaired, rf_buffer_span(&text));
    rf_buffer_release(&text);
    free(outcome->reason);
    outcome->reason = rf_buffer_take_text(&repaired);
    outcome->state = state;
}

const char *rf_outcome_reason(const rf_outcome *outcome)
{
    return outcome->reason ? outcome->reason : "";
}

const char *rf_step_state_name(rf_step_state state)
{
    return state_names[state];
}

rf_step_state rf_step_state_from_name(const char *name)
{
    for (int state = 0; state < RF_STEP_STATE_COUNT; state++) {
        if (strcmp(state_names[state], name) == 0) {
            return (rf_step_state)state;
        }
    }
    return RF_STEP_PENDING;
}
