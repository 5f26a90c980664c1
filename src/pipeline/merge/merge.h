/* From TAU's per-rank traces to one trace in the order of time. */
#ifndef RF_PIPELINE_MERGE_MERGE_H
#define RF_PIPELINE_MERGE_MERGE_H

#include "analysis/trace/trace_analysis.h"
#include "output/target.h"

typedef struct {
    rf_input_request input;
    rf_output_request output; /* NAME.trc, or the directory for tau.trc */
    bool remove_inputs;
    rf_clock_mode clocks;
} rf_merge_request;

/*
 * Collective. Runs all stages of a merge, from finding the inputs to putting the trace and its .edf
 * file in place.
 */
bool rf_merge(const rf_context *context, const rf_merge_request *request, rf_error *error);

/* The .edf file beside a merged trace, which the caller frees. NULL if `trace` is no .trc file. */
char *rf_merge_name_edf(const char *trace);

/* Refuses an output that has the name of one rank's file. */
bool rf_merge_check_name(const char *output, rf_error *error);

#endif
