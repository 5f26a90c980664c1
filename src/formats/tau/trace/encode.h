/* Turns one location's events into the records of a .trc file. */
#ifndef RF_FORMATS_TAU_TRACE_ENCODE_H
#define RF_FORMATS_TAU_TRACE_ENCODE_H

#include "model/event_counts.h"
#include "model/trace.h"

typedef struct rf_tau_encoder rf_tau_encoder;

/* One is reused for many locations. */
rf_tau_encoder *rf_tau_encoder_create(rf_trace *trace, rf_event_counts *event_counts);

/* Adds what had to be changed to the event counts, and frees the encoder. */
void rf_tau_encoder_destroy(rf_tau_encoder *self);

/* A location's place among those of its rank, which share one range of ids. */
typedef struct {
    size_t index;
    size_t count;
} rf_tau_thread_place;

/*
 * Writes the file of an own location. For each event that it uses, packs the id and the rest of
 * its .edf line into `definitions`.
 */
bool rf_tau_encode(rf_tau_encoder *self, size_t location, rf_tau_thread_place thread,
                   const char *path, rf_buffer *definitions, rf_error *error);

#endif
