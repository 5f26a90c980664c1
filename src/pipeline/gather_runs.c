#include "pipeline/gather_runs.h"

#include "base/number.h"

static bool find_parameter(const rf_summary *summary, const char *path, const char *key,
                           double *value, rf_error *error)
{
    if (!key || strcmp(key, "ranks") == 0) {
        *value = (double)summary->census.rank_count;
        return true;
    }
    const char *text = rf_metadata_get(&summary->profile.metadata, key);

    if (!*text) {
        return rf_fail(
            error, "%s: records no '%s' for the whole run; add it with 'summarize --set %s=VALUE'",
            path, key, key);
    }
    if (!rf_parse_real(rf_span_of(text), value) || *value <= 0) {
        return rf_fail(error, "%s: its '%s' is '%s', and a size must be a number above 0", path,
                       key, text);
    }
    return true;
}

static bool add_run(const rf_series_request *request, const char *path, const rf_summary *summary,
                    rf_series *series, rf_error *error)
{
    const char *name = series->metric ? series->metric : request->metric;
    size_t metric;
    double parameter;

    if (!summary->complete && !request->allow_partial) {
        return rf_fail(
            error,
            "%s: was salvaged, so its times are too short; give --allow-partial to use it anyway",
            path);
    }
    if (!rf_find_metric(summary, name, &metric, error)) {
        return rf_fail(error, "%s: %s", path, error->message);
    }
    if (!find_parameter(summary, path, request->parameter, &parameter, error)) {
        return false;
    }
    rf_series_add(series, summary, metric, path, parameter);
    return true;
}

bool rf_gather_runs(const rf_context *context, rf_series_request request, rf_series *series,
                    rf_error *error)
{
    bool is_first = rf_comm_is_first(context->comm);
    bool ok = true;

    /* Clusters play no part here, and one is the cheapest. */
    request.analysis.cluster_count = 1;
    request.analysis.waits.skips_waits = true;
    for (size_t i = 0; ok && i < request.input.path_count; i++) {
        rf_input_request one = request.input;
        rf_summary summary = {0};

        one.paths += i;
        one.path_count = 1;
        ok = rf_analyze_input(context, one, request.analysis, &summary, error) &&
             rf_comm_agree(context->comm,
                           !is_first || add_run(&request, *one.paths, &summary, series, error),
                           error);
        rf_summary_release(&summary);
    }
    if (ok && is_first) {
        rf_series_finish(series);
    }
    return ok;
}
