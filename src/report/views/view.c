#include "report/views/view.h"

#include "analysis/unify/redistribute.h"
#include "base/memory.h"
#include "model/batches.h"
#include "model/gpu_regions.h"
#include "report/views/call_paths.h"
#include "report/views/call_views.h"
#include "report/views/gpu_views.h"
#include "report/views/host_view.h"
#include "report/views/metric_columns.h"
#include "report/views/region_views.h"
#include "report/views/run_views.h"
#include "report/views/sample_view.h"
#include "report/views/tree_view.h"
#include "report/views/wait_views.h"

#include <assert.h>
#include <math.h>

/* clang-format off */
const rf_view *const rf_views[] = {
    &rf_view_flat,
    &rf_view_tree,
    &rf_view_callers,
    &rf_view_callees,
    &rf_view_locations,
    &rf_view_hosts,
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
    &rf_view_delays,
    &rf_view_critical_path,
    &rf_view_gpu,
    &rf_view_launches,
    &rf_view_stragglers,
    &rf_view_steps,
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

/* The names, ending in NULL, that `test` accepts. The caller frees the list. */
static const char **filter_columns(const rf_view_request *request, const char *const *names,
                                   bool (*test)(const rf_view_request *request, const char *name))
{
    size_t count = 0;

    while (names[count]) {
        count++;
    }
    const char **kept = rf_allocate_zeroed(count + 1, sizeof *kept);

    for (count = 0; *names; names++) {
        if (test(request, *names)) {
            kept[count++] = *names;
        }
    }
    return kept;
}

static bool can_be_added(const rf_view_request *request, const char *column)
{
    static const char *const of_metric[] = {"inclusive", "exclusive", "gpu_exclusive", "percent",
                                            NULL};

    if (!rf_metric_is_sum(rf_view_metric(request))) {
        return !rf_text_is_among(column, of_metric);
    }
    return strcmp(column, "percent") != 0 || request->is_split ||
           !rf_location_table_has_both_devices(&request->summary->location_table);
}

void rf_view_fold(const rf_view_request *request, rf_table *table, const bool *keep,
                  const char *const *summed)
{
    const char **added = filter_columns(request, summed, can_be_added);
    size_t count = rf_table_row_count(table);
    rf_words names = {0};

    rf_words_add_all(&names, added);
    rf_metric_columns_list_summed(request, &names);
    rf_reshape_fold(table, keep, names.count > 0 ? (const char *const *)names.items : added);
    if (count > 0 && memchr(keep, false, count)) {
        rf_metric_columns_evaluate(request, table, rf_table_row_count(table) - 1);
    }
    rf_words_release(&names);
    free(added);
}

static bool is_worth_showing(const rf_view_request *request, const char *column)
{
    static const char *const of_sums[] = {"percent", "work", "relative", "work_max", "mpi", NULL};
    static const char *const of_ranks[] = {"rank_mean", "rank_max", "imbalance", "top_rank", NULL};
    const rf_location_table *location_table = &request->summary->location_table;
    bool is_sum = rf_metric_is_sum(rf_view_metric(request));

    if (rf_text_is_among(column, of_ranks)) {
        return location_table->rank_count > 1;
    }
    if (strcmp(column, "thread_imbalance") == 0) {
        /* The threads and streams that drive a GPU are no team that shares its work. */
        return is_sum && rf_location_table_count(location_table, RF_LOCATION_THREAD) > 0 &&
               !rf_gpu_regions_hide_waits(&request->summary->profile.regions);
    }
    if (strcmp(column, "launched") == 0) {
        return request->metric == 0 &&
               rf_rank_tables_have_launches(&request->summary->profile.by_rank);
    }
    if (strcmp(column, "device") == 0) {
        return request->is_split;
    }
    return is_sum || !rf_text_is_among(column, of_sums);
}

static bool sort_and_cut(const rf_view *view, const rf_view_request *request, rf_table *table,
                         rf_error *error)
{
    const char *sort = request->sort ? request->sort : view->default_sort;
    size_t percent = rf_reshape_find_column(table, "percent");
    size_t count = rf_table_row_count(table);

    if (sort && !rf_reshape_sort(table, sort, error)) {
        return false;
    }
    if (request->top.percent > 0 && percent == table->column_count) {
        return rf_fail_usage(error, "the view '%s' has no shares; give --top a number of rows",
                             view->name);
    }
    bool *keep = rf_allocate(count, sizeof *keep);

    for (size_t row = 0; row < count; row++) {
        double share = percent < table->column_count ? rf_table_row(table, row)[percent].real : NAN;

        keep[row] = rf_reshape_top_keeps(request->top, row, share);
    }
    if (view->has_devices) {
        rf_view_fold(request, table, keep, view->summed);
    } else {
        rf_reshape_fold(table, keep, view->summed ? view->summed : (const char *const[]){NULL});
    }
    free(keep);
    return true;
}

static bool arrange(const rf_view *view, const rf_view_request *request, rf_table *table,
                    rf_error *error)
{
    if (view->has_devices && request->top.percent > 0 &&
        !rf_metric_is_sum(rf_view_metric(request))) {
        return rf_fail_usage(error, "the metric '%s' has no shares; give --top a number of rows",
                             rf_view_metric(request)->name);
    }
    return view->arrange ? view->arrange(request, table, error)
                         : sort_and_cut(view, request, table, error);
}

static void keep_human_columns(const rf_view *view, const rf_view_request *request, rf_table *table)
{
    if (!view->has_devices) {
        rf_reshape_keep_columns(table, view->human_columns);
        return;
    }
    const char **shown = filter_columns(request, view->human_columns, is_worth_showing);
    rf_words names = {0};

    rf_words_add_all(&names, shown);
    rf_metric_columns_list_shown(request, true, &names);
    rf_metric_columns_list_shown(request, false, &names);
    rf_reshape_keep_columns(table, (const char *const *)names.items);
    rf_words_release(&names);
    free(shown);
}

/* Which value stands for a row when several metrics share a table. */
static bool shows_inclusive(const rf_view *view)
{
    return view == &rf_view_tree ||
           (view->default_sort && !strcmp(view->default_sort, "inclusive"));
}

/* Drops the operands of formulas. For people, the listed metrics replace the first one's details.
 */
static void keep_listed_metrics(const rf_view *view, const rf_view_request *request,
                                rf_table *table)
{
    static const char *const details[] = {"inclusive", "exclusive",        "rank_mean",
                                          "rank_max",  "imbalance",        "top_rank",
                                          "work_max",  "thread_imbalance", NULL};
    bool is_brief = request->is_human_readable && request->listed.count > 1;
    bool has_inclusive = rf_reshape_find_column(table, "inclusive") < table->column_count;
    rf_words names = {0};

    for (size_t i = 0; i < table->column_count; i++) {
        const char *name = table->columns[i].name;

        if (!strchr(name, ':') && !(is_brief && rf_text_is_among(name, details))) {
            rf_words_add(&names, "%s", name);
        }
    }
    if (has_inclusive && (!is_brief || shows_inclusive(view))) {
        rf_metric_columns_list_shown(request, true, &names);
    }
    if (!is_brief || !shows_inclusive(view)) {
        rf_metric_columns_list_shown(request, false, &names);
    }
    rf_reshape_keep_columns(table, (const char *const *)names.items);
    rf_words_release(&names);
}

/* Samples count no calls, and a 0 would say that there were none. */
static void drop_uncounted_calls(const rf_summary *summary, rf_table *table)
{
    const char **names = rf_allocate_zeroed(table->column_count + 1, sizeof *names);
    size_t count = 0;

    for (size_t i = 0; i < table->column_count; i++) {
        if (summary->regions.total_calls > 0 || strcmp(table->columns[i].name, "calls") != 0) {
            names[count++] = table->columns[i].name;
        }
    }
    if (count < table->column_count) {
        rf_reshape_keep_columns(table, names);
    }
    free(names);
}

static void choose_columns(const rf_view *view, const rf_view_request *request, rf_table *table)
{
    if (request->is_human_readable && view->human_columns) {
        keep_human_columns(view, request, table);
    }
    if (request->is_human_readable) {
        drop_uncounted_calls(request->summary, table);
    }
    if (request->columns.count > 0) {
        keep_listed_metrics(view, request, table);
    }
}

/* The row that others were folded into is of the same device as they. */
static void name_device(const rf_view_request *request, rf_table *table)
{
    size_t column = rf_reshape_find_column(table, "device");

    if (request->is_split && column < table->column_count && table->cell_count > 0) {
        rf_table_row(table, rf_table_row_count(table) - 1)[column].text =
            rf_device_name(request->device);
    }
}

static bool spell_paths(rf_call_paths *paths, rf_table *table, rf_error *error)
{
    if (rf_call_paths_count(paths, table)) {
        rf_call_paths_spell(paths, table);
    }
    return rf_call_paths_check(paths, error);
}

static bool arrange_with_paths(const rf_view *view, const rf_view_request *request, rf_table *table,
                               rf_error *error)
{
    rf_call_paths paths = rf_call_paths_create(view, request);
    bool ok = rf_call_paths_decide_order(&paths)
                  ? spell_paths(&paths, table, error) && arrange(view, request, table, error)
                  : arrange(view, request, table, error) && spell_paths(&paths, table, error);

    rf_call_paths_release(&paths);
    return ok;
}

/* Collective. */
static bool make_table(const rf_view *view, const rf_view_request *request, rf_table *table,
                       rf_error *error)
{
    bool is_root = rf_comm_is_root(request->comm);
    bool ok = true;

    *table = is_root || view->is_collective ? view->build(request) : (rf_table){0};
    if (view->is_collective) {
        rf_redistribute_gather_table(request->comm, table);
    }
    if (is_root) {
        rf_metric_columns_evaluate(request, table, 0);
        ok = arrange_with_paths(view, request, table, error);
        name_device(request, table);
        choose_columns(view, request, table);
    }
    return rf_comm_agree(request->comm, rf_batches_check(request->summary, error) && ok, error);
}

/* Collective. The threads' rows come first, and then the GPU streams'. */
static bool make_split_table(const rf_view *view, rf_view_request request, rf_table *table,
                             rf_error *error)
{
    rf_table on_gpu = {0};
    rf_buffer rows = {0};

    request.is_split = true;
    request.device = RF_DEVICE_CPU;
    bool ok = make_table(view, &request, table, error);

    request.device = RF_DEVICE_GPU;
    ok = ok && make_table(view, &request, &on_gpu, error);
    if (ok && rf_comm_is_root(request.comm)) {
        rf_table_pack_rows(&on_gpu, &rows);
        rf_table_append_rows(table, rf_buffer_span(&rows));
    }
    rf_buffer_release(&rows);
    rf_table_release(&on_gpu);
    return ok;
}

bool rf_view_is_available(const rf_view *view, const rf_view_request *request, rf_error *error)
{
    const char *lacking =
        view->lacks && rf_comm_is_root(request->comm) ? view->lacks(request->summary) : NULL;
    bool ok = !lacking || rf_fail(error, "the view '%s' needs %s", view->name, lacking);

    return rf_comm_follow_root(request->comm, ok, error);
}

bool rf_view_make(const rf_view *view, const rf_view_request *request, rf_table *table,
                  rf_error *error)
{
    assert(!view->is_streamed);
    if (!rf_view_is_available(view, request, error)) {
        *table = (rf_table){0};
        return false;
    }
    rf_view_request planned = *request;
    bool is_split = view->has_devices && request->is_human_readable &&
                    rf_metric_is_sum(rf_view_metric(request)) &&
                    rf_location_table_has_both_devices(&request->summary->location_table);

    if (view->has_devices) {
        planned.columns = rf_metric_columns_plan(request);
    }
    bool ok = is_split ? make_split_table(view, planned, table, error)
                       : make_table(view, &planned, table, error);

    free(planned.columns.items);
    return ok;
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
