/* Writes the communication log while a trace is replayed. Nothing here communicates. */
#ifndef RF_ANALYSIS_WAITS_RECORDER_H
#define RF_ANALYSIS_WAITS_RECORDER_H

#include "analysis/replay/replay.h"
#include "analysis/waits/comm_log.h"

typedef struct rf_recorder rf_recorder;

rf_recorder *rf_recorder_create(rf_comm_log *comm_log);
void rf_recorder_destroy(rf_recorder *recorder);

/* Returns the region mask for the rf_observer that feeds this recorder. */
const uint8_t *rf_recorder_region_mask(const rf_recorder *recorder);

/* Call these for each of this process's locations in turn. Taking fails if a scratch file does. */
void rf_recorder_begin(rf_recorder *recorder, size_t location);
bool rf_recorder_take(rf_recorder *recorder, const rf_intervals *steps, rf_error *error);
void rf_recorder_end(rf_recorder *recorder);

#endif
