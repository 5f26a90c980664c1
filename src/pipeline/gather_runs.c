#include "pipeline/gather_runs.h"

#include "analysis/compare/series_builder.h"
#include "base/number.h"
#include "model/averaged_ranks.h"
#include "model/derived.h"
#include "model/selection_record.h"

static bool find_parameter(const rf_summary *summary, const char *path, const char *key,
                           double *value, rf_error *error)
{
    if (!key || strcmp(key, "ranks") == 0) {
        *value = (double)rf_averaged_ranks_run_size(summary);
        return true;
    }
    const char *text = rf_metadata_get(&summary->profile.metadata, key);

    if (!*text) {
        return rf_fail(
            error, "%s: records no '%s' for the whole run; add it with 'summarize --set %s=VALUE'",
            path, key, key);
    }
    if (!rf_number_parse_real(rf_span_of(text), value) || *value <= 0) {
        return rf_fail(error, "%s: its '%s' is '%s', and a size must be a number above 0", path,
                       key, text);
    }
    return true;
}

/* OTF2 and Cube have their own words for a plain count. */
static const char *plain_unit(const char *unit)
{
    static const char *const counts[] = {"", "#", "occ", NULL};

    return rf_text_is_among(unit, counts) ? "no unit" : unit;
}

static bool check_unit(const rf_series *series, const char *path, const rf_metric *metric,
                       rf_error *error)
{
    const char *unit = plain_unit(metric->unit);

    return series->run_count == 0 || strcmp(plain_unit(series->unit), unit) == 0 ||
           rf_fail(error,
                   "%s: the units of '%s' differ (%s here, %s in %s); choose another --metric, or "
                   "measure and summarize the runs alike",
                   path, metric->name, unit, plain_unit(series->unit), series->runs[0].name);
}

static void note_selection(rf_log *log, const char *path, const rf_profile *profile,
                           rf_series *series)
{
    const char *options = rf_selection_record_options(profile);

    if (series->run_count == 0) {
        series->selection = rf_strings_keep_text(&series->strings, options);
    } else if (!series->has_other_selections && strcmp(options, series->selection) != 0) {
        series->has_other_selections = true;
        rf_warn(log, "%s and %s were selected differently (%s; %s), which may explain any change",
                series->runs[0].name, path, *series->selection ? series->selection : "whole",
                *options ? options : "whole");
    }
}

static void note_expression(rf_log *log, const char *path, const rf_profile *profile, size_t metric,
                            rf_series *series)
{
    const char *name = profile->metrics.items[metric].name;
    const char *expression = rf_derived_expression(&profile->metadata, name);

    expression = expression ? expression : "";
    if (series->run_count == 0) {
        series->expression = rf_strings_keep_text(&series->strings, expression);
    } else if (strcmp(expression, series->expression) != 0) {
        rf_warn(log, "%s: its '%s' is %s, but that of %s is %s", path, name,
                *expression ? expression : "measured", series->runs[0].name,
                *series->expression ? series->expression : "measured");
    }
}

static bool add_run(rf_log *log, const rf_series_request *request, const char *path,
                    const rf_summary *summary, rf_series_builder *builder, rf_error *error)
{
    const rf_series *series = builder->series;
    const char *name = series->metric ? series->metric : request->metric;
    size_t metric;
    double parameter;

    if (!summary->complete && !request->allow_partial) {
        return rf_fail(
            error,
            "%s: was salvaged, so its times are too short; give --allow-partial to use it anyway",
            path);
    }
    if (!rf_summary_find_metric(summary, name, &metric, error)) {
        return rf_fail(error, "%s: %s", path, error->message);
    }
    if (!check_unit(series, path, &summary->profile.metrics.items[metric], error) ||
        !find_parameter(summary, path, request->parameter, &parameter, error)) {
        return false;
    }
    note_selection(log, path, &summary->profile, builder->series);
    note_expression(log, path, &summary->profile, metric, builder->series);
    rf_series_builder_add(builder, summary, metric, path, parameter);
    return true;
}

bool rf_gather_runs(const rf_context *context, rf_series_request request, rf_series *series,
                    rf_error *error)
{
    bool is_root = rf_comm_is_root(context->comm);
    rf_series_builder builder = {series};
    bool ok = true;

    /* Clusters play no part here, and one is the cheapest. */
    request.analysis.cluster_count = 1;
    request.analysis.waits.skips_waits = true;
    request.analysis.accepts_stored_results = true;
    request.analysis.parts = RF_PART_TREE_STATISTICS;
    for (size_t i = 0; ok && i < request.input.path_count; i++) {
        rf_input_request one = request.input;
        rf_summary summary = {0};
        rf_discovery discovery;

        one.paths += i;
        one.path_count = 1;
        ok = rf_discover(context, one, &discovery, error) &&
             rf_analyze(context, &discovery, request.analysis, &summary, error) &&
             rf_comm_agree(
                 context->comm,
                 !is_root || add_run(context->log, &request, *one.paths, &summary, &builder, error),
                 error);
        rf_summary_release(&summary);
        rf_discovery_release(&discovery);
    }
    rf_series_builder_release(&builder);
    if (ok && is_root) {
        rf_series_finish(series);
    }
    return ok;
}
