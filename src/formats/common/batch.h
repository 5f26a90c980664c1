/* Collects a reader's events and hands them to a sink in batches. */
#ifndef RF_FORMATS_COMMON_BATCH_H
#define RF_FORMATS_COMMON_BATCH_H

#include "model/trace.h"

typedef struct {
    rf_event events[RF_BATCH_EVENTS];
    size_t count;
    size_t held_back;        /* kept at a flush, so that a counter can still go before them */
    uint32_t without_counts; /* a region that never has counters, or RF_NONE */
    rf_event_sink sink;
    rf_error *error;
    bool ok; /* false once the sink has failed; later events are discarded */
} rf_batch;

void rf_batch_start(rf_batch *batch, const rf_trace *trace, rf_event_sink sink, rf_error *error);

/* Only rf_batch_add() calls this. */
void rf_batch_make_room(rf_batch *batch);

/* Appends an event and returns it, so that the caller can fill in the members that its kind has. */
static inline rf_event *rf_batch_add(rf_batch *batch, rf_event_kind kind, uint32_t id,
                                     uint64_t time)
{
    if (batch->count == RF_BATCH_EVENTS) {
        rf_batch_make_room(batch);
    }
    rf_event *event = &batch->events[batch->count++];

    event->time = time;
    event->kind = kind;
    event->id = id;
    return event;
}

/* Some tools write a counter after its enter or leave. This puts it before, as the model has it. */
void rf_batch_add_counter(rf_batch *batch, uint32_t counter, uint64_t time, rf_reading reading);

/* Delivers the remaining events. It returns false if the sink has failed at any point. */
bool rf_batch_finish(rf_batch *batch);

#endif
