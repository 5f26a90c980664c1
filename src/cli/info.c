#include "cli/commands.h"

#include "analysis/unify/redistribute.h"
#include "base/units.h"
#include "cli/options.h"
#include "input/load.h"
#include "input/stored_results.h"
#include "model/averaged_ranks.h"
#include "pipeline/summarize.h"
#include "report/render.h"

#include <math.h>

/* Beyond this, a look at a directory should not cost as much as the analysis. */
#define MAX_BYTES_TO_READ 200e6

enum { RANGES_SHOWN = 12 };

static double bytes_of(rf_sources files)
{
    double bytes = 0;

    for (size_t i = 0; i < files.count; i++) {
        bytes += (double)files.items[i].bytes;
    }
    return bytes;
}

static void print_line(FILE *out, const char *label, rf_buffer *text)
{
    rf_buffer safe = {0};

    rf_render_name(rf_buffer_text(text), 0, &safe);
    fprintf(out, "%-11s %s\n", label, rf_buffer_text(&safe));
    rf_buffer_release(&safe);
    text->length = 0;
}

static void print_files(FILE *out, const char *label, const rf_source_list *list)
{
    rf_buffer text = {0};

    for (rf_sources files = {0}; rf_source_list_next_format(list, &files);) {
        const rf_format *format = files.items->format;

        rf_buffer_print(&text, "%s: %zu file%s, %s (", format ? format->name : "unknown format",
                        files.count, rf_plural(files.count),
                        rf_units_label_bytes(bytes_of(files)).text);
        rf_source_list_print_names(files, &text);
        rf_buffer_append_text(&text, ")");
        print_line(out, label, &text);
    }
    rf_buffer_release(&text);
}

static void print_ranks(FILE *out, rf_ranges *ranks)
{
    rf_buffer text = {0};

    rf_buffer_print(&text, "%zu (", rf_ranges_size(ranks));
    rf_ranges_print(ranks, RANGES_SHOWN, &text);
    rf_buffer_append_text(&text, ")");
    print_line(out, "ranks:", &text);
    rf_buffer_release(&text);
    rf_ranges_release(ranks);
}

static void print_contents(FILE *out, const rf_summary *summary)
{
    const rf_profile *profile = &summary->profile;
    rf_ranges ranks = {0};
    rf_buffer text = {0};

    for (size_t i = 0; i < summary->location_table.count; i++) {
        rf_ranges_add(&ranks, summary->location_table.locations[i].rank,
                      summary->location_table.locations[i].rank);
    }
    if (rf_averaged_ranks_of(profile) > 0) {
        fprintf(out, "ranks:      the mean of %zu\n", rf_averaged_ranks_of(profile));
        rf_ranges_release(&ranks);
    } else {
        print_ranks(out, &ranks);
    }
    fprintf(out, "locations:  %zu\n", summary->location_table.count);
    if (!isnan(summary->location_table.elapsed)) {
        fprintf(out, "elapsed:    %s\n",
                rf_units_label_seconds(summary->location_table.elapsed).text);
    }
    for (size_t i = 0; i < profile->metrics.count; i++) {
        rf_buffer_print(&text, "%s%s", i > 0 ? ", " : "", profile->metrics.items[i].name);
    }
    print_line(out, "metrics:", &text);
    fprintf(out, "regions:    %zu\n", profile->regions.count);
    fprintf(out, "call tree:  %s, %zu nodes\n", rf_tree_kind_name(profile->tree_kind),
            profile->tree.count);
    fprintf(out, "complete:   %s\n", summary->complete ? "yes" : "no");
    rf_buffer_release(&text);
}

static bool describe_by_reading(const rf_call *call, const rf_discovery *discovery, rf_error *error)
{
    rf_summary summary = {0};
    bool ok = rf_analyze(&call->context, discovery, RF_READ_ONLY, &summary, error);

    rf_phase(call->context.log, "");
    if (ok) {
        rf_location_table_gather(call->context.comm, &summary.profile, &summary.location_table);
    }
    if (ok && call->out) {
        print_contents(call->out, &summary);
    }
    rf_summary_release(&summary);
    return ok;
}

/* An OTF2 archive's size shows only once it is open. */
static bool measure_trace(const rf_call *call, const rf_discovery *discovery, double *bytes,
                          rf_ranges *ranks, rf_error *error)
{
    rf_context silent = {call->context.comm, NULL};
    rf_trace trace;
    bool ok = rf_load_trace(&silent, discovery, &trace, error);

    *bytes = 0;
    for (size_t i = 0; ok && i < trace.location_count; i++) {
        *bytes += (double)trace.locations[i].bytes;
        rf_ranges_add(ranks, trace.locations[i].rank, trace.locations[i].rank);
    }
    if (ok && call->out) {
        fprintf(call->out, "events:     %s\n", rf_units_label_bytes(*bytes).text);
    }
    rf_trace_release(&trace);
    return ok;
}

static bool describe(const rf_call *call, const rf_discovery *discovery, rf_error *error)
{
    rf_sources files = {0};
    rf_ranges ranks = {0};
    double bytes = bytes_of((rf_sources){discovery->chosen.items, discovery->chosen.count});

    if (rf_discovery_is_trace(discovery)) {
        if (!measure_trace(call, discovery, &bytes, &ranks, error)) {
            return false;
        }
    } else if (rf_source_list_next_format(&discovery->chosen, &files) &&
               files.items->claim.rank >= 0) {
        for (size_t i = 0; i < files.count; i++) {
            rf_ranges_add(&ranks, files.items[i].claim.rank, files.items[i].claim.rank);
        }
    }
    if (bytes > MAX_BYTES_TO_READ && call->out) {
        if (ranks.count > 0) {
            print_ranks(call->out, &ranks);
        }
        fputs("The run is large, so its content was not read; 'rankfold show' does that.\n",
              call->out);
    }
    rf_ranges_release(&ranks);
    return bytes > MAX_BYTES_TO_READ || describe_by_reading(call, discovery, error);
}

/* A summary's stored results tell all this, however large it is. */
static bool describe_stored_or_read(const rf_call *call, const rf_discovery *discovery,
                                    rf_error *error)
{
    rf_summary summary = {0};
    bool is_loaded;
    bool ok = rf_stored_results_load(&call->context, discovery, 0, &summary, &is_loaded, error);

    if (ok && is_loaded && call->out) {
        print_contents(call->out, &summary);
    }
    rf_summary_release(&summary);
    return ok && (is_loaded || describe(call, discovery, error));
}

static bool run(const rf_call *call, rf_error *error)
{
    rf_context silent = {call->context.comm, NULL};
    rf_input_request request;
    rf_discovery discovery = {0};
    bool ok = rf_options_parse_input(call->arguments, &request, error) &&
              rf_discover(&silent, request, &discovery, error);

    if (ok && call->out) {
        print_files(call->out, "reads:", &discovery.chosen);
        print_files(call->out, "skips:", &discovery.skipped);
    }
    ok = ok && describe_stored_or_read(call, &discovery, error);
    rf_discovery_release(&discovery);
    return ok;
}

const rf_command rf_command_info = {
    .name = "info",
    .operands = "INPUT...",
    .summary = "say what is there, and what would be skipped",
    .examples = "rankfold info run/\n"
                "rankfold info run/ --from tau-profile\n",
    .option_groups = (const rf_option *const[]){rf_input_options, NULL},
    .min_operands = 1,
    .check = rf_options_check_input,
    .run = run,
};
