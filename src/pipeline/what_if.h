/* The changes that a user asks a prediction for. */
#ifndef RF_PIPELINE_WHAT_IF_H
#define RF_PIPELINE_WHAT_IF_H

#include "analysis/predict/scenario.h"
#include "comm/context.h"
#include "model/profile.h"

typedef struct {
    rf_scenario scenario;                   /* but for its regions */
    rf_span names[RF_MAX_SCENARIO_CHANGES]; /* of those, by change */
    rf_prediction result;
} rf_what_if;

/* Collective, on the unified profile of the trace at `path`. Fills in the scenario's regions. */
bool rf_what_if_find_regions(const rf_context *context, const rf_profile *profile, const char *path,
                             rf_what_if *what_if, rf_error *error);

#endif
