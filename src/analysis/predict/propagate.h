/* Carries the changes of all lanes through a run's dependencies. */
#ifndef RF_ANALYSIS_PREDICT_PROPAGATE_H
#define RF_ANALYSIS_PREDICT_PROPAGATE_H

#include "analysis/predict/segments.h"

typedef struct {
    double *growths;       /* by own location, then lane: ticks by which its run time grows */
    uint64_t cyclic_ticks; /* in own steps that were let go to break a cycle */
} rf_propagation;

/*
 * Collective. Unless `shifts` is NULL, it gets a double for each step: the ticks by which its end
 * moves in the first lane. The caller frees `growths`, even on failure.
 */
bool rf_propagate(rf_graph *graph, rf_segments *segments, rf_paged *shifts, rf_propagation *result,
                  rf_error *error);

#endif
