/* Proves that a conversion lost nothing, so that its inputs may go. */
#ifndef RF_PIPELINE_READ_BACK_H
#define RF_PIPELINE_READ_BACK_H

#include "input/remove.h"
#include "pipeline/summarize.h"

/*
 * Collective. Reads back the output at `temporary`, and forbids the removal unless it holds all of
 * `input`, the trace as it was read. It fails if the output lacks events that `event_counts`, which
 * covers the whole trace, lists as written.
 */
bool rf_read_back_trace(const rf_context *context, rf_removal *removal, rf_trace *input,
                        const rf_format *format, const char *temporary,
                        const rf_event_counts *event_counts, rf_error *error);

/* Collective. As rf_summarize(); then removes the inputs if the output reads back the same. */
bool rf_read_back_summarize_and_remove(const rf_context *context,
                                       const rf_summarize_request *request, const rf_format *format,
                                       rf_error *error);

#endif
