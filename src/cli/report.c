#include "cli/commands.h"

#include "cli/options.h"
#include "model/batches.h"
#include "report/html/run_page.h"
#include "report/markup.h"
#include "report/svg/flame.h"
#include "report/views/view.h"

static const rf_option report_options[] = {
    {"title", "TEXT", "the heading, instead of the run's name"},
    {"metric", "NAME", "the metric to show first, or to draw in an SVG"},
    {"icicle", NULL, "in an SVG, put the roots at the top", .is_rare = true},
    {"binary-threshold", "N|N%", "of samples, keep N binaries, or those above N percent",
     .is_rare = true},
    {"symbol-threshold", "N|N%", "the same for the symbols of each binary", .is_rare = true},
    {"ranks", "RANKS", "use only these ranks, as in 0-3,64"},
    {NULL},
};

typedef struct {
    rf_summarize_request request;
    rf_ranges ranks;
    rf_report_options options;
    rf_picture_kind kind;
} settings;

static bool parse(const rf_arguments *arguments, settings *parsed, rf_error *error)
{
    const char *binaries = rf_argument(arguments, "binary-threshold");
    const char *symbols = rf_argument(arguments, "symbol-threshold");
    rf_report_options *options = &parsed->options;

    *parsed = (settings){.options.style = rf_options_parse_picture_style(arguments)};
    if (!rf_options_parse_summarize(arguments, &parsed->request, error) ||
        !rf_markup_parse_picture_kind(parsed->request.output.path, &parsed->kind, error) ||
        !rf_options_parse_ranks(arguments, &parsed->ranks, error) ||
        (binaries &&
         !rf_reshape_parse_top(binaries, "--binary-threshold", &options->binaries, error)) ||
        (symbols &&
         !rf_reshape_parse_top(symbols, "--symbol-threshold", &options->symbols, error))) {
        return false;
    }
    parsed->request.analysis.ranks = parsed->ranks.count > 0 ? &parsed->ranks : NULL;
    parsed->request.analysis.accepts_stored_results = true;
    parsed->request.analysis.parts =
        RF_PART_TREE_STATISTICS | RF_PART_CLUSTERS | RF_PART_SAMPLES | RF_PART_RANK_TIMELINE;
    if (parsed->kind == RF_PICTURE_SVG && (binaries || symbols)) {
        return rf_fail_usage(error, "the thresholds cut a page's samples; name the output .html");
    }
    return true;
}

static bool check(const rf_arguments *arguments, rf_error *error)
{
    settings parsed;
    bool ok = parse(arguments, &parsed, error);

    rf_ranges_release(&parsed.ranks);
    return ok;
}

static bool draw(const rf_call *call, const settings *parsed, const rf_summary *summary,
                 const char *path, rf_error *error)
{
    rf_report_options options = parsed->options;

    if (!rf_summary_find_metric(summary, rf_argument(call->arguments, "metric"), &options.metric,
                                error)) {
        return false;
    }
    rf_phase(call->context.log, "draw");
    if (parsed->kind == RF_PICTURE_HTML) {
        return rf_run_page_write(call->context.comm, summary, &options, path, error);
    }
    return !rf_comm_is_root(call->context.comm) ||
           rf_flame_write_run(summary, options.metric, options.style, path, error);
}

static bool run(const rf_call *call, rf_error *error)
{
    const rf_context *context = &call->context;
    rf_discovery discovery = {0};
    rf_summary summary = {0};
    rf_target target;
    settings parsed;
    bool ok = parse(call->arguments, &parsed, error) &&
              rf_discover(context, parsed.request.input, &discovery, error) &&
              rf_target_begin(context->comm, parsed.request.output, RF_OUTPUT_FILE, &discovery,
                              &target, error);

    if (ok) {
        ok = rf_analyze(context, &discovery, parsed.request.analysis, &summary, error) &&
             draw(call, &parsed, &summary, target.temporary, error) &&
             rf_batches_check(&summary, error);
        ok = rf_target_finish(context->comm, &target, ok, error);
        rf_phase(context->log, "");
    }
    rf_summary_release(&summary);
    rf_discovery_release(&discovery);
    rf_ranges_release(&parsed.ranks);
    return ok;
}

const rf_command rf_command_report = {
    .name = "report",
    .operands = "INPUT... -o NAME.html|NAME.svg",
    .summary = "write a run as one self-contained web page, or as a flame graph",
    .details = "The page needs no server and no network: copy it or mail it, and open it in a\n"
               "browser. An output that ends in .svg gets a flame graph instead.\n",
    .examples = "rankfold report run.h5 -o report.html --title 'Solver on 512 ranks'\n"
                "rankfold report run.h5 -o flame.svg --metric PAPI_TOT_CYC\n"
                "rankfold report run/ -o icicle.svg --icicle --ranks 3\n"
                "rankfold report oprofile/ -o report.html --symbol-threshold 2%\n",
    .option_groups =
        (const rf_option *const[]){rf_output_options, report_options, rf_privacy_options,
                                   rf_selection_options, rf_input_options, rf_analysis_options,
                                   rf_wait_options, NULL},
    .min_operands = 1,
    .check = check,
    .run = run,
};
