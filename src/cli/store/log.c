#include "cli/store/actions.h"

#include "analysis/compare/region_match.h"
#include "base/memory.h"
#include "pipeline/gather_runs.h"
#include "report/html/panel.h"
#include "store/history.h"
#include "store/tags.h"

#include <math.h>

/* The results of one label at one commit. */
typedef struct {
    const rf_commit *commit;
    const char *label;
    size_t run_count;
    const char *unit;
    rf_means means; /* of the region, over the runs; NaN if none has it */
} point;

typedef struct {
    const rf_store_call *call;
    const char *region; /* NULL to only list */
    point *points;
    size_t count;
    size_t capacity;
    rf_strings strings;
    rf_entries seen; /* the names of all regions, to suggest one */
    rf_strings seen_names;
} logger;

static void measure_region(logger *self, const rf_series *series, point *result)
{
    uint32_t region = rf_region_match_find(&series->regions, self->region);

    result->unit = rf_strings_keep_text(&self->strings, series->unit);
    for (size_t i = 0; region == RF_NONE && i < series->regions.count; i++) {
        const char *name = series->regions.items[i].name;
        size_t count = self->seen_names.count;

        if (rf_strings_add(&self->seen_names, rf_span_of(name)) == count) {
            rf_entries_add(&self->seen, (rf_entry){name, "", "", 0});
        }
    }
    if (region == RF_NONE) {
        return;
    }
    rf_series_row row = rf_series_row_of(&series->region_values, region);

    result->means = (rf_means){0};
    for (size_t i = 0; i < row.count; i++) {
        rf_means means = row.items[i].means;

        result->means.inclusive +=
            isnan(means.inclusive) ? 0 : means.inclusive / (double)series->run_count;
        result->means.exclusive +=
            isnan(means.exclusive) ? 0 : means.exclusive / (double)series->run_count;
    }
}

static bool add_point(logger *self, const rf_commit *commit, const rf_entries *entries,
                      const char *label, rf_error *error)
{
    point result = {commit, rf_strings_keep_text(&self->strings, label), 0, "", {NAN, NAN}};
    rf_checkout files = {0};
    rf_series series = {0};
    bool ok = true;

    for (size_t i = 0; ok && i < entries->count; i++) {
        if (entries->items[i].label == label) {
            result.run_count++;
            ok = !self->region || rf_checkout_entry(&files, &entries->items[i], error);
        }
    }
    if (ok && self->region) {
        rf_context silent = {self->call->call->context.comm, NULL};
        rf_series_request request = {
            .input = {(const char *const *)files.paths.items, files.paths.count},
            .allow_partial = true};

        request.metric = rf_store_option(self->call, "metric");
        request.analysis.options = &self->call->call->arguments->options;
        ok = rf_gather_runs(&silent, request, &series, error);
    }
    if (ok && self->region) {
        measure_region(self, &series, &result);
        rf_warn(series.has_partial_run ? self->call->call->context.log : NULL,
                "%.12s: a run of '%s' was salvaged, so its times are too short", commit->id, label);
    }
    RF_RESERVE(self->points, self->capacity, self->count + 1);
    self->points[self->count++] = result;
    rf_series_release(&series);
    rf_checkout_release(&files);
    return ok;
}

static bool add_commit(logger *self, const rf_commit *commit, rf_error *error)
{
    const char *only = rf_store_option(self->call, "label");
    rf_entries entries = {0};
    rf_strings done = {0};
    bool ok = rf_index_read(&self->call->store, commit->id, &entries, error);

    for (size_t i = 0; ok && i < entries.count; i++) {
        const char *label = entries.items[i].label;

        if ((!only || strcmp(only, label) == 0) &&
            rf_strings_find(&done, rf_span_of(label)) == RF_NONE) {
            rf_strings_add(&done, rf_span_of(label));
            ok = add_point(self, commit, &entries, label, error);
        }
    }
    rf_strings_release(&done);
    rf_entries_release(&entries);
    return ok;
}

/* The first point that has the region, or NULL. */
static const point *find_measured(const logger *self)
{
    for (size_t i = 0; i < self->count; i++) {
        if (!isnan(self->points[i].means.inclusive)) {
            return &self->points[i];
        }
    }
    return NULL;
}

static rf_table build_table(const logger *self, bool oldest_first)
{
    static const rf_column columns[] = {
        {"commit", RF_COLUMN_TEXT},
        {"date", RF_COLUMN_TEXT},
        {"label", RF_COLUMN_TEXT},
        {"runs", RF_COLUMN_INTEGER},
    };
    rf_table table = rf_table_create("log", columns, RF_COUNT_OF(columns));
    const point *measured = find_measured(self);

    if (measured) {
        rf_table_add_column(&table, (rf_column){"inclusive", RF_COLUMN_REAL, measured->unit});
        rf_table_add_column(&table, (rf_column){"exclusive", RF_COLUMN_REAL, measured->unit});
    }
    rf_table_add_column(&table, (rf_column){"subject", RF_COLUMN_TEXT});
    for (size_t i = 0; i < self->count; i++) {
        const point *row = &self->points[oldest_first ? self->count - 1 - i : i];
        char id[13];

        if (measured && !isnan(row->means.inclusive) && strcmp(row->unit, measured->unit) != 0) {
            continue; /* another label, measured in something else */
        }
        snprintf(id, sizeof id, "%s", row->commit->id);
        rf_table_put_text(&table, id);
        rf_table_put_text(&table, row->commit->date);
        rf_table_put_text(&table, row->label);
        rf_table_put_size(&table, row->run_count);
        if (measured) {
            rf_table_put_real(&table, row->means.inclusive);
            rf_table_put_real(&table, row->means.exclusive);
        }
        rf_table_put_text(&table, row->commit->subject);
    }
    return table;
}

static bool write_page(const logger *self, const char *path, rf_error *error)
{
    rf_table table = build_table(self, true);
    rf_panel panel = {
        .heading = self->region,
        .description = "The inclusive value on the mean rank, for each commit that has results.",
        .table = &table,
        .x = "commit",
        .y = "inclusive",
        .series = "label",
    };
    rf_output output;
    bool ok = rf_output_begin_for_user(&output, path, RF_OUTPUT_FILE,
                                       rf_store_option(self->call, "force") != NULL, error) &&
              rf_panel_write_page("Across commits", &panel, output.temporary, error) &&
              rf_output_commit(&output, error);

    rf_output_release(&output);
    rf_table_release(&table);
    return ok;
}

static bool present(const logger *self, rf_error *error)
{
    const char *page = rf_store_option(self->call, "output");

    if (self->region && !find_measured(self)) {
        return rf_tags_fail_unknown_name(self->region, "region in the results", &self->seen, error);
    }
    if (page) {
        return self->region ? write_page(self, page, error)
                            : rf_fail_usage(error, "a page needs --region");
    }
    rf_table table = build_table(self, false);

    return rf_store_print(self->call, &table, error);
}

bool rf_store_action_log(rf_store_call *self, rf_error *error)
{
    char *commit = rf_store_commit(&self->store, rf_store_option(self, "commit"), error);
    logger state = {.call = self, .region = rf_store_option(self, "region")};
    rf_history history = {0};
    rf_strings indexed = {0};
    bool ok = commit && rf_history_read(&self->store, commit, &history, error) &&
              rf_indexed_commits(&self->store, &indexed, error);

    for (size_t i = 0; ok && i < history.count; i++) {
        ok = rf_strings_find(&indexed, rf_span_of(history.commits[i].id)) == RF_NONE ||
             add_commit(&state, &history.commits[i], error);
    }
    ok = ok && present(&state, error);
    free(state.points);
    rf_strings_release(&state.strings);
    rf_entries_release(&state.seen);
    rf_strings_release(&state.seen_names);
    rf_strings_release(&indexed);
    rf_history_release(&history);
    free(commit);
    return ok;
}
