/*
 * Estimates costs of measuring that the user did not give. Both functions are collective, and
 * return the same on all processes.
 */
#ifndef RF_ANALYSIS_OVERHEAD_COST_FIT_H
#define RF_ANALYSIS_OVERHEAD_COST_FIT_H

#include "analysis/overhead/correction.h"
#include "analysis/overhead/uncounted_calls.h"
#include "comm/context.h"

/* Estimates the part of the cost `full` that falls inside the callee. */
double rf_cost_fit_inside(const rf_comm *comm, const rf_profile *profile, double full);

/*
 * Finds the costs whose removal leaves a run of `baseline` seconds. It warns if no plausible costs
 * do.
 */
rf_call_cost rf_cost_fit_baseline(const rf_context *context, const rf_profile *profile,
                                  const rf_uncounted_calls *uncounted, double baseline);

#endif
