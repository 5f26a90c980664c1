/* Delay costs: each wait is charged to the call paths that caused it, directly or through others.
 */
#ifndef RF_ANALYSIS_DELAYS_DELAYS_H
#define RF_ANALYSIS_DELAYS_DELAYS_H

#include "analysis/waits/comm_log.h"
#include "analysis/waits/node_ids.h"
#include "model/delays.h"

/* Collective. Adds the costs to the waits of the own `locations`. The log must be matched. */
bool rf_delays_find(rf_comm_log *comm_log, const rf_node_ids *nodes, rf_location *locations,
                    rf_error *error);

/* The family under which the costs of a kind of wait are kept. The kind must be an idle one. */
rf_delay_family rf_delays_family_of_wait(rf_wait_kind kind);

#endif
