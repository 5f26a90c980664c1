#include "cli/commands.h"

#include "base/memory.h"
#include "base/units.h"
#include "cli/options.h"
#include "pipeline/convert/convert.h"
#include "pipeline/convert/losses.h"
#include "report/render.h"

#include <math.h>

static const rf_option convert_options[] = {
    {"to", "FORMAT", "the format to write"},
    {"compress", NULL, "compress a perfetto output, which Perfetto opens as it is"},
    {"metric", "NAME", "what folded stacks weigh, and pprof, speedscope and callgrind show first"},
    {"account", "STYLE", "print the account of the events as text, csv, tsv or json"},
    {NULL},
};

static const rf_option cut_options[] = {
    {"ranks", "RANKS", "keep only these, as in 0-3,64; 'representatives' keeps one of a cluster"},
    {"time", "START:END", "keep only this window, as in 0.5s:1s; either side may be empty"},
    {"min-duration", "TIME", "leave out calls shorter than this, as in 100us"},
    {"include", "PATTERN", "keep only calls of these regions, as in 'MPI_*'; may be repeated",
     .may_repeat = true},
    {"exclude", "PATTERN", "leave out calls of these regions; may be repeated", .may_repeat = true},
    {"no-messages", NULL, "leave out messages, requests and collectives"},
    {NULL},
};

/* The request points into the other members. */
typedef struct {
    rf_convert_request request;
    const rf_format *format;
    rf_ranges ranks;
    rf_window window;
    rf_style style;
} settings;

static void release_settings(settings *parsed)
{
    rf_ranges_release(&parsed->ranks);
    free(parsed->request.cuts.calls.include.items);
    free(parsed->request.cuts.calls.exclude.items);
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
    rf_cuts *cuts = &parsed->request.cuts;

    cuts->keeps_representatives = text && strcmp(text, "representatives") == 0;
    if (!text || cuts->keeps_representatives) {
        return true;
    }
    cuts->ranks = &parsed->ranks;
    return rf_ranges_parse(&parsed->ranks, text, error);
}

static bool parse_window(const char *text, settings *parsed, rf_error *error)
{
    const char *colon = strchr(text, ':');
    rf_window *window = &parsed->window;

    *window = (rf_window){-INFINITY, INFINITY};
    parsed->request.cuts.window = window;
    if (!colon ||
        (colon > text && !rf_parse_seconds(rf_span_between(text, colon), &window->start)) ||
        (colon[1] && !rf_parse_seconds(rf_span_of(colon + 1), &window->end))) {
        return rf_fail_usage(
            error, "--time cannot be '%s'; give two times with units, as in 0.5s:1s", text);
    }
    return window->start < window->end ||
           rf_fail_usage(error, "--time cannot be '%s'; its end must be after its start", text);
}

static rf_patterns collect_patterns(const rf_arguments *arguments, const char *option)
{
    rf_patterns patterns = {rf_allocate(arguments->options.count, sizeof(const char *)), 0};

    for (size_t i = 0; i < arguments->options.count; i++) {
        if (strcmp(arguments->options.items[i].key, option) == 0) {
            patterns.items[patterns.count++] = arguments->options.items[i].value;
        }
    }
    return patterns;
}

static bool parse_filter(const rf_arguments *arguments, rf_call_filter *filter, rf_error *error)
{
    const char *duration = rf_argument(arguments, "min-duration");

    filter->include = collect_patterns(arguments, "include");
    filter->exclude = collect_patterns(arguments, "exclude");
    filter->drops_messages = rf_argument(arguments, "no-messages") != NULL;
    return !duration || rf_parse_seconds(rf_span_of(duration), &filter->min_duration) ||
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
        return (!rf_cuts_thin_events(&request->cuts) && !rf_argument(arguments, "account")) ||
               rf_fail_usage(error,
                             "%s holds a profile, so it has no account of events, and no cut but "
                             "--ranks; cut into otf2 first, then convert that",
                             name);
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
    const rf_cuts *cuts = &parsed->request.cuts;

    parsed->request.remove_inputs = rf_argument(arguments, "remove-inputs") != NULL;
    if (!parsed->request.remove_inputs) {
        return true;
    }
    if (cuts->ranks || cuts->keeps_representatives || rf_cuts_thin_events(cuts)) {
        return rf_fail_usage(error,
                             "--remove-inputs would lose what a cut leaves out; give one only");
    }
    return rf_format_can_read(parsed->format) ||
           rf_fail_usage(error,
                         "--remove-inputs needs an output that can be read back, which %s is not; "
                         "convert to otf2 or summary for that",
                         parsed->format->name);
}

/* The caller releases `parsed` in any case. */
static bool parse(const rf_arguments *arguments, settings *parsed, rf_error *error)
{
    const char *window = rf_argument(arguments, "time");
    const char *style = rf_argument(arguments, "account");
    rf_convert_request *request = &parsed->request;

    *parsed = (settings){.request.command = arguments->line};
    return parse_format(arguments, parsed, error) &&
           rf_parse_input(arguments, &request->input, error) &&
           rf_parse_analysis(arguments, &request->analysis, error) &&
           rf_parse_clocks(arguments, RF_CLOCKS_KEEP, &request->analysis.waits.clocks, error) &&
           rf_parse_output(arguments, &request->output, error) &&
           rf_output_check_name(request->output.path, parsed->format->writes_gzip, error) &&
           parse_metric(arguments, parsed, error) && parse_ranks(arguments, parsed, error) &&
           (!window || parse_window(window, parsed, error)) &&
           parse_filter(arguments, &request->cuts.calls, error) &&
           (!style || rf_parse_style(style, &parsed->style, error)) &&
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
    rf_account account;

    if (!rf_convert_trace(&call->context, &parsed->request, parsed->format, &account, error)) {
        return false;
    }
    if (call->out &&
        (!rf_argument(call->arguments, "quiet") || rf_argument(call->arguments, "account"))) {
        rf_table table = rf_account_table(&account);

        rf_render(&table, parsed->style, 0, call->out);
        rf_table_release(&table);
    }
    return true;
}

static bool run(const rf_call *call, rf_error *error)
{
    settings parsed;
    bool ok = parse(call->arguments, &parsed, error) &&
              (parsed.format->write_trace
                   ? convert_trace(call, &parsed, error)
                   : rf_convert_profile(&call->context, &parsed.request, parsed.format, error));

    release_settings(&parsed);
    return ok;
}

static void print_formats(FILE *out)
{
    fputs("\nFormats to write:\n", out);
    for (const rf_format *const *format = rf_formats; *format; format++) {
        if (rf_format_can_write(*format)) {
            fprintf(out, "  %-12s %s\n", (*format)->name, (*format)->description);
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
    .option_groups = (const rf_option *const[]){convert_options, cut_options, rf_output_options,
                                                rf_removal_options, rf_input_options,
                                                rf_analysis_options, rf_clock_options, NULL},
    .least_operands = 1,
    .may_write_gzip = true,
    .check = check,
    .run = run,
};
