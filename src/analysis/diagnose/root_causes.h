/* Adds up the locations' delay costs by call path. */
#ifndef RF_ANALYSIS_DIAGNOSE_ROOT_CAUSES_H
#define RF_ANALYSIS_DIAGNOSE_ROOT_CAUSES_H

#include "comm/comm.h"
#include "model/diagnosis.h"
#include "model/profile.h"

/* Collective. Fills in the root causes of the diagnosis. The profile must be unified. */
void rf_root_causes_find(const rf_comm *comm, const rf_profile *profile, rf_diagnosis *diagnosis);

#endif
