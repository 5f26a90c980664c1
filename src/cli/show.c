#include "cli/commands.h"

#include "cli/options.h"
#include "report/caveats.h"
#include "report/headline.h"
#include "report/render.h"
#include "report/views/region_views.h"

static const rf_option show_options[] = {
    {"view", "VIEW", "the table to print, from those below"},
    {"format", "STYLE", "text, csv, tsv or json"},
    {"metric", "NAME", "the metric to show, instead of the first"},
    {"sort", "COLUMN", "sort by this column, such as inclusive, calls, imbalance or name"},
    {"top", "N|N%", "keep N rows, or those above N percent; the rest become one row"},
    {"ranks", "RANKS", "use only these ranks, as in 0-3,64"},
    {NULL},
};

typedef struct {
    rf_input_request input;
    rf_analysis_request analysis;
    rf_ranges ranks;
    const rf_view *view; /* NULL for the headline */
    rf_style style;
    rf_top top;
} settings;

static bool parse(const rf_arguments *arguments, settings *parsed, rf_error *error)
{
    const char *view = rf_argument(arguments, "view");
    const char *style = rf_argument(arguments, "format");
    const char *top = rf_argument(arguments, "top");

    *parsed = (settings){0};
    if (!rf_parse_input(arguments, &parsed->input, error) ||
        !rf_parse_analysis(arguments, &parsed->analysis, error) ||
        !rf_parse_ranks(arguments, &parsed->ranks, error) ||
        (style && !rf_parse_style(style, &parsed->style, error)) ||
        (top && !rf_parse_top(top, "--top", &parsed->top, error))) {
        return false;
    }
    parsed->analysis.ranks = parsed->ranks.count > 0 ? &parsed->ranks : NULL;
    if (!view && parsed->style == RF_STYLE_TEXT) {
        return true;
    }
    parsed->view = rf_view_find(view ? view : "flat", error);
    return parsed->view != NULL;
}

static bool check(const rf_arguments *arguments, rf_error *error)
{
    settings parsed;
    bool ok = parse(arguments, &parsed, error) &&
              rf_view_check(parsed.view ? parsed.view : &rf_view_flat,
                            rf_argument(arguments, "sort"), parsed.top, error);

    rf_ranges_release(&parsed.ranks);
    return ok;
}

static bool print_view(const rf_call *call, const settings *parsed, const rf_summary *summary,
                       rf_error *error)
{
    rf_view_request request = {
        .comm = call->context.comm,
        .summary = summary,
        .sort = rf_argument(call->arguments, "sort"),
        .top = parsed->top,
        .is_for_people = parsed->style == RF_STYLE_TEXT,
    };
    rf_table table;

    if (!rf_find_metric(summary, rf_argument(call->arguments, "metric"), &request.metric, error)) {
        return false;
    }
    if (!parsed->view) {
        return rf_print_headline(request, call->out, error);
    }
    bool ok = rf_view_make(parsed->view, &request, &table, error);

    if (ok && call->out) {
        if (request.is_for_people) {
            rf_print_caveats(summary, call->out);
        }
        rf_render(&table, parsed->style, 0, call->out);
    }
    rf_table_release(&table);
    return ok;
}

static bool run(const rf_call *call, rf_error *error)
{
    rf_summary summary = {0};
    settings parsed;
    bool ok = parse(call->arguments, &parsed, error) &&
              rf_analyze_input(&call->context, parsed.input, parsed.analysis, &summary, error) &&
              print_view(call, &parsed, &summary, error);

    rf_summary_release(&summary);
    rf_ranges_release(&parsed.ranks);
    return ok;
}

static void print_views(FILE *out)
{
    fputs("\nViews:\n", out);
    for (const rf_view *const *view = rf_views; *view; view++) {
        fprintf(out, "  %-14s %s\n", (*view)->name, (*view)->description);
    }
}

const rf_command rf_command_show = {
    .name = "show",
    .operands = "INPUT...",
    .summary = "print a run's headline, or one of its tables",
    .examples = "rankfold show run.h5\n"
                "rankfold show run.h5 --view tree --top 2%\n"
                "rankfold show run/ --view flat --sort imbalance --top 20 --ranks 0-127\n"
                "rankfold show run.h5 --metric PAPI_TOT_CYC --format csv > cycles.csv\n",
    .print_more_help = print_views,
    .option_groups = (const rf_option *const[]){show_options, rf_input_options, rf_analysis_options,
                                                rf_wait_options, NULL},
    .least_operands = 1,
    .check = check,
    .run = run,
};
