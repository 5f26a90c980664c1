/* A trace with the times that its events would have had under one scenario. */
#ifndef RF_ANALYSIS_PREDICT_CHANGED_TRACE_H
#define RF_ANALYSIS_PREDICT_CHANGED_TRACE_H

#include "analysis/predict/graph.h"
#include "analysis/predict/lanes.h"

/*
 * Collective. Wraps the trace, which takes over its graph and its one lane, even on failure.
 */
bool rf_changed_trace_wrap(rf_trace *trace, rf_graph *graph, const rf_lanes *lanes,
                           rf_prediction *prediction, rf_error *error);

#endif
