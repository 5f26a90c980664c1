/* The stage that takes the cost of measuring out of the values. */
#ifndef RF_PIPELINE_CORRECT_H
#define RF_PIPELINE_CORRECT_H

#include "pipeline/summarize.h"

/*
 * Collective. Corrects a unified profile as the request says. If the request names a calibration or
 * a baseline run, that run is read first.
 */
bool rf_correct_overhead(const rf_context *context, rf_analysis_request request,
                         rf_profile *profile, rf_error *error);

#endif
