/*
 * Goes through a location's events beside its steps, and tells its work from its waiting and from
 * the cost of measuring. It starts where MPI_Init ends, since that lets all ranks go on together,
 * however long each took to get there. Nothing here communicates.
 */
#ifndef RF_ANALYSIS_PREDICT_WALKER_H
#define RF_ANALYSIS_PREDICT_WALKER_H

#include "analysis/predict/class_stack.h"
#include "analysis/predict/graph.h"

/* What the walker tells its user. The calls for steps may be NULL. */
typedef struct {
    void (*spend)(void *state, unsigned time_class, uint64_t ticks);
    void (*begin_step)(void *state, const rf_graph_step *step);
    void (*end_step)(void *state, const rf_graph_step *step);
    void *state;
} rf_walker_sink;

typedef struct {
    rf_graph *graph;
    rf_walker_sink sink;
    rf_class_stack stack;
    unsigned time_class;
    uint64_t now; /* all time before this has been told */
    double debt;  /* ticks of overhead that no time has been found for yet */

    rf_address next;    /* the step that has not ended yet */
    rf_graph_step step; /* after the last, one that never begins */
    bool is_waiting;    /* in that step */
} rf_walker;

/* `forks` is NULL, or has begun this worker. */
rf_walker rf_walker_create(rf_graph *graph, const rf_lanes *lanes, rf_fork_paths *forks,
                           size_t location, rf_walker_sink sink);
void rf_walker_release(rf_walker *walker);

/* Tells all time up to `time`. A step that begins just then is left for later. */
void rf_walker_advance(rf_walker *walker, uint64_t time);

/* Goes on to the end of the next step. False if there is none. */
bool rf_walker_pass_step(rf_walker *walker);

/* Books what measuring the event at `time` cost, which is taken from the work that follows. */
static inline void rf_walker_charge(rf_walker *walker, const rf_event *event, uint64_t time)
{
    rf_event_cost cost = walker->stack.lanes->cost;

    if (rf_event_is_enter_or_leave(event->kind) && time >= walker->now &&
        !(walker->time_class & RF_CLASS_UNTIMED)) {
        walker->debt += event->kind == RF_EVENT_ENTER ? cost.enter : cost.leave;
    }
}

#endif
