/*
 * Builds the timeline: it adds up time by region and bin, without knowing the run's length
 * beforehand.
 */
#ifndef RF_ANALYSIS_REPLAY_BINNER_H
#define RF_ANALYSIS_REPLAY_BINNER_H

#include "analysis/replay/replay.h"
#include "comm/comm.h"

typedef struct rf_binner rf_binner;

rf_binner *rf_binner_create(const rf_trace *trace);
void rf_binner_destroy(rf_binner *binner);

void rf_binner_take(rf_binner *binner, const rf_intervals *steps);

/*
 * Call this between locations with the part of this process's input that was read. Knowing it can
 * save memory.
 */
void rf_binner_foresee(rf_binner *binner, double done, double total);

/*
 * Collective. Adds up the bins of all processes into the timeline. The trace's region r becomes
 * new_regions[r] in it.
 */
rf_timeline rf_binner_finish(const rf_comm *comm, rf_binner *binner, const uint32_t *new_regions);

#endif
