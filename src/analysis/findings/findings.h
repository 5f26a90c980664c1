/* A few plain sentences on what to fix, ranked by the run time that it would gain. */
#ifndef RF_ANALYSIS_FINDINGS_FINDINGS_H
#define RF_ANALYSIS_FINDINGS_FINDINGS_H

#include "analysis/activity/threads.h"
#include "analysis/predict/predictor.h"

/*
 * Collective. The rest of the summary's diagnosis must be there. Without a predictor, gains are
 * those that the summary has stored, or else upper bounds.
 */
void rf_findings_make(const rf_comm *comm, rf_summary *summary, const rf_threads *threads,
                      rf_predictor *predictor);

#endif
