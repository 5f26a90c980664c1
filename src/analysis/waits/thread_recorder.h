/* The recorder's part for OpenMP: forks, parallel regions, barriers and locks. */
#ifndef RF_ANALYSIS_WAITS_THREAD_RECORDER_H
#define RF_ANALYSIS_WAITS_THREAD_RECORDER_H

#include "analysis/waits/recorder.h"

typedef struct rf_thread_recorder rf_thread_recorder;

/* Adds the regions that it needs to the recorder's mask. */
rf_thread_recorder *rf_thread_recorder_create(rf_recorder *recorder);
void rf_thread_recorder_destroy(rf_thread_recorder *self);

/* Before each location. */
void rf_thread_recorder_begin(rf_thread_recorder *self);

/* Takes a marked enter or leave, or an event of threads. `top` is the innermost call after it. */
void rf_thread_recorder_take(rf_thread_recorder *self, const rf_event *event, const rf_frame *top);

#endif
