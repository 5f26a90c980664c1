/* The controlled logical clock of Becker, Rabenseifner, Wolf and Linford. */
#ifndef RF_ANALYSIS_CLOCKS_LOGICAL_CLOCK_H
#define RF_ANALYSIS_CLOCKS_LOGICAL_CLOCK_H

#include "analysis/clocks/retiming.h"
#include "analysis/waits/comm_log.h"

/*
 * Collective. Adds a repair that puts every matched entry after its partner; the communication log
 * is of no use afterwards. A collective's partner is the member that came last before the repair,
 * so another one may be needed.
 */
bool rf_logical_clock_repair(rf_comm_log *comm_log, rf_retiming *retiming, rf_error *error);

#endif
