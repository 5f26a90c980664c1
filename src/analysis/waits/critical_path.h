/* The longest chain of activities that has no waiting in it. */
#ifndef RF_ANALYSIS_WAITS_CRITICAL_PATH_H
#define RF_ANALYSIS_WAITS_CRITICAL_PATH_H

#include "analysis/waits/comm_log.h"
#include "model/location.h"

/*
 * Collective. Follows the critical path through a matched communication log, and adds each part of
 * it to the waits of `locations`, which has an item for each of this process's locations.
 */
void rf_critical_path_find(rf_comm_log *comm_log, rf_location *locations);

#endif
