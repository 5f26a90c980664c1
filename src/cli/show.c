#include "cli/commands.h"

#include "analysis/select/patterns.h"
#include "cli/options.h"
#include "report/render.h"
#include "report/text/caveats.h"
#include "report/text/headline.h"
#include "report/views/metric_columns.h"
#include "report/views/region_views.h"
#include "report/views/view_stream.h"

static const rf_option show_options[] = {
    {"view", "VIEW", "the table to print, from those below"},
    {"format", "STYLE", "text, csv, tsv or json"},
    {"metric", "NAMES", "the metric to show instead of the first, or several as in time,IPC"},
    {"region", "REGION", "the region whose callers or callees to show"},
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
    if (!rf_options_parse_input(arguments, &parsed->input, error) ||
        !rf_options_parse_analysis(arguments, &parsed->analysis, error) ||
        !rf_options_parse_ranks(arguments, &parsed->ranks, error) ||
        (style && !rf_render_parse_style(style, &parsed->style, error)) ||
        (top && !rf_reshape_parse_top(top, "--top", &parsed->top, error))) {
        return false;
    }
    parsed->analysis.ranks = parsed->ranks.count > 0 ? &parsed->ranks : NULL;
    parsed->analysis.accepts_stored_results = true;
    parsed->analysis.parts = RF_PART_CLUSTERS;
    if (!view && parsed->style == RF_STYLE_TEXT) {
        return true;
    }
    parsed->view = rf_view_find(view ? view : "flat", error);
    parsed->analysis.parts |= parsed->view && !parsed->view->is_streamed ? parsed->view->parts : 0;
    return parsed->view != NULL;
}

static bool check_region(const rf_view *view, const char *region, rf_error *error)
{
    if (view && view->needs_region) {
        return (region && *region) ||
               rf_fail_usage(error, "the view '%s' needs a --region; '--view flat' lists them",
                             view->name);
    }
    return !region || rf_fail_usage(error, "--region is for --view callers and --view callees; to "
                                           "keep only what runs in a region, give --under");
}

/* The columns of further metrics are not known until the run has been read. */
static const char *sort_to_check(const rf_arguments *arguments)
{
    const char *sort = rf_argument(arguments, "sort");
    const char *metrics = rf_argument(arguments, "metric");

    return sort && strchr(sort, ':') && metrics && strchr(metrics, ',') ? NULL : sort;
}

static bool check(const rf_arguments *arguments, rf_error *error)
{
    settings parsed;
    bool ok = parse(arguments, &parsed, error) &&
              check_region(parsed.view, rf_argument(arguments, "region"), error) &&
              rf_view_check(parsed.view ? parsed.view : &rf_view_flat, sort_to_check(arguments),
                            parsed.top, error);

    rf_ranges_release(&parsed.ranks);
    return ok;
}

static bool print_streamed_view(const rf_call *call, const settings *parsed,
                                const rf_view_request *request, rf_error *error)
{
    char *caveats =
        call->out && request->is_human_readable ? rf_caveats_text(request->summary) : NULL;
    bool ok = rf_view_stream_print(parsed->view, request, parsed->style, caveats ? caveats : "",
                                   call->out, error);

    free(caveats);
    return ok;
}

static bool print_table(const rf_call *call, const settings *parsed, const rf_view_request *request,
                        rf_error *error)
{
    rf_buffer introduction = {0};
    rf_table table;
    bool ok = rf_view_make(parsed->view, request, &table, error);

    if (ok && call->out && request->is_human_readable) {
        rf_caveats_print(request->summary, call->out);
        if (parsed->view->introduce) {
            parsed->view->introduce(request, &introduction);
            fputs(rf_buffer_text(&introduction), call->out);
        }
    }
    if (ok && call->out) {
        rf_render(&table, parsed->style, 0, call->out);
    }
    rf_buffer_release(&introduction);
    rf_table_release(&table);
    return ok;
}

static bool find_region(rf_patterns region, const rf_regions *regions, rf_error *error)
{
    if (region.count == 0 || rf_patterns_fit_any(region, regions)) {
        return true;
    }
    const char *nearest = rf_patterns_nearest_name(regions, *region.items);

    return nearest ? rf_fail(error, "no region fits --region '%s'; did you mean '%s'?",
                             *region.items, nearest)
                   : rf_fail(error, "no region fits --region '%s'; '--view flat' lists them",
                             *region.items);
}

static bool print_view(const rf_call *call, const settings *parsed, const rf_summary *summary,
                       rf_error *error)
{
    rf_view_request request = {
        .comm = call->context.comm,
        .summary = summary,
        .sort = rf_argument(call->arguments, "sort"),
        .top = parsed->top,
        .is_human_readable = parsed->style == RF_STYLE_TEXT,
    };
    const char *region = rf_argument(call->arguments, "region");
    rf_patterns patterns = {&region, region != NULL};
    bool ok = rf_metric_columns_parse(rf_argument(call->arguments, "metric"), &request, error) &&
              find_region(patterns, &summary->profile.regions, error);
    bool *marks =
        ok ? rf_patterns_mark(patterns, &summary->profile.regions, call->context.log) : NULL;

    request.regions = marks;
    if (ok && !parsed->view) {
        ok = rf_headline_print(request, call->out, error);
    } else if (ok) {
        ok = parsed->view->is_streamed ? print_streamed_view(call, parsed, &request, error)
                                       : print_table(call, parsed, &request, error);
    }
    free(request.listed.items);
    free(marks);
    return ok;
}

static bool run(const rf_call *call, rf_error *error)
{
    rf_discovery discovery = {0};
    rf_summary summary = {0};
    settings parsed;
    bool ok = parse(call->arguments, &parsed, error) &&
              rf_discover(&call->context, parsed.input, &discovery, error) &&
              rf_analyze(&call->context, &discovery, parsed.analysis, &summary, error) &&
              print_view(call, &parsed, &summary, error);

    rf_summary_release(&summary);
    rf_discovery_release(&discovery);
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
                "rankfold show run.h5 --view callers --region MPI_Waitall\n"
                "rankfold show run.h5 --derive 'each=time/calls' --metric time,each\n"
                "rankfold show run.h5 --metric PAPI_TOT_CYC --format csv > cycles.csv\n",
    .print_more_help = print_views,
    .option_groups =
        (const rf_option *const[]){show_options, rf_selection_options, rf_input_options,
                                   rf_analysis_options, rf_wait_options, NULL},
    .min_operands = 1,
    .check = check,
    .run = run,
};
