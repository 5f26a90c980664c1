#include "cli/series_options.h"

#include "base/units.h"
#include "output/protect.h"
#include "store/tags.h"

const rf_option rf_series_options[] = {
    {"metric", "NAME", "the metric to compare, instead of the first"},
    {"format", "STYLE", "text, csv, tsv or json"},
    {"top", "N|N%", "keep N rows, or those above N percent of the total; the rest become one row"},
    {"allow-partial", NULL, "accept salvaged runs"},
    {NULL},
};

const rf_option rf_regression_options[] = {
    {"threshold", "N%", "the growth that counts as a regression (10%)"},
    {"min-share", "N%", "ignore changes below this share of the total (0.5%)"},
    {NULL},
};

bool rf_series_options_parse(const rf_arguments *arguments, rf_series_settings *settings,
                             rf_error *error)
{
    const char *style = rf_argument(arguments, "format");
    const char *top = rf_argument(arguments, "top");

    *settings = (rf_series_settings){
        .request.metric = rf_argument(arguments, "metric"),
        .request.allow_partial = rf_argument(arguments, "allow-partial") != NULL,
    };
    return rf_options_parse_input(arguments, &settings->request.input, error) &&
           rf_options_parse_analysis(arguments, &settings->request.analysis, error) &&
           (!style || rf_render_parse_style(style, &settings->style, error)) &&
           (!top || rf_reshape_parse_top(top, "--top", &settings->top, error));
}

bool rf_series_options_load(const rf_context *context, const rf_series_settings *settings,
                            rf_series *series, rf_error *error)
{
    bool ok = rf_gather_runs(context, settings->request, series, error);

    for (size_t i = 0; i < series->run_count; i++) {
        series->runs[i].name = rf_checkout_short_name(series->runs[i].name);
    }
    return ok;
}

bool rf_series_options_parse_share(const rf_arguments *arguments, const char *option, double *share,
                                   rf_error *error)
{
    const char *text = rf_argument(arguments, option);
    double percent;

    if (!text) {
        return true;
    }
    if (!rf_units_parse_percentage(rf_span_of(text), &percent)) {
        return rf_fail_usage(error, "--%s cannot be '%s'; give a percentage such as 5%%", option,
                             text);
    }
    *share = percent / 100;
    return true;
}

const rf_option rf_picture_options[] = {
    {"output", "FILE", "also write a page, or a picture, of the result", 'o', RF_VALUE_OUTPUT_PATH},
    {"force", NULL, "replace that file if it exists", 'f'},
    {"title", "TEXT", "its heading"},
    {NULL},
};

bool rf_series_options_parse_picture(const rf_arguments *arguments, rf_picture_settings *settings,
                                     rf_error *error)
{
    *settings = (rf_picture_settings){
        .output = {rf_argument(arguments, "output"), rf_argument(arguments, "force") != NULL},
        .style = rf_options_parse_picture_style(arguments),
    };
    return !settings->output.path ||
           rf_markup_parse_picture_kind(settings->output.path, &settings->kind, error);
}

bool rf_series_options_picture_begin(const rf_comm *comm, const rf_picture_settings *settings,
                                     rf_input_request runs, rf_target *target, rf_error *error)
{
    *target = (rf_target){0};
    return !settings->output.path ||
           (rf_protect_runs(comm, settings->output.path, runs.paths, runs.path_count, error) &&
            rf_target_begin(comm, settings->output, RF_OUTPUT_FILE, NULL, target, error));
}

bool rf_series_options_picture_finish(const rf_comm *comm, rf_target *target, bool ok,
                                      rf_error *error)
{
    return target->temporary ? rf_target_finish(comm, target, ok, error)
                             : rf_comm_agree(comm, ok, error);
}
