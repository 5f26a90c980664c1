/* Loops that spin on MPI_Test or MPI_Iprobe. They wait, though no trace of a wait shows it. */
#ifndef RF_ANALYSIS_FINDINGS_POLLING_H
#define RF_ANALYSIS_FINDINGS_POLLING_H

#include "analysis/findings/finder.h"

/* Changes the kind of the call paths that poll. The sums by call path must be there. */
void rf_polling_mark(rf_workload *workload);

void rf_polling_examine(rf_finder *finder);

#endif
