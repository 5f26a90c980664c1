/* Writes the journal while a trace is replayed. Nothing here communicates. */
#ifndef RF_ANALYSIS_WAITS_RECORDER_H
#define RF_ANALYSIS_WAITS_RECORDER_H

#include "analysis/replay.h"
#include "analysis/waits/journal.h"

typedef struct rf_recorder rf_recorder;

rf_recorder *rf_recorder_create(rf_journal *journal);
void rf_recorder_destroy(rf_recorder *recorder);

/* For the rf_watcher whose steps it takes. */
const uint8_t *rf_recorder_wishes(const rf_recorder *recorder);

/* For each own location in turn. Taking fails if a scratch file does. */
void rf_recorder_begin(rf_recorder *recorder, size_t location);
bool rf_recorder_take(rf_recorder *recorder, const rf_steps *steps, rf_error *error);
void rf_recorder_end(rf_recorder *recorder);

/* By node: whether an entry of any location so far lies in it. The caller frees the array. */
bool *rf_recorder_nodes_with_entries(rf_recorder *recorder, size_t node_count);

#endif
