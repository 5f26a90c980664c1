#include "cli/commands.h"

#include "base/memory.h"
#include "base/units.h"
#include "cli/options.h"
#include "input/remove.h"
#include "output/losses.h"
#include "pipeline/convert/convert.h"
#include "report/render.h"

static const rf_option convert_options[] = {
    {"to", "FORMAT", "the format to write"},
    {"compress", NULL, "compress a perfetto output, which Perfetto opens as it is",
     .is_rare = true},
    {"metric", "NAME", "what folded stacks weigh, and pprof, speedscope and callgrind show first"},
    {"account", "STYLE", "print the account of the events as text, csv, tsv or json",
     .is_rare = true},
    {NULL},
};

static const rf_option cut_options[] = {
    {"ranks", "RANKS", "keep only these, as in 0-3,64; 'representatives' keeps one of a cluster"},
    {"min-duration", "TIME", "leave out calls shorter than this, as in 100us"},
    {"no-messages", NULL, "leave out messages, requests and collectives"},
    {NULL},
};

/* The request points into the other members. */
typedef struct {
    rf_convert_request request;
    const rf_format *format;
    rf_ranges ranks;
    rf_style style;
} settings;

static void release_settings(settings *parsed)
{
    rf_ranges_release(&parsed->ranks);
    rf_selection_release(&parsed->request.cuts.selection);
}

static bool parse_format(const rf_arguments *arguments, settings *parsed, rf_error *error)
{
    const char *to = rf_argument(arguments, "to");

    if (!to) {
        return rf_fail_usage(error, "no format was given; name it with --to");
    }
    parsed->format = rf_format_find(to, rf_format_can_write, "--to", error);
    if (!parsed->format || !rf_argument(arguments, "compress")) {
        return parsed->format != NULL;
    }
    parsed->format = parsed->format->compressed;
    return parsed->format ||
           rf_fail_usage(error, "%s has no compressed form; leave out --compress", to);
}

static bool parse_metric(const rf_arguments *arguments, settings *parsed, rf_error *error)
{
    parsed->request.analysis.metric = rf_argument(arguments, "metric");
    return !parsed->request.analysis.metric || parsed->format->favours_one_metric ||
           rf_fail_usage(error, "%s treats all metrics alike; leave out --metric",
                         parsed->format->name);
}

static bool parse_ranks(const rf_arguments *arguments, settings *parsed, rf_error *error)
{
    const char *text = rf_argument(arguments, "ranks");
    rf_filters *cuts = &parsed->request.cuts;

    cuts->keeps_representatives = text && strcmp(text, "representatives") == 0;
    if (!text || cuts->keeps_representatives) {
        return true;
    }
    cuts->ranks = &parsed->ranks;
    return rf_ranges_parse(&parsed->ranks, text, error);
}

static bool parse_filter(const rf_arguments *arguments, rf_filters *filter, rf_error *error)
{
    const char *duration = rf_argument(arguments, "min-duration");

    filter->drops_messages = rf_argument(arguments, "no-messages") != NULL;
    return !duration || rf_units_parse_seconds(rf_span_of(duration), &filter->min_duration) ||
           rf_fail_usage(error, "--min-duration cannot be '%s'; give a time such as 100us",
                         duration);
}

/* An option that would have no effect is refused, so that nobody relies on it. */
static bool check_fit_format(const rf_arguments *arguments, const settings *parsed, rf_error *error)
{
    const rf_convert_request *request = &parsed->request;
    const char *name = parsed->format->name;
    rf_correction_mode correction = request->analysis.correction.mode;

    if (!parsed->format->write_trace) {
        return (request->cuts.min_duration == 0 && !request->cuts.drops_messages &&
                !rf_argument(arguments, "account")) ||
               rf_fail_usage(
                   error,
                   "%s holds a profile, so it has no account of events, and takes neither "
                   "--min-duration nor --no-messages; cut into otf2 first, then convert that",
                   name);
    }
    if (rf_argument(arguments, "derive")) {
        return rf_fail_usage(error, "%s holds events, and --derive needs sums; leave it out", name);
    }
    return request->cuts.keeps_representatives ||
           ((correction == RF_CORRECT_AUTO || correction == RF_CORRECT_NOTHING) &&
            request->analysis.cluster_count == 0) ||
           rf_fail_usage(error,
                         "%s holds events as they were measured; options for overhead and clusters "
                         "apply only with --ranks representatives",
                         name);
}

static bool parse_removal(const rf_arguments *arguments, settings *parsed, rf_error *error)
{
    const rf_filters *cuts = &parsed->request.cuts;

    parsed->request.remove_inputs = rf_argument(arguments, "remove-inputs") != NULL;
    if (!parsed->request.remove_inputs) {
        return true;
    }
    if (cuts->ranks || cuts->keeps_representatives || rf_cuts_thin_events(cuts) ||
        rf_selection_is_among(&arguments->options)) {
        return rf_fail_usage(error,
                             "--remove-inputs would lose what a cut leaves out; give one only");
    }
    /* A format for viewers is read back without its messages and metadata. */
    return (rf_format_can_read(parsed->format) && parsed->format->max_events_for_viewer == 0) ||
           rf_fail_usage(error,
                         "--remove-inputs needs an output that can be read back whole, which %s is "
                         "not; convert to otf2 or summary for that",
                         parsed->format->name);
}

/* The caller releases `parsed` in any case. */
static bool parse(const rf_arguments *arguments, settings *parsed, rf_error *error)
{
    const char *style = rf_argument(arguments, "account");
    rf_convert_request *request = &parsed->request;

    *parsed = (settings){.request.command = arguments->line};
    request->has_clock_mode = rf_argument(arguments, "clocks") != NULL;
    return parse_format(arguments, parsed, error) &&
           rf_options_parse_input(arguments, &request->input, error) &&
           rf_options_parse_analysis(arguments, &request->analysis, error) &&
           rf_options_parse_clocks(arguments, RF_CLOCKS_KEEP, &request->analysis.waits.clocks,
                                   error) &&
           rf_options_parse_output(arguments, &request->output, error) &&
           rf_output_check_name(request->output.path, parsed->format->writes_gzip, error) &&
           parse_metric(arguments, parsed, error) && parse_ranks(arguments, parsed, error) &&
           rf_selection_parse(&arguments->options, &request->cuts.selection, error) &&
           parse_filter(arguments, &request->cuts, error) &&
           (!style || rf_render_parse_style(style, &parsed->style, error)) &&
           check_fit_format(arguments, parsed, error) && parse_removal(arguments, parsed, error);
}

static bool check(const rf_arguments *arguments, rf_error *error)
{
    settings parsed;
    bool ok = parse(arguments, &parsed, error);

    release_settings(&parsed);
    return ok;
}

static bool convert_trace(const rf_call *call, const settings *parsed, rf_error *error)
{
    rf_event_counts event_counts;

    if (!rf_convert_trace(&call->context, &parsed->request, parsed->format, &event_counts, error)) {
        return false;
    }
    if (call->out &&
        (!rf_argument(call->arguments, "quiet") || rf_argument(call->arguments, "account"))) {
        rf_table table = rf_losses_table(&event_counts);

        rf_render(&table, parsed->style, 0, call->out);
        rf_table_release(&table);
    }
    return true;
}

static bool run(const rf_call *call, rf_error *error)
{
    settings parsed;
    const rf_convert_request *request = &parsed.request;
    bool is_finished = false;
    bool ok =
        parse(call->arguments, &parsed, error) &&
        (!request->remove_inputs || rf_remove_resume(&call->context, request->input.paths[0],
                                                     request->output.path, &is_finished, error));

    if (ok && !is_finished) {
        ok = parsed.format->write_trace
                 ? convert_trace(call, &parsed, error)
                 : rf_convert_profile(&call->context, request, parsed.format, error);
    }
    release_settings(&parsed);
    return ok;
}

static void print_formats(FILE *out)
{
    fputs("\nFormats to write:\n", out);
    for (const rf_format *const *format = rf_formats; *format; format++) {
        if (rf_format_can_write(*format)) {
            fprintf(out, "  %-13s %s\n", (*format)->name, (*format)->description);
        }
    }
}

const rf_command rf_command_convert = {
    .name = "convert",
    .operands = "INPUT... --to FORMAT -o OUT",
    .summary = "write a run in another format",
    .details =
        "A trace can become a trace or a profile; a profile, only a profile. Cuts make a huge\n"
        "trace fit a viewer. An account of the events says what was cut, mended or lost.\n",
    .examples = "mpirun -n 64 rankfold convert run/ --to otf2 -o run-otf2\n"
                "rankfold convert run/ --to perfetto --ranks representatives -o run.pftrace\n"
                "rankfold convert run/ --to chrome --time 0.5s:1s --min-duration 10us -o run.json\n"
                "rankfold convert run/ --to summary --ranks 0-3,64 -o part.h5\n",
    .print_more_help = print_formats,
    .option_groups =
        (const rf_option *const[]){rf_output_options, convert_options, cut_options,
                                   rf_selection_options, rf_removal_options, rf_input_options,
                                   rf_analysis_options, rf_clock_options, NULL},
    .min_operands = 1,
    .may_write_gzip = true,
    .check = check,
    .run = run,
};
