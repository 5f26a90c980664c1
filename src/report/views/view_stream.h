/* Views of the tables that grow with the run. No process holds all their rows at once. */
#ifndef RF_REPORT_VIEWS_VIEW_STREAM_H
#define RF_REPORT_VIEWS_VIEW_STREAM_H

#include "report/render.h"
#include "report/views/view.h"

typedef struct {
    void (*take)(void *state, const rf_table *rows);
    void *state;
} rf_row_sink;

/*
 * Collective. Calls `build` for each batch of `part`, with a summary whose profile holds only that
 * batch. The first process hands the rows of all processes to `sink`, in order. Its first call
 * gives the columns, and the rows that belong to no location. See rf_batches_check() afterwards.
 */
void rf_view_stream_walk(const rf_view_request *request, rf_summary_parts part,
                         rf_table (*build)(const rf_view_request *request), rf_row_sink sink);

/*
 * Collective. Prints a view that `is_streamed` to `out`, after `heading`. Only the first process
 * has those two. Nothing is printed if the summary turns out to be damaged.
 */
bool rf_view_stream_print(const rf_view *view, const rf_view_request *request, rf_style style,
                          const char *heading, FILE *out, rf_error *error);

#endif
