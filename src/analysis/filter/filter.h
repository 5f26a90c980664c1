/*
 * Wrappers that make a trace fit a writer and a viewer. Each counts in `event_counts`, which must
 * outlive the trace. All processes apply the same ones, in the order of this file.
 */
#ifndef RF_ANALYSIS_FILTER_FILTER_H
#define RF_ANALYSIS_FILTER_FILTER_H

#include "analysis/select/selection.h"
#include "comm/context.h"
#include "model/event_counts.h"
#include "model/trace.h"

typedef struct {
    const rf_selection *selection; /* its patterns count */
    double min_duration;           /* seconds */
    bool drops_messages;
} rf_call_filter;

/* Puts the selection into each location's metadata, if there is one. `ranks` may be NULL. */
void rf_filter_record(rf_trace *trace, const rf_metadata *options, const rf_ranges *ranks,
                      const rf_selection *selection);

/* Leaves only the selected threads of `ranks`, or of all if that is NULL. They keep their numbers.
 */
void rf_filter_locations(rf_trace *trace, const rf_ranges *ranks, const rf_selection *selection);

/*
 * Counts what is read, and balances the stacks as a replay does. Unless `may_step_back`, an event
 * that is earlier than one before it gets that one's time. Unless `keeps_task_stacks`, a task
 * leaves its calls when it is suspended and enters them when it resumes, so that all calls nest.
 */
void rf_repair_trace(rf_trace *trace, bool may_step_back, bool keeps_task_stacks,
                     rf_event_counts *event_counts);

/* Gives the regions their new names. Those that get the same become one. */
void rf_filter_names(rf_trace *trace, const rf_renaming *renaming);

/* Removes calls; what ran inside one moves up to its caller. Warns of patterns that fit nothing. */
void rf_filter_calls(rf_trace *trace, rf_call_filter filter, rf_event_counts *event_counts,
                     rf_log *log);

/*
 * Collective. Cuts calls, teams and collectives off at the edges of the window. A message with one
 * end outside the window is removed altogether, since viewers pair the ends by their order.
 */
bool rf_filter_time(const rf_comm *comm, rf_trace *trace, rf_window window,
                    rf_event_counts *event_counts, rf_error *error);

/* The tick at an edge of a window. */
uint64_t rf_filter_tick_at(const rf_trace *trace, double seconds);

/* Collective. Gives both ends of each message the same id, in place of their requests. */
bool rf_arrows_mark(const rf_comm *comm, rf_trace *trace, rf_event_counts *event_counts,
                    rf_error *error);

#endif
