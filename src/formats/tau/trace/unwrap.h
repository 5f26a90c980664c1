/*
 * Recovers the size and peer of a message, which wrap in its record. The user events that TAU
 * writes just before it may have them in full, and the trace's ranks may leave only one peer.
 */
#ifndef RF_FORMATS_TAU_TRACE_UNWRAP_H
#define RF_FORMATS_TAU_TRACE_UNWRAP_H

#include "formats/tau/common/tau_events.h"
#include "model/trace.h"

/* rankfold writes a field that the record cannot hold as a user event of one record, before it. */
typedef enum { RF_TAU_FULL_BYTES, RF_TAU_FULL_PEER, RF_TAU_FULL_TAG } rf_tau_full_field;

enum { RF_TAU_FULL_FIELD_COUNT = RF_TAU_FULL_TAG + 1 };

/* The name of that user event. */
const char *rf_tau_full_field_name(rf_tau_full_field field);

/* What has been recorded since the location's last message. All zeros is nothing. */
typedef struct {
    bool has_size;
    bool has_peer;
    bool is_send;
    uint64_t bytes;
    int32_t peer;

    bool has_field[RF_TAU_FULL_FIELD_COUNT];
    int64_t fields[RF_TAU_FULL_FIELD_COUNT];
} rf_tau_clues;

typedef struct {
    rf_tau_size_event *events; /* by counter */
    int32_t *ranks;            /* by wrapped rank; NULL if no rank is large enough to wrap */
    rf_tau_clues clues;
} rf_tau_unwrapper;

/* For a trace whose locations and counters are final. */
rf_tau_unwrapper rf_tau_unwrapper_create(const rf_trace *trace);
void rf_tau_unwrapper_release(rf_tau_unwrapper *unwrapper);

/* Takes each reading of a user event. */
void rf_tau_unwrapper_note(rf_tau_unwrapper *unwrapper, uint32_t counter, int64_t value);

/* The rank that a record's 16 bits stand for, or -1 if several could be meant. */
int32_t rf_tau_unwrap_rank(const rf_tau_unwrapper *unwrapper, uint16_t wrapped);

/* The message in a record's parameter. Uses up the clues. */
rf_message rf_tau_unwrap_message(rf_tau_unwrapper *unwrapper, bool is_send, int64_t parameter);

#endif
