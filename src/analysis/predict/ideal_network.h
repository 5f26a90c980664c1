/* POP's split of MPI's communication efficiency into serialisation and transfer. */
#ifndef RF_ANALYSIS_PREDICT_IDEAL_NETWORK_H
#define RF_ANALYSIS_PREDICT_IDEAL_NETWORK_H

#include "analysis/predict/predictor.h"
#include "model/diagnosis.h"
#include "model/trace_stats.h"

/*
 * Collective. Sets the ideal run time and its two factors, if the run has MPI's efficiencies.
 * Without a predictor they are those of a summary, as long as its times have not changed.
 */
void rf_ideal_network_rate(rf_predictor *predictor, const rf_trace_stats *trace_stats,
                           rf_efficiency *efficiency);

#endif
