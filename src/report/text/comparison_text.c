#include "report/text/comparison_text.h"

#include "base/memory.h"
#include "base/sort.h"
#include "base/units.h"
#include "model/deep_frames.h"
#include "report/path_text.h"
#include "report/render.h"
#include "report/text/caveats.h"

#include <math.h>

enum { ROWS_SHOWN = 10, LINE_WIDTH = 132, NAME_WIDTH = 60 };

#define ROUNDING 0.005

static double before_of(const rf_difference *change, bool is_path)
{
    return is_path ? change->before.inclusive : change->before.exclusive;
}

static double after_of(const rf_difference *change, bool is_path)
{
    return is_path ? change->after.inclusive : change->after.exclusive;
}

static double difference_of(const rf_difference *change, bool is_path)
{
    return after_of(change, is_path) - before_of(change, is_path);
}

static void print_row_name(const rf_series *series, bool is_path, uint32_t row, rf_buffer *out)
{
    if (is_path) {
        rf_tree_print_path(&series->tree, &series->regions, row, " => ", out);
    } else {
        rf_buffer_append_text(out, series->regions.items[row].name);
    }
}

static void put_change(const rf_comparison *comparison, bool is_path, uint32_t row,
                       const char *name, bool is_human_readable, rf_table *table)
{
    const rf_series *series = &comparison->series;
    const rf_difference *change = is_path ? &comparison->nodes[row] : &comparison->regions[row];
    uint32_t id = is_path ? series->tree.nodes[row].region : row;
    const rf_region *region = &series->regions.items[id];

    rf_table_put_text(table, name);
    rf_table_put_text(table, region->module);
    rf_table_put_real(table, before_of(change, is_path));
    rf_table_put_real(table, after_of(change, is_path));
    rf_table_put_real(table, difference_of(change, is_path));
    rf_table_put_real(table,
                      rf_units_percent(difference_of(change, is_path), before_of(change, is_path)));
    rf_table_put_real(table, change->p_value);
    rf_table_put_text(table, rf_comparison_verdict_name(change->verdict));
    rf_table_put_integer(table, change->is_regression);
    rf_table_put_integer(table, region->additive && !rf_series_is_apart(series, id));
    if (is_path) {
        rf_table_put_text(table, rf_tree_kind_name(series->has_estimated_run ? RF_TREE_ESTIMATED
                                                                             : RF_TREE_EXACT));
    }
    rf_table_put_real(table, change->slowest_before);
    rf_table_put_real(table, change->slowest_after);
    rf_table_put_text(table, is_human_readable && change->reason == RF_REASON_THRESHOLD
                                 ? ""
                                 : rf_comparison_reason_text(change->reason));
}

static rf_table create_table(const rf_series *series, bool of_paths)
{
    const rf_column columns[] = {
        {"name", RF_COLUMN_TEXT},
        {"module", RF_COLUMN_TEXT},
        {"before", RF_COLUMN_REAL, series->unit},
        {"after", RF_COLUMN_REAL, series->unit},
        {"difference", RF_COLUMN_REAL, series->unit},
        {"change", RF_COLUMN_REAL, "%"},
        {"p_value", RF_COLUMN_REAL},
        {"verdict", RF_COLUMN_TEXT},
        {"regression", RF_COLUMN_INTEGER},
        {"additive", RF_COLUMN_INTEGER},
        {"tree_kind", RF_COLUMN_TEXT},
    };
    rf_table table = rf_table_create("diff", columns, RF_COUNT_OF(columns) - !of_paths);

    rf_table_add_column(&table, (rf_column){"slowest_before", RF_COLUMN_REAL, series->unit});
    rf_table_add_column(&table, (rf_column){"slowest_after", RF_COLUMN_REAL, series->unit});
    rf_table_add_column(&table, (rf_column){"reason", RF_COLUMN_TEXT});
    return table;
}

/* A row that samples merely happened to miss on one side has not changed. */
static bool has_changed(const rf_difference *change)
{
    return change->verdict != RF_UNCHANGED && change->reason != RF_REASON_FEW_SAMPLES &&
           change->reason != RF_REASON_THRESHOLD;
}

/* The difference that a row's verdict rests on. */
static double weight_of(const rf_difference *change, bool is_path)
{
    return change->reason == RF_REASON_SLOWEST_RANK ? change->slowest_after - change->slowest_before
                                                    : difference_of(change, is_path);
}

/* The regions or nodes of a table, the largest change first. */
typedef struct {
    uint32_t *ids;
    bool *keep; /* The others are folded into one row. */
    size_t count;
} chosen_rows;

static chosen_rows choose_rows(const rf_comparison *comparison, bool of_paths, rf_top top,
                               bool only_changed)
{
    const rf_difference *changes = of_paths ? comparison->nodes : comparison->regions;
    size_t count = of_paths ? comparison->series.tree.count : comparison->series.regions.count;
    double *sizes = rf_allocate(count, sizeof *sizes);

    for (size_t row = 0; row < count; row++) {
        sizes[row] = fabs(weight_of(&changes[row], of_paths));
    }
    chosen_rows rows = {rf_sort_order_descending(sizes, count), rf_allocate(count, sizeof(bool))};

    for (size_t i = 0; i < count; i++) {
        uint32_t id = rows.ids[i];

        if (!only_changed || has_changed(&changes[id])) {
            rows.keep[rows.count] = rf_reshape_top_keeps(
                top, rows.count, rf_units_percent(sizes[id], comparison->total.before.inclusive));
            rows.ids[rows.count++] = id;
        }
    }
    free(sizes);
    return rows;
}

bool rf_comparison_text_check_paths(const rf_comparison *comparison, rf_top top, rf_error *error)
{
    chosen_rows rows = choose_rows(comparison, true, top, false);
    uint32_t *depths = rf_tree_depths(&comparison->series.tree);
    uint64_t count = 0;

    for (size_t i = 0; i < rows.count; i++) {
        count += rows.keep[i] ? rf_deep_frames(depths[rows.ids[i]]) : 0;
    }
    free(depths);
    free(rows.ids);
    free(rows.keep);
    return rf_deep_frames_check(count, "this table", RF_FOLD_OR "keep fewer rows with --top",
                                error);
}

static rf_table build_table(const rf_comparison *comparison, bool of_paths, rf_top top,
                            bool is_human_readable, bool only_changed)
{
    const rf_series *series = &comparison->series;
    rf_table table = create_table(series, of_paths);
    chosen_rows rows = choose_rows(comparison, of_paths, top, only_changed);
    rf_path_text paths = rf_path_text_create(&series->tree, &series->regions, is_human_readable);
    rf_buffer name = {0};

    for (size_t i = 0; i < rows.count; i++, name.length = 0) {
        /* A row that will be folded away gets no name, which for a deep path is long. */
        if (rows.keep[i] && of_paths) {
            rf_path_text_print(&paths, rows.ids[i], &name);
        } else if (rows.keep[i]) {
            rf_buffer_append_text(&name, series->regions.items[rows.ids[i]].name);
        }
        put_change(comparison, of_paths, rows.ids[i], rf_buffer_text(&name), is_human_readable,
                   &table);
    }
    /* Inclusive values overlap, so they have no more of a sum than ratios have. */
    bool has_sums = !of_paths && series->aggregation == RF_AGGREGATION_SUM;
    const char *const summed[] = {has_sums ? "before" : NULL, "after", "difference", NULL};

    rf_reshape_fold(&table, rows.keep, summed);
    rf_buffer_release(&name);
    rf_path_text_release(&paths);
    free(rows.ids);
    free(rows.keep);
    return table;
}

static void trim_for_humans(const rf_comparison *comparison, rf_table *table)
{
    size_t column = rf_reshape_find_column(table, "reason");
    bool has_reasons = false;

    for (size_t row = 0; row < rf_table_row_count(table); row++) {
        has_reasons |= *rf_table_row(table, row)[column].text != '\0';
    }
    rf_reshape_keep_columns(table,
                            (const char *const[]){"before", "after", "difference", "change",
                                                  comparison->is_tested ? "p_value" : "", "verdict",
                                                  has_reasons ? "reason" : "", "name", NULL});
}

rf_table rf_comparison_text_table(const rf_comparison *comparison, bool of_paths, rf_top top,
                                  bool is_human_readable)
{
    rf_table table = build_table(comparison, of_paths, top, is_human_readable, false);

    if (is_human_readable) {
        trim_for_humans(comparison, &table);
    }
    return table;
}

static void print_change(const rf_comparison *comparison, double before, double after,
                         rf_buffer *out)
{
    rf_buffer_append_text(out, " went from ");
    rf_render_quantity(before, comparison->series.unit, out);
    rf_buffer_append_text(out, " to ");
    rf_render_quantity(after, comparison->series.unit, out);
    if (before != 0) {
        rf_buffer_print(out, " (%+.1f%%)", rf_units_percent(after - before, before));
    }
}

static uint32_t find_worst(const rf_difference *changes, size_t count, bool is_path)
{
    uint32_t worst = RF_NONE;

    for (uint32_t row = 0; changes && row < count; row++) {
        if (changes[row].is_regression &&
            (worst == RF_NONE ||
             weight_of(&changes[row], is_path) > weight_of(&changes[worst], is_path))) {
            worst = row;
        }
    }
    return worst;
}

void rf_comparison_text_print_worst_regression(const rf_comparison *comparison, rf_buffer *out)
{
    const rf_series *series = &comparison->series;
    uint32_t region = find_worst(comparison->regions, series->regions.count, false);
    uint32_t node = find_worst(comparison->nodes, series->tree.count, true);
    const rf_difference *change = &comparison->total;
    rf_buffer name = {0};

    if (region != RF_NONE || node != RF_NONE) {
        print_row_name(series, region == RF_NONE, region == RF_NONE ? node : region, &name);
        change = region == RF_NONE ? &comparison->nodes[node] : &comparison->regions[region];
    } else if (comparison->total.is_regression) {
        rf_buffer_append_text(&name, "the total");
    } else if (comparison->elapsed.is_regression) {
        rf_buffer_append_text(&name, "the elapsed time");
        change = &comparison->elapsed;
    } else {
        rf_buffer_append_text(&name, "the slowest rank's total");
        change = &comparison->slowest;
    }
    rf_render_name(rf_buffer_text(&name), NAME_WIDTH, out);
    if (change->reason == RF_REASON_SLOWEST_RANK) {
        rf_buffer_append_text(out, " on its slowest rank");
        print_change(comparison, change->slowest_before, change->slowest_after, out);
    } else {
        print_change(comparison, before_of(change, region == RF_NONE),
                     after_of(change, region == RF_NONE), out);
    }
    rf_buffer_release(&name);
}

static void print_side(const char *label, const rf_series_run *runs, size_t count, rf_buffer *out)
{
    rf_buffer_append_text(out, label);
    rf_render_name(runs->name, NAME_WIDTH, out);
    if (count > 1) {
        rf_buffer_print(out, " and %zu more", count - 1);
    }
    rf_buffer_print(out, " (%zu rank%s)\n", runs->ranks, rf_plural(runs->ranks));
}

/* Ends a sentence on the whole run. One that grew past the threshold says why that is no alarm. */
static void print_whole(const rf_comparison *comparison, const rf_difference *change,
                        rf_buffer *out)
{
    print_change(comparison, change->before.inclusive, change->after.inclusive, out);
    if (change->reason > RF_REASON_SMALL_SHARE && change->reason != RF_REASON_NO_LONGER) {
        rf_buffer_print(out, ": %s", rf_comparison_reason_text(change->reason));
    }
    rf_buffer_append_text(out, ".\n");
}

/* False for NaN, and if the two would read alike. */
static bool tells_more(const rf_difference *change, const rf_difference *said)
{
    return fabs(change->before.inclusive - said->before.inclusive) >
               ROUNDING * said->before.inclusive ||
           fabs(change->after.inclusive - said->after.inclusive) > ROUNDING * said->after.inclusive;
}

static void print_total(const rf_comparison *comparison, rf_buffer *out)
{
    const rf_series *series = &comparison->series;
    bool has_gpu = false;

    if (series->aggregation != RF_AGGREGATION_SUM) {
        rf_buffer_append_text(out, "The metric ");
        rf_render_name(series->metric, NAME_WIDTH, out);
        rf_buffer_append_text(out, " has no total.\n");
        return;
    }
    for (size_t region = 0; region < series->regions.count; region++) {
        has_gpu |= rf_series_is_apart(series, region);
    }
    rf_buffer_append_text(out, "The mean rank's ");
    rf_render_name(series->metric, NAME_WIDTH, out);
    print_whole(comparison, &comparison->total, out);
    if (tells_more(&comparison->slowest, &comparison->total)) {
        rf_buffer_append_text(out, "The slowest rank's");
        print_whole(comparison, &comparison->slowest, out);
    }
    if (tells_more(&comparison->elapsed, &comparison->slowest)) {
        rf_buffer_append_text(out, "The elapsed time");
        print_whole(comparison, &comparison->elapsed, out);
    }
    if (rf_series_has_threads(series)) {
        rf_buffer_append_text(out, "In each row, a rank's value is that of its busiest thread.\n");
    }
    if (has_gpu) {
        rf_buffer_append_text(
            out, "Regions that run on a GPU are of each rank's busiest stream, and in no total.\n");
    }
}

void rf_comparison_text_print_opening(const rf_comparison *comparison, rf_buffer *out)
{
    const rf_series *series = &comparison->series;

    print_side("Before: ", series->runs, comparison->before_count, out);
    print_side("After:  ", series->runs + comparison->before_count,
               series->run_count - comparison->before_count, out);
    print_total(comparison, out);
    if (comparison->regression_count > 0) {
        rf_buffer_print(out, "Regression past %g%%: ", 100 * comparison->threshold);
        rf_comparison_text_print_worst_regression(comparison, out);
        rf_buffer_append_text(out, ".\n");
    } else if (comparison->is_neutral) {
        rf_buffer_append_text(
            out, "More of this ratio may be good or bad, so no change is a regression.\n");
    } else {
        rf_buffer_print(out, "No regression past %g%%.\n", 100 * comparison->threshold);
    }
    if (rf_comparison_is_poorly_matched(comparison)) {
        rf_buffer_print(out, "Unmatched: " RF_COMPARISON_UNMATCHED ".\n",
                        100 * comparison->vanished_share, 100 * comparison->new_share);
    }
    if (!comparison->is_tested) {
        rf_buffer_append_text(out, "With one run a side, noise cannot be told from change.\n");
    }
    rf_caveats_print_series_selection(series, out);
    if (series->has_partial_run) {
        rf_buffer_append_text(out, RF_CAVEAT_SALVAGED "\n");
    }
}

void rf_comparison_text_print(const rf_comparison *comparison, rf_top top, FILE *out)
{
    top.count = top.count == 0 && top.percent == 0 ? ROWS_SHOWN : top.count;
    rf_table table = rf_comparison_text_table(comparison, false, top, true);
    rf_buffer opening = {0};

    rf_comparison_text_print_opening(comparison, &opening);
    fputs(rf_buffer_text(&opening), out);
    rf_buffer_release(&opening);
    fprintf(out, "\nRegions (exclusive, %s over ranks):\n", rf_series_noun(&comparison->series));
    rf_render(&table, RF_STYLE_TEXT, LINE_WIDTH, out);
    rf_table_release(&table);
    if (!comparison->nodes) {
        return;
    }
    table = build_table(comparison, true, top, true, true);
    trim_for_humans(comparison, &table);
    if (table.cell_count > 0) {
        fprintf(out, "\nCall paths that changed (inclusive%s):\n",
                comparison->series.has_estimated_run ? "; a tree is estimated" : "");
        rf_render(&table, RF_STYLE_TEXT, LINE_WIDTH, out);
    }
    rf_table_release(&table);
}
