/* The tables that `show` prints. A new view is one of these and a row in view.c. */
#ifndef RF_REPORT_VIEWS_VIEW_H
#define RF_REPORT_VIEWS_VIEW_H

#include "comm/comm.h"
#include "model/summary.h"
#include "model/summary_parts.h"
#include "report/reshape.h"

typedef struct {
    uint32_t *items;
    size_t count;
} rf_metric_list;

typedef struct {
    const rf_comm *comm;
    const rf_summary *summary;
    size_t metric;
    const char *sort; /* a column, or NULL for the view's own order */
    rf_top top;
    bool is_human_readable; /* fewer columns, and names dressed for reading */

    rf_metric_list
        listed;          /* If there are several, they stand side by side. The first is `metric`. */
    const bool *regions; /* Marks those that --region names, for a view that needs them. */

    /* rf_view_make() sets this; see metric_columns.h. */
    rf_metric_list columns;

    /* rf_view_make() sets these, to build and cut the rows of each device by themselves. */
    bool is_split;
    rf_device device;
} rf_view_request;

typedef struct {
    const char *name;
    const char *description;

    /*
     * Builds the rows. Only the root calls it, unless `is_collective`; each process then gives its
     * own rows.
     */
    rf_table (*build)(const rf_view_request *request);
    bool is_collective;

    /*
     * This names what the view needs of a stored summary, beyond the statistics of regions and the
     * diagnosis.
     */
    rf_summary_parts parts;

    /*
     * Whether the rows grow with the run. `parts` then names one part, which is not loaded, and
     * rf_view_stream_print() calls `build` for each batch of it.
     */
    bool is_streamed;

    /* Whether its rows hold the chosen metric, and follow the request's `device`. */
    bool has_devices;

    bool needs_region;

    /* May be NULL. Appends the lines that tell people how to read the table. */
    void (*introduce)(const rf_view_request *request, rf_buffer *out);

    /* May be NULL. Returns what the view needs and the run has not, or NULL. */
    const char *(*lacks)(const rf_summary *summary);

    /* May be NULL. Takes the place of sorting by one column and cutting at the top. */
    bool (*arrange)(const rf_view_request *request, rf_table *table, rf_error *error);

    const char *default_sort;         /* may be NULL */
    const char *const *summed;        /* columns that the remainder adds up; may be NULL */
    const char *const *human_columns; /* NULL for all */
    const char *const *path_columns;  /* those that rf_call_paths_put() fills; may be NULL */
} rf_view;

/* All views, ending in NULL. */
extern const rf_view *const rf_views[];

/* NULL, with a usage error, if there is none. */
const rf_view *rf_view_find(const char *name, rf_error *error);

/* Collective. Fails if the run lacks what the view needs, which only the first process can tell. */
bool rf_view_is_available(const rf_view *view, const rf_view_request *request, rf_error *error);

/*
 * Collective. Builds, sorts and cuts a view that is not streamed. The first process gets the rows.
 * The caller releases the table even on failure.
 */
bool rf_view_make(const rf_view *view, const rf_view_request *request, rf_table *table,
                  rf_error *error);

/* Whether rows of that device belong in the table that is being built. */
static inline bool rf_view_wants(const rf_view_request *request, rf_device device)
{
    return !request->is_split || request->device == device;
}

static inline const rf_metric *rf_view_metric(const rf_view_request *request)
{
    return &request->summary->profile.metrics.items[request->metric];
}

/*
 * Calls rf_reshape_fold() for a view with devices, but leaves out the columns that must not be
 * added: ratios, and percentages of two different totals.
 */
void rf_view_fold(const rf_view_request *request, rf_table *table, const bool *keep,
                  const char *const *summed);

/*
 * Checks that the view can be sorted and cut like this, by trying it on an empty run, which has all
 * columns.
 */
bool rf_view_check(const rf_view *view, const char *sort, rf_top top, rf_error *error);

#endif
