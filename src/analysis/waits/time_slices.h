/* Cuts the run into slices of time in which no process has many entries. */
#ifndef RF_ANALYSIS_WAITS_TIME_SLICES_H
#define RF_ANALYSIS_WAITS_TIME_SLICES_H

#include "analysis/waits/comm_log.h"

typedef struct {
    const rf_comm_log *comm_log;
    size_t next_sample;
} rf_time_slices;

rf_time_slices rf_time_slices_begin(rf_comm_log *comm_log);

/* Collective. Returns the last tick of the next slice, or UINT64_MAX for the last slice. */
uint64_t rf_time_slices_next(rf_time_slices *slices);

#endif
