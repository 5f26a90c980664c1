#include "report/views/view.h"

#include "base/memory.h"
#include "parallel/arrange.h"
#include "report/views/region_views.h"
#include "report/views/run_views.h"
#include "report/views/sample_view.h"
#include "report/views/tree_view.h"
#include "report/views/wait_views.h"

#include <math.h>

/* clang-format off */
const rf_view *const rf_views[] = {
    &rf_view_flat,
    &rf_view_tree,
    &rf_view_locations,
    &rf_view_clusters,
    &rf_view_counters,
    &rf_view_methods,
    &rf_view_unattributed,
    &rf_view_overhead,
    &rf_view_messages,
    &rf_view_message_sizes,
    &rf_view_findings,
    &rf_view_efficiency,
    &rf_view_waits,
    &rf_view_causes,
    &rf_view_critical_path,
    &rf_view_timeline,
    &rf_view_clocks,
    &rf_view_samples,
    &rf_view_metadata,
    &rf_view_inputs,
    NULL,
};
/* clang-format on */

const rf_view *rf_view_find(const char *name, rf_error *error)
{
    rf_buffer names = {0};

    for (const rf_view *const *view = rf_views; *view; view++) {
        if (strcmp((*view)->name, name) == 0) {
            rf_buffer_release(&names);
            return *view;
        }
        rf_buffer_print(&names, "%s%s", names.length > 0 ? ", " : "", (*view)->name);
    }
    rf_error_set(error, RF_WRONG_USAGE, "--view cannot be '%s'; choose from %s", name,
                 rf_buffer_text(&names));
    rf_buffer_release(&names);
    return NULL;
}

static bool sort_and_cut(const rf_view *view, const rf_view_request *request, rf_table *table,
                         rf_error *error)
{
    const char *sort = request->sort ? request->sort : view->default_sort;
    size_t percent = rf_table_find_column(table, "percent");
    size_t count = rf_table_row_count(table);

    if (sort && !rf_table_sort(table, sort, error)) {
        return false;
    }
    if (request->top.percent > 0 && percent == table->column_count) {
        return rf_fail_usage(error, "the view '%s' has no shares; give --top a number of rows",
                             view->name);
    }
    bool *keep = rf_allocate(count, sizeof *keep);

    for (size_t row = 0; row < count; row++) {
        double share = percent < table->column_count ? rf_table_row(table, row)[percent].real : NAN;

        keep[row] = rf_top_keeps(request->top, row, share);
    }
    rf_table_fold(table, keep, view->summed ? view->summed : (const char *const[]){NULL});
    free(keep);
    return true;
}

static bool arrange(const rf_view *view, const rf_view_request *request, rf_table *table,
                    rf_error *error)
{
    return view->arrange ? view->arrange(request, table, error)
                         : sort_and_cut(view, request, table, error);
}

bool rf_view_make(const rf_view *view, const rf_view_request *request, rf_table *table,
                  rf_error *error)
{
    bool is_first = rf_comm_is_first(request->comm);
    const char *lacking = view->lacks ? view->lacks(request->summary) : NULL;
    bool ok = true;

    if (lacking) {
        *table = (rf_table){0};
        return rf_fail(error, "the view '%s' needs %s", view->name, lacking);
    }
    *table = is_first || view->is_collective ? view->build(request) : (rf_table){0};
    if (view->is_collective) {
        rf_gather_table(request->comm, table);
    }
    if (is_first) {
        ok = arrange(view, request, table, error);
        if (request->is_for_people && view->columns_for_people) {
            rf_table_keep_columns(table, view->columns_for_people);
        }
    }
    return rf_comm_agree(request->comm, ok, error);
}

bool rf_view_check(const rf_view *view, const char *sort, rf_top top, rf_error *error)
{
    rf_comm *alone = rf_comm_create_single();
    rf_summary empty = {0};
    rf_view_request request = {.comm = alone, .summary = &empty, .sort = sort, .top = top};

    rf_metrics_add_time(&empty.profile.metrics);
    rf_table table = view->build(&request);
    bool ok = arrange(view, &request, &table, error);

    rf_table_release(&table);
    rf_summary_release(&empty);
    rf_comm_destroy(alone);
    return ok;
}
