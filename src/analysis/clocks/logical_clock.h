/* The controlled logical clock of Becker, Rabenseifner, Wolf and Linford. */
#ifndef RF_ANALYSIS_CLOCKS_LOGICAL_CLOCK_H
#define RF_ANALYSIS_CLOCKS_LOGICAL_CLOCK_H

#include "analysis/clocks/retiming.h"
#include "analysis/waits/journal.h"

/*
 * Collective. Adds a repair that puts every matched entry after its partner; the journal is of no
 * use afterwards. A collective's partner is the member that came last before the repair, so
 * another one may be needed.
 */
bool rf_repair_clocks(rf_journal *journal, rf_retiming *retiming, rf_error *error);

#endif
