/* Turns what a replay has summed for one location into a location of the profile. */
#ifndef RF_ANALYSIS_REPLAY_REPLAY_STORE_H
#define RF_ANALYSIS_REPLAY_REPLAY_STORE_H

#include "analysis/replay/replay_state.h"

/* All calls must be closed. This leaves the sums at zero for the next location. */
void rf_replay_store(rf_replay *replay, const rf_repair_tally repairs[RF_REPAIR_COUNT]);

#endif
