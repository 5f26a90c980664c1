/* Works out why a run was slow: its efficiencies, its waits and the findings. */
#ifndef RF_ANALYSIS_DIAGNOSE_DIAGNOSE_H
#define RF_ANALYSIS_DIAGNOSE_DIAGNOSE_H

#include "analysis/predict/predictor.h"
#include "comm/comm.h"
#include "model/summary.h"

/*
 * Collective. Replaces the summary's diagnosis. The summary must have its statistics. `predictor`
 * has the run's trace, or is NULL.
 */
void rf_diagnose(const rf_comm *comm, rf_summary *summary, rf_predictor *predictor);

#endif
