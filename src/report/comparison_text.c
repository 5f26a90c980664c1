#include "report/comparison_text.h"

#include "base/memory.h"
#include "base/sort.h"
#include "base/units.h"
#include "report/caveats.h"
#include "report/render.h"

#include <math.h>

enum { ROWS_SHOWN = 10, LINE_WIDTH = 132, NAME_WIDTH = 60 };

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

static const rf_region *print_row_name(const rf_series *series, bool is_path, uint32_t row,
                                       rf_buffer *out)
{
    if (is_path) {
        rf_tree_print_path(&series->tree, &series->regions, row, " => ", out);
        return &series->regions.items[series->tree.nodes[row].region];
    }
    rf_buffer_append_text(out, series->regions.items[row].name);
    return &series->regions.items[row];
}

static void put_change(const rf_comparison *comparison, bool is_path, uint32_t row, rf_table *table)
{
    const rf_series *series = &comparison->series;
    const rf_difference *change = is_path ? &comparison->nodes[row] : &comparison->regions[row];
    rf_buffer name = {0};
    const rf_region *region = print_row_name(series, is_path, row, &name);

    rf_table_put_text(table, rf_buffer_text(&name));
    rf_table_put_text(table, region->module);
    rf_table_put_real(table, before_of(change, is_path));
    rf_table_put_real(table, after_of(change, is_path));
    rf_table_put_real(table, difference_of(change, is_path));
    rf_table_put_real(table,
                      rf_percent(difference_of(change, is_path), before_of(change, is_path)));
    rf_table_put_real(table, change->p_value);
    rf_table_put_text(table, rf_verdict_name(change->verdict));
    rf_table_put_integer(table, change->is_regression);
    rf_table_put_integer(table, region->additive);
    if (is_path) {
        rf_table_put_text(table, rf_tree_kind_name(series->has_estimated_run ? RF_TREE_ESTIMATED
                                                                             : RF_TREE_EXACT));
    }
    rf_buffer_release(&name);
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

    return rf_table_create("diff", columns, RF_COUNT_OF(columns) - !of_paths);
}

/* Rows that are unchanged by their verdict are left out if `only_changed`. */
static rf_table build_table(const rf_comparison *comparison, bool of_paths, rf_top top,
                            bool only_changed)
{
    const rf_series *series = &comparison->series;
    const rf_difference *changes = of_paths ? comparison->nodes : comparison->regions;
    size_t count = of_paths ? series->tree.count : series->regions.count;
    rf_table table = create_table(series, of_paths);
    double *sizes = rf_allocate(count, sizeof *sizes);
    bool *keep = rf_allocate(count, sizeof *keep);
    size_t rows = 0;

    for (size_t row = 0; row < count; row++) {
        sizes[row] = fabs(difference_of(&changes[row], of_paths));
    }
    uint32_t *order = rf_sort_order_falling(sizes, count);

    for (size_t i = 0; i < count; i++) {
        if (!only_changed || changes[order[i]].verdict != RF_UNCHANGED) {
            put_change(comparison, of_paths, order[i], &table);
            keep[rows] = rf_top_keeps(
                top, rows, rf_percent(sizes[order[i]], comparison->total.before.inclusive));
            rows++;
        }
    }
    /* Inclusive values overlap, so they have no sum. */
    const char *const summed[] = {of_paths ? NULL : "before", "after", "difference", NULL};

    rf_table_fold(&table, keep, summed);
    free(order);
    free(keep);
    free(sizes);
    return table;
}

static void trim_for_people(const rf_comparison *comparison, rf_table *table)
{
    rf_table_keep_columns(table, (const char *const[]){"before", "after", "difference", "change",
                                                       comparison->is_tested ? "p_value" : "",
                                                       "verdict", "name", NULL});
}

rf_table rf_comparison_table(const rf_comparison *comparison, bool of_paths, rf_top top,
                             bool is_for_people)
{
    rf_table table = build_table(comparison, of_paths, top, false);

    if (is_for_people) {
        trim_for_people(comparison, &table);
    }
    return table;
}

static void print_change(const rf_comparison *comparison, const rf_difference *change, bool is_path,
                         rf_buffer *out)
{
    rf_print_quantity(before_of(change, is_path), comparison->series.unit, out);
    rf_buffer_append_text(out, " to ");
    rf_print_quantity(after_of(change, is_path), comparison->series.unit, out);
    if (before_of(change, is_path) != 0) {
        rf_buffer_print(out, " (%+.1f%%)",
                        rf_percent(difference_of(change, is_path), before_of(change, is_path)));
    }
}

static uint32_t find_worst(const rf_difference *changes, size_t count, bool is_path)
{
    uint32_t worst = RF_NONE;

    for (uint32_t row = 0; changes && row < count; row++) {
        if (changes[row].is_regression &&
            (worst == RF_NONE ||
             difference_of(&changes[row], is_path) > difference_of(&changes[worst], is_path))) {
            worst = row;
        }
    }
    return worst;
}

void rf_print_worst_regression(const rf_comparison *comparison, rf_buffer *out)
{
    const rf_series *series = &comparison->series;
    uint32_t region = find_worst(comparison->regions, series->regions.count, false);
    uint32_t node = find_worst(comparison->nodes, series->tree.count, true);
    const rf_difference *change = &comparison->total;
    rf_buffer name = {0};

    if (region != RF_NONE || node != RF_NONE) {
        print_row_name(series, region == RF_NONE, region == RF_NONE ? node : region, &name);
        change = region == RF_NONE ? &comparison->nodes[node] : &comparison->regions[region];
    } else {
        rf_buffer_append_text(&name, "the total");
    }
    rf_print_name(rf_buffer_text(&name), NAME_WIDTH, out);
    rf_buffer_append_text(out, " went from ");
    print_change(comparison, change, region == RF_NONE, out);
    rf_buffer_release(&name);
}

static void print_side(const char *label, const rf_series_run *runs, size_t count, rf_buffer *out)
{
    rf_buffer_append_text(out, label);
    rf_print_name(runs->name, NAME_WIDTH, out);
    if (count > 1) {
        rf_buffer_print(out, " and %zu more", count - 1);
    }
    rf_buffer_print(out, " (%zu rank%s)\n", runs->ranks, rf_plural(runs->ranks));
}

void rf_print_comparison_opening(const rf_comparison *comparison, rf_buffer *out)
{
    const rf_series *series = &comparison->series;

    print_side("Before: ", series->runs, comparison->before_count, out);
    print_side("After:  ", series->runs + comparison->before_count,
               series->run_count - comparison->before_count, out);
    rf_buffer_append_text(out, "The mean location's ");
    rf_print_name(series->metric, NAME_WIDTH, out);
    rf_buffer_append_text(out, " went from ");
    print_change(comparison, &comparison->total, true, out);
    rf_buffer_append_text(out, ".\n");
    if (comparison->regression_count > 0) {
        rf_buffer_print(out, "Regression past %g%%: ", 100 * comparison->threshold);
        rf_print_worst_regression(comparison, out);
        rf_buffer_append_text(out, ".\n");
    } else {
        rf_buffer_print(out, "No regression past %g%%.\n", 100 * comparison->threshold);
    }
    if (!comparison->is_tested) {
        rf_buffer_append_text(out, "With one run a side, noise cannot be told from change.\n");
    }
    if (series->has_partial_run) {
        rf_buffer_append_text(out, RF_CAVEAT_SALVAGED "\n");
    }
}

void rf_print_comparison(const rf_comparison *comparison, rf_top top, FILE *out)
{
    top.count = top.count == 0 && top.percent == 0 ? ROWS_SHOWN : top.count;
    rf_table table = rf_comparison_table(comparison, false, top, true);
    rf_buffer opening = {0};

    rf_print_comparison_opening(comparison, &opening);
    fputs(rf_buffer_text(&opening), out);
    rf_buffer_release(&opening);
    fputs("\nRegions (exclusive, mean over locations):\n", out);
    rf_render(&table, RF_STYLE_TEXT, LINE_WIDTH, out);
    rf_table_release(&table);
    if (!comparison->nodes) {
        return;
    }
    table = build_table(comparison, true, top, true);
    trim_for_people(comparison, &table);
    if (table.cell_count > 0) {
        fprintf(out, "\nCall paths that changed (inclusive%s):\n",
                comparison->series.has_estimated_run ? "; a tree is estimated" : "");
        rf_render(&table, RF_STYLE_TEXT, LINE_WIDTH, out);
    }
    rf_table_release(&table);
}
