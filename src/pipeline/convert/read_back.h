/* Whether a conversion lost so little that its inputs may go. */
#ifndef RF_PIPELINE_CONVERT_READ_BACK_H
#define RF_PIPELINE_CONVERT_READ_BACK_H

#include "pipeline/summarize.h"

/* Why the inputs of a trace must stay, or NULL. The account is that of all processes. */
const char *rf_reason_to_keep_trace(const rf_discovery *discovery, bool complete,
                                    const rf_account *account);

/* Collective. Syncs the output, and fails unless it reads back whole with the events written. */
bool rf_read_back_trace(const rf_context *context, const rf_format *format, const char *temporary,
                        const rf_account *account, rf_error *error);

/* Collective. As rf_summarize(); then removes the inputs if the output reads back the same. */
bool rf_summarize_and_remove(const rf_context *context, const rf_summarize_request *request,
                             const rf_format *format, rf_error *error);

#endif
