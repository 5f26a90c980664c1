/* The stage that writes the results of an analysis. */
#ifndef RF_PIPELINE_WRITE_H
#define RF_PIPELINE_WRITE_H

#include "pipeline/summarize.h"

/*
 * Collective. Writes `summary` to `path` in a format that holds profiles, and then frees the tree's
 * statistics. The summary must come from rf_analyze() with the extent RF_ANALYZE_FOR_WRITING.
 */
bool rf_write_results(const rf_context *context, const rf_summarize_request *request,
                      const rf_format *format, const char *path, rf_summary *summary,
                      rf_error *error);

#endif
