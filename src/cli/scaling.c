#include "cli/commands.h"

#include "analysis/compare/growth.h"
#include "base/number.h"
#include "cli/series_options.h"
#include "report/html/series_pages.h"
#include "report/text/scaling_text.h"

static const rf_option scaling_options[] = {
    {"parameter", "KEY", "the size is this key of the metadata, not the number of ranks"},
    {"predict", "SIZE", "the size to extrapolate to (eight times the largest)"},
    {"view", "VIEW", "print only one table: sizes or models"},
    {NULL},
};

typedef struct {
    rf_series_settings series;
    rf_picture_settings picture;
    const char *view; /* NULL for the screen */
    double target_size;
} settings;

static bool parse(const rf_arguments *arguments, settings *parsed, rf_error *error)
{
    const char *target = rf_argument(arguments, "predict");

    *parsed = (settings){.view = rf_argument(arguments, "view")};
    if (parsed->view && strcmp(parsed->view, "sizes") != 0 && strcmp(parsed->view, "models") != 0) {
        return rf_fail_usage(error, "--view cannot be '%s'; choose from sizes, models",
                             parsed->view);
    }
    if (target && (!rf_number_parse_real(rf_span_of(target), &parsed->target_size) ||
                   parsed->target_size <= 0)) {
        return rf_fail_usage(error, "--predict cannot be '%s'; give a size such as 4096", target);
    }
    if (!rf_series_options_parse_picture(arguments, &parsed->picture, error)) {
        return false;
    }
    if (parsed->picture.kind == RF_PICTURE_SVG) {
        return rf_fail_usage(error, "scaling has no flame graph; end the output's name in .html");
    }
    bool ok = rf_series_options_parse(arguments, &parsed->series, error);

    parsed->series.request.parameter = rf_argument(arguments, "parameter");
    return ok;
}

static bool check(const rf_arguments *arguments, rf_error *error)
{
    settings parsed;

    return parse(arguments, &parsed, error);
}

static bool print_result(const rf_scaling *scaling, const settings *parsed, FILE *out,
                         rf_error *error)
{
    bool is_text = parsed->series.style == RF_STYLE_TEXT;
    bool wants_sizes = parsed->view && strcmp(parsed->view, "sizes") == 0;

    if (!parsed->view && is_text) {
        rf_scaling_text_print(scaling, parsed->series.top, out);
        return true;
    }
    if (!wants_sizes && !scaling->growths) {
        return rf_fail(error,
                       "too few sizes for growth models: there are %zu, and they need %d; --view "
                       "sizes gives the speed-up",
                       scaling->step_count, RF_MIN_SIZES_FOR_MODELS);
    }
    rf_table table = wants_sizes
                         ? rf_scaling_text_steps_table(scaling)
                         : rf_scaling_text_models_table(scaling, parsed->series.top, is_text);

    rf_render(&table, parsed->series.style, 0, out);
    rf_table_release(&table);
    return true;
}

static bool conclude(const rf_call *call, const settings *parsed, rf_scaling *scaling,
                     const rf_target *target, rf_error *error)
{
    const char *parameter = parsed->series.request.parameter;

    scaling->parameter = parameter ? parameter : "ranks";
    scaling->target_size = parsed->target_size;
    rf_growth_study_scaling(scaling);
    if (scaling->step_count < 2) {
        return rf_fail(error,
                       "too few sizes: every run has %s = %g; add other sizes, or name what varies "
                       "with --parameter",
                       scaling->parameter, scaling->steps[0].size);
    }
    return print_result(scaling, parsed, call->out, error) &&
           (!target->temporary || rf_series_pages_write_scaling(scaling, parsed->picture.style,
                                                                target->temporary, error));
}

static bool run(const rf_call *call, rf_error *error)
{
    const rf_comm *comm = call->context.comm;
    rf_scaling scaling = {0};
    rf_target target = {0};
    settings parsed;
    bool ok = parse(call->arguments, &parsed, error) &&
              rf_series_options_picture_begin(comm, &parsed.picture, parsed.series.request.input,
                                              &target, error) &&
              rf_series_options_load(&call->context, &parsed.series, &scaling.series, error) &&
              (!rf_comm_is_root(comm) || conclude(call, &parsed, &scaling, &target, error));

    ok = rf_series_options_picture_finish(comm, &target, ok, error);
    rf_scaling_release(&scaling);
    return ok;
}

const rf_command rf_command_scaling = {
    .name = "scaling",
    .operands = "RUN...",
    .summary = "fit how each region grows over runs of several sizes",
    .details =
        "Each operand is a run of its own; runs of one size count as repetitions. Speed-up needs\n"
        "two sizes, and growth models four.\n",
    .examples = "rankfold scaling runs/*.h5\n"
                "rankfold scaling runs/*.h5 --predict 65536 --format csv\n"
                "rankfold scaling sweep/* --parameter threads -o scaling.html\n",
    .option_groups =
        (const rf_option *const[]){scaling_options, rf_series_options, rf_picture_options,
                                   rf_privacy_options, rf_selection_options, rf_input_options,
                                   rf_analysis_options, NULL},
    .min_operands = 1,
    .check = check,
    .run = run,
};
