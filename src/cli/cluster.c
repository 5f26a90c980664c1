#include "cli/commands.h"

#include "base/number.h"
#include "cli/options.h"
#include "formats/common/rank_labels.h"
#include "formats/counters/perun/perun.h"
#include "report/bin_tables.h"
#include "report/render.h"
#include "report/views/view.h"

/* Perun's default for both sides of the window. */
#define DEFAULT_SIDE 0.01

static const rf_option cluster_options[] = {
    {"strategy", "NAME", "bin each region's amounts, by sort-order or sliding-window"},
    {"width", "W", "the most members of a window (0.01)", .is_rare = true},
    {"width-measure", "MEASURE", "relative (the default) to the number of amounts, or absolute",
     .is_rare = true},
    {"height", "H", "how far a window reaches above its first amount (0.01)", .is_rare = true},
    {"height-measure", "MEASURE", "relative (the default) to that amount, or absolute",
     .is_rare = true},
    {"metric", "NAME", "the metric to bin, instead of the first"},
    {"inclusive", NULL, "bin inclusive amounts, instead of exclusive ones"},
    {"format", "STYLE", "text, csv, tsv or json"},
    {NULL},
};

typedef struct {
    rf_input_request input;
    rf_analysis_request analysis;
    rf_style style;
    bool bins_amounts;
    rf_binning binning;
} settings;

static bool parse_side(const rf_arguments *arguments, const char *name, const char *measure_name,
                       rf_window_side *side, rf_error *error)
{
    const char *size = rf_argument(arguments, name);
    const char *measure = rf_argument(arguments, measure_name);

    *side = (rf_window_side){DEFAULT_SIDE, !measure || strcmp(measure, "relative") == 0};
    if (!side->is_relative && strcmp(measure, "absolute") != 0) {
        return rf_fail_usage(error, "--%s cannot be '%s'; give relative or absolute", measure_name,
                             measure);
    }
    return !size || (rf_number_parse_real(rf_span_of(size), &side->size) && side->size >= 0) ||
           rf_fail_usage(error, "--%s cannot be '%s'; give a number from 0", name, size);
}

/* An option that would have no effect is a mistake. */
static bool refuse_any(const rf_arguments *arguments, const char *const *names, const char *needed,
                       rf_error *error)
{
    for (; *names; names++) {
        if (rf_argument(arguments, *names)) {
            return rf_fail_usage(error, "--%s needs %s", *names, needed);
        }
    }
    return true;
}

static bool parse_binning(const rf_arguments *arguments, settings *parsed, rf_error *error)
{
    static const char *const window[] = {"width", "width-measure", "height", "height-measure",
                                         NULL};
    static const char *const amounts[] = {"metric", "inclusive", NULL};
    const char *name = rf_argument(arguments, "strategy");
    rf_binning *binning = &parsed->binning;

    parsed->bins_amounts = name != NULL;
    if (name && (strcmp(name, "sliding-window") == 0 || strcmp(name, "sliding_window") == 0)) {
        binning->strategy = RF_BIN_BY_SLIDING_WINDOW;
        return parse_side(arguments, "width", "width-measure", &binning->width, error) &&
               parse_side(arguments, "height", "height-measure", &binning->height, error);
    }
    if (name && strcmp(name, "sort-order") != 0 && strcmp(name, "sort_order") != 0) {
        return rf_fail_usage(error, "--strategy cannot be '%s'; give sort-order or sliding-window",
                             name);
    }
    return refuse_any(arguments, window, "--strategy sliding-window", error) &&
           (name || refuse_any(arguments, amounts, "a --strategy", error));
}

static bool parse(const rf_arguments *arguments, settings *parsed, rf_error *error)
{
    const char *style = rf_argument(arguments, "format");

    *parsed = (settings){0};
    return rf_options_parse_input(arguments, &parsed->input, error) &&
           rf_options_parse_analysis(arguments, &parsed->analysis, error) &&
           (!style || rf_render_parse_style(style, &parsed->style, error)) &&
           parse_binning(arguments, parsed, error);
}

static bool check(const rf_arguments *arguments, rf_error *error)
{
    settings parsed;

    return parse(arguments, &parsed, error);
}

/* A profile keeps only each uid's sum, so the single resources are read again. */
static bool bin_resources(const char *path, rf_binning binning, rf_table *table, rf_error *error)
{
    rf_perun_resources resources = {0};
    rf_file_buffer content = {0};
    bool ok = rf_rank_labels_load_unlabelled(&content, path, error) &&
              rf_perun_parse(content.bytes, &resources, error);

    if (ok) {
        *table = rf_bin_tables_of_resources(&resources, binning);
    }
    rf_perun_release(&resources);
    rf_file_buffer_release(&content);
    return ok;
}

static bool make_table(const rf_call *call, const settings *parsed, const rf_source_list *files,
                       const rf_summary *summary, rf_table *table, rf_error *error)
{
    const rf_comm *comm = call->context.comm;
    rf_view_request request = {comm, summary, .is_human_readable = parsed->style == RF_STYLE_TEXT};

    if (!parsed->bins_amounts) {
        return rf_view_make(rf_view_find("clusters", error), &request, table, error);
    }
    if (files->count == 1 && files->items->format == &rf_format_perun) {
        return rf_comm_agree(
            comm, !call->out || bin_resources(files->items->path, parsed->binning, table, error),
            error);
    }
    if (!rf_summary_find_metric(summary, rf_argument(call->arguments, "metric"), &request.metric,
                                error)) {
        return false;
    }
    *table = rf_bin_tables_of_regions(comm, &summary->profile, request.metric,
                                      rf_argument(call->arguments, "inclusive") != NULL,
                                      parsed->binning);
    return true;
}

static bool run(const rf_call *call, rf_error *error)
{
    rf_discovery discovery = {0};
    rf_summary summary = {0};
    rf_table table = {0};
    settings parsed;
    bool ok = parse(call->arguments, &parsed, error);

    parsed.analysis.waits.skips_waits = true;
    ok = ok && rf_discover(&call->context, parsed.input, &discovery, error) &&
         rf_analyze(&call->context, &discovery, parsed.analysis, &summary, error) &&
         make_table(call, &parsed, &discovery.chosen, &summary, &table, error);

    if (ok && call->out) {
        rf_render(&table, parsed.style, 0, call->out);
    }
    rf_table_release(&table);
    rf_summary_release(&summary);
    rf_discovery_release(&discovery);
    return ok;
}

const rf_command rf_command_cluster = {
    .name = "cluster",
    .operands = "INPUT...",
    .summary = "show which locations behave alike, or bin each region's amounts",
    .details = "Without --strategy, prints the clusters of locations. With it, bins each region's\n"
               "amounts across the locations, or the resources of one .perf file, as Perun does.\n",
    .examples = "rankfold cluster run.h5\n"
                "rankfold cluster run.h5 --strategy sliding-window --width 1 --height 0.1\n"
                "rankfold cluster memory.perf --strategy sort-order --format csv\n",
    .option_groups =
        (const rf_option *const[]){cluster_options, rf_input_options, rf_analysis_options, NULL},
    .min_operands = 1,
    .check = check,
    .run = run,
};
