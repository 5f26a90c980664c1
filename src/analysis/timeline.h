/* Adds up time by region over the course of a run whose length is not known beforehand. */
#ifndef RF_ANALYSIS_TIMELINE_H
#define RF_ANALYSIS_TIMELINE_H

#include "analysis/replay.h"
#include "parallel/comm.h"

typedef struct rf_binner rf_binner;

rf_binner *rf_binner_create(const rf_trace *trace);
void rf_binner_destroy(rf_binner *binner);

void rf_binner_take(rf_binner *binner, const rf_steps *steps);

/* Between locations: tells how much of this process's input was read, which can save memory. */
void rf_binner_foresee(rf_binner *binner, double done, double total);

/* Collective. In the result, the trace's region r is new_regions[r]. */
rf_timeline rf_binner_finish(const rf_comm *comm, rf_binner *binner, const uint32_t *new_regions);

#endif
