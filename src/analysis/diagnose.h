/* Says why a run was slow. */
#ifndef RF_ANALYSIS_DIAGNOSE_H
#define RF_ANALYSIS_DIAGNOSE_H

#include "model/summary.h"
#include "parallel/comm.h"

/* Collective. The summary must have its statistics. Replaces its diagnosis. */
void rf_diagnose(const rf_comm *comm, rf_summary *summary);

#endif
