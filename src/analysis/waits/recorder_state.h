/*
 * What the files of the recorder share. A "slot" is a node's id plus one, and 0 outside all
 * regions. Since a child's id is above its parent's, a call has ended as soon as the slot falls
 * below its own.
 */
#ifndef RF_ANALYSIS_WAITS_RECORDER_STATE_H
#define RF_ANALYSIS_WAITS_RECORDER_STATE_H

#include "analysis/waits/recorder.h"
#include "analysis/waits/rma_recorder.h"
#include "analysis/waits/time_log_writer.h"

struct rf_recorder {
    rf_comm_log *comm_log;
    uint8_t *roles;            /* by region + 1 */
    bool *sends_synchronously; /* likewise */
    uint8_t *region_mask;
    rf_time_log_writer time_log_writer;
    struct rf_thread_recorder *threads;

    size_t location;
    rf_location_index *location_index;
    uint64_t now;
    size_t step; /* of the event that is being recorded */

    uint32_t call_slot; /* of the call whose entries do not know its leave yet, or 0 */
    uint32_t call_first;
    uint32_t guess_slot; /* of a collective call that has had no collective record, or 0 */
    rf_frame guess;
    uint32_t collective_begin; /* an entry, or RF_NONE */
    rf_map requests;           /* the entries that started those still open */
    rf_rma_recorder rma;

    /* The outermost open call that may wait. It needs an entry of its own if it gets no other. */
    uint32_t blocking_slot; /* or 0 */
    rf_frame blocking;
    uint32_t entries_before_blocking;
    bool blocking_has_records;
};

/* An entry is valid until the next one is used. */
static inline rf_comm_entry *rf_recorder_entry(const rf_recorder *self, uint32_t index)
{
    return rf_comm_log_entry_to_change(self->comm_log, self->location, index);
}

static inline uint32_t rf_recorder_last_index(const rf_recorder *self)
{
    return self->location_index->entry_count - 1;
}

/* Gives the entries of the open MPI call their leave. */
void rf_recorder_end_call(rf_recorder *self);

/* The entry is a call of its own, which takes no time. No MPI call may be open. */
rf_comm_entry *rf_recorder_add_entry(rf_recorder *self, rf_comm_entry_kind kind,
                                     const rf_frame *top, uint8_t flags);

/* The entry shares the enter and the leave of the MPI call that is `top`. */
rf_comm_entry *rf_recorder_add_to_call(rf_recorder *self, rf_comm_entry_kind kind,
                                       const rf_frame *top, uint8_t flags);

/* The entry that started the request, or RF_NONE. */
uint32_t rf_recorder_close_request(rf_recorder *self, uint64_t request);

#endif
