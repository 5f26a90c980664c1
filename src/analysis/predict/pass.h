/* One pass of scenarios over a trace: a reading of its events, and a replay of its graph. */
#ifndef RF_ANALYSIS_PREDICT_PASS_H
#define RF_ANALYSIS_PREDICT_PASS_H

#include "analysis/predict/segments.h"

/* It must stay in place, since its segments point to its lanes. All zeros can be released. */
typedef struct {
    rf_lanes lanes;
    rf_segments segments;
    rf_prediction predictions[RF_MAX_LANES];
} rf_pass;

/* Collective, once the pass has its lanes. `shifts` is as for rf_propagate(). */
bool rf_pass_run(rf_pass *pass, rf_graph *graph, rf_trace *trace, rf_paged *shifts,
                 rf_error *error);
void rf_pass_release(rf_pass *pass);

#endif
