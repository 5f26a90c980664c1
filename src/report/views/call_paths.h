/*
 * The call paths in a view's cells. A cell holds its node's number until the rows are chosen,
 * because the text of all paths grows with the square of the depth.
 */
#ifndef RF_REPORT_VIEWS_CALL_PATHS_H
#define RF_REPORT_VIEWS_CALL_PATHS_H

#include "report/path_text.h"
#include "report/views/view.h"

typedef struct {
    const rf_view_request *request;
    const char *const *columns;
    rf_path_text text;
    bool can_pass_limit;  /* If not, there is no need to count. */
    uint64_t deep_frames; /* counted so far */
} rf_call_paths;

/* Fills the next cell, which is in one of the view's `path_columns`. RF_NONE leaves it empty. */
void rf_call_paths_put(rf_table *table, uint32_t node);

rf_call_paths rf_call_paths_create(const rf_view *view, const rf_view_request *request);
void rf_call_paths_release(rf_call_paths *paths);

/* Whether the rows are sorted by a path, which must then be spelled out first. */
bool rf_call_paths_decide_order(const rf_call_paths *paths);

/* Counts the paths of these rows towards the limit. Returns whether it still holds. */
bool rf_call_paths_count(rf_call_paths *paths, const rf_table *table);

/* Fails if what was counted passes the limit. */
bool rf_call_paths_check(const rf_call_paths *paths, rf_error *error);

/* Replaces the numbers with the paths. For people, a long path loses its middle. */
void rf_call_paths_spell(const rf_call_paths *paths, rf_table *table);

#endif
