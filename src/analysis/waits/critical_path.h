/* The longest chain of activities that has no waiting in it. */
#ifndef RF_ANALYSIS_WAITS_CRITICAL_PATH_H
#define RF_ANALYSIS_WAITS_CRITICAL_PATH_H

#include "analysis/waits/journal.h"
#include "model/location.h"

/* Collective, on a matched journal. Adds to the waits of `locations`, one for each own location. */
void rf_find_critical_path(rf_journal *journal, rf_location *locations);

#endif
