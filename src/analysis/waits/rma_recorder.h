/* The recorder's part for one-sided communication: collectives on windows, epochs and locks. */
#ifndef RF_ANALYSIS_WAITS_RMA_RECORDER_H
#define RF_ANALYSIS_WAITS_RMA_RECORDER_H

#include "analysis/waits/recorder.h"

/* What is open on one location. All zeros is its start. */
typedef struct {
    bool is_in_collective;
    uint64_t collective_begin;
    rf_map accesses;  /* by window: the first entry of MPI_Win_start */
    rf_map transfers; /* by window and target: the last entry of a transfer since then */
    rf_map locks;     /* by window and target: the entry of the lock */
} rf_rma_recorder;

void rf_rma_recorder_release(rf_rma_recorder *rma);

/* Takes an event with RF_TRAIT_ONE_SIDED. `top` is the innermost call. */
void rf_rma_recorder_take(rf_recorder *recorder, const rf_event *event, const rf_frame *top);

#endif
