/* Analyses several runs, one after the other, into a series. */
#ifndef RF_PIPELINE_GATHER_RUNS_H
#define RF_PIPELINE_GATHER_RUNS_H

#include "model/series.h"
#include "pipeline/summarize.h"

typedef struct {
    rf_input_request input; /* here each path is a run of its own */
    rf_analysis_request analysis;
    const char *metric;    /* NULL for the first run's first */
    const char *parameter; /* a key of the metadata, or NULL for the number of ranks */
    bool allow_partial;
} rf_series_request;

/* Collective. The first process gets the finished series. The caller releases it in any case. */
bool rf_gather_runs(const rf_context *context, rf_series_request request, rf_series *series,
                    rf_error *error);

#endif
