/*
 * One step between a trace's reader and a writer: a wrapper that changes the events and counts what
 * it changes.
 */
#ifndef RF_ANALYSIS_FILTER_STAGE_H
#define RF_ANALYSIS_FILTER_STAGE_H

#include "base/memory.h"
#include "model/event_counts.h"
#include "model/trace.h"

/* Each stage's own state has one of these as its first member. */
typedef struct rf_stage {
    /* `begin` and `end` are called before and after the batches of each location. */
    void (*begin)(struct rf_stage *stage, size_t location);
    bool (*take)(void *stage, const rf_event *events, size_t count, rf_error *error);
    void (*end)(struct rf_stage *stage);
    void (*release)(struct rf_stage *stage);

    rf_event_sink next;
    rf_event *held; /* events not yet passed on */
    size_t held_count;
    size_t held_capacity;

    rf_event_counts *event_counts; /* `discarded` when a location is read again */
    rf_event_counts *real_event_counts;
    rf_event_counts discarded;
    bool *was_read;
} rf_stage;

/* Wraps `trace`, which then owns the allocated `stage`. */
void rf_stage_install(rf_stage *stage, rf_trace *trace, rf_event_counts *event_counts);

static inline rf_event *rf_stage_hold(rf_stage *stage, const rf_event *event)
{
    RF_RESERVE(stage->held, stage->held_capacity, stage->held_count + 1);
    stage->held[stage->held_count] = *event;
    return &stage->held[stage->held_count++];
}

static inline void rf_stage_remove(rf_stage *stage, rf_event_kind kind)
{
    stage->event_counts->kinds[kind].removed++;
}

/* Passes on the first `count` of the held events. */
bool rf_stage_pass(rf_stage *stage, size_t count, rf_error *error);

#endif
