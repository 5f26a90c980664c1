/* The tables that `show` prints. A new view is one of these and a row in view.c. */
#ifndef RF_REPORT_VIEWS_VIEW_H
#define RF_REPORT_VIEWS_VIEW_H

#include "model/summary.h"
#include "parallel/comm.h"
#include "report/reshape.h"

typedef struct {
    const rf_comm *comm;
    const rf_summary *summary;
    size_t metric;
    const char *sort; /* a column, or NULL for the view's own order */
    rf_top top;
    bool is_for_people; /* fewer columns, and names dressed for reading */
} rf_view_request;

typedef struct {
    const char *name;
    const char *description;

    /* Called on the first process alone, unless `is_collective`; then rows may be on any. */
    rf_table (*build)(const rf_view_request *request);
    bool is_collective;

    /* May be NULL. Returns what the view needs and the run has not, or NULL. */
    const char *(*lacks)(const rf_summary *summary);

    /* May be NULL. Takes the place of sorting by one column and cutting at the top. */
    bool (*arrange)(const rf_view_request *request, rf_table *table, rf_error *error);

    const char *default_sort;              /* may be NULL */
    const char *const *summed;             /* columns that the remainder adds up; may be NULL */
    const char *const *columns_for_people; /* NULL for all */
} rf_view;

/* All views, ending in NULL. */
extern const rf_view *const rf_views[];

/* NULL, with a usage error, if there is none. */
const rf_view *rf_view_find(const char *name, rf_error *error);

/* Collective. The first process gets the rows. The caller releases the table in any case. */
bool rf_view_make(const rf_view *view, const rf_view_request *request, rf_table *table,
                  rf_error *error);

/* Whether the view can be sorted and cut like this. It tries an empty run, which has all columns.
 */
bool rf_view_check(const rf_view *view, const char *sort, rf_top top, rf_error *error);

#endif
