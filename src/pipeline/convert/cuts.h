/*
 * Wrappers that make a trace fit a writer and a viewer. Each counts in `account`, which must
 * outlive the trace. All processes apply the same ones, in the order of this file.
 */
#ifndef RF_PIPELINE_CONVERT_CUTS_H
#define RF_PIPELINE_CONVERT_CUTS_H

#include "base/ranges.h"
#include "model/account.h"
#include "model/trace.h"
#include "parallel/context.h"

/* Whole names, or patterns as in the shell. */
typedef struct {
    const char **items;
    size_t count;
} rf_patterns;

/* All zeros keeps everything. */
typedef struct {
    rf_patterns include;
    rf_patterns exclude;
    double min_duration; /* seconds */
    bool drops_messages;
} rf_call_filter;

/* In seconds since the start of the trace. Either may be infinite. */
typedef struct {
    double start;
    double end; /* the first time that is left out */
} rf_window;

/* Leaves only the locations of these ranks, which keep their numbers. */
void rf_cut_ranks(rf_trace *trace, const rf_ranges *ranks);

/*
 * Counts what is read, and balances the stacks as a replay does. Unless `may_step_back`, an event
 * that is earlier than one before it gets that one's time.
 */
void rf_mend_trace(rf_trace *trace, bool may_step_back, rf_account *account);

/* Removes calls; what ran inside one moves up to its caller. Warns of patterns that fit nothing. */
void rf_cut_calls(rf_trace *trace, rf_call_filter filter, rf_account *account, rf_log *log);

/*
 * Collective. Shortens calls and collectives to the window. A message with one end outside it goes
 * whole, since viewers pair the ends by their order.
 */
bool rf_cut_time(const rf_comm *comm, rf_trace *trace, rf_window window, rf_account *account,
                 rf_error *error);

#endif
