/* A few plain sentences on what to fix, ranked by the run time that it would gain. */
#ifndef RF_ANALYSIS_FINDINGS_H
#define RF_ANALYSIS_FINDINGS_H

#include "analysis/efficiency.h"

enum { RF_MOST_FINDINGS = 6 };

/* Collective. The rest of the summary's diagnosis must be there. */
void rf_make_findings(const rf_comm *comm, rf_summary *summary, const rf_workers *workers);

#endif
