#include "pipeline/read_back.h"

#include "base/units.h"
#include "formats/summary/summary_format.h"
#include "input/load.h"
#include "input/unread.h"
#include "output/checksums.h"
#include "pipeline/write.h"

/* These are left to the checksums: each format has its own, such as TAU's wall clocks. */
static bool is_marker(size_t kind)
{
    return rf_event_is((rf_event_kind)kind, RF_TRAIT_MARKER);
}

static void check_event_counts(rf_removal *removal, const rf_event_counts *event_counts)
{
    bool is_same = event_counts->unknown_records == 0;

    for (size_t kind = 0; kind < RF_EVENT_KIND_COUNT; kind++) {
        rf_event_tally tally = event_counts->kinds[kind];

        is_same &= is_marker(kind) || (tally.written == tally.read && tally.added == 0);
    }
    for (size_t i = 0; i < event_counts->change_count; i++) {
        is_same &= event_counts->changes[i].count == 0;
    }
    if (!is_same) {
        rf_remove_forbid(removal, "the conversion left out or changed some events");
    }
}

static void check_sums(rf_removal *removal, const rf_checksums *output)
{
    rf_buffer list = {0};

    rf_checksums_list_differences(output, &list);
    if (list.length > 0) {
        rf_remove_forbid(removal, "the output reads back with other counts or values for %s",
                         rf_buffer_text(&list));
    }
    if (output->input->uncompared_events > 0) {
        rf_remove_forbid(removal, "they have records, such as those of threads, that the output "
                                  "is not known to hold whole");
    }
    rf_buffer_release(&list);
}

/* Collective. Any damage is an error. Release the discovery even on failure. */
static bool discover_output(const rf_context *silent, const rf_format *format,
                            const char *const *path, rf_discovery *discovery, rf_error *error)
{
    return rf_remove_sync_output(silent->comm, *path, error) &&
           rf_discover(silent, (rf_input_request){path, 1, format->name, .strict = true}, discovery,
                       error);
}

/* Collective. */
static bool sum_written_trace(const rf_comm *comm, const rf_format *format, const char *path,
                              rf_checksums *sums, rf_error *error)
{
    rf_context silent = {comm, NULL};
    rf_discovery discovery = {0};
    rf_trace trace = {0};
    bool complete;
    bool ok = discover_output(&silent, format, &path, &discovery, error) &&
              rf_load_trace(&silent, &discovery, &trace, error) &&
              rf_checksums_of_trace(comm, &trace, sums, error) &&
              rf_load_review_trace(&silent, &discovery, &trace, &complete, error);

    rf_trace_release(&trace);
    rf_discovery_release(&discovery);
    return ok;
}

static bool check_counts(const char *path, const uint64_t *counts,
                         const rf_event_counts *event_counts, rf_error *error)
{
    for (size_t kind = 0; kind < RF_EVENT_KIND_COUNT; kind++) {
        if (!is_marker(kind) && counts[kind] != event_counts->kinds[kind].written) {
            return rf_fail(error, "%s: reads back with %s %s events instead of %s; kept the inputs",
                           path, rf_units_label_count((double)counts[kind]).text,
                           rf_event_kind_name((rf_event_kind)kind),
                           rf_units_label_count((double)event_counts->kinds[kind].written).text);
        }
    }
    return true;
}

bool rf_read_back_trace(const rf_context *context, rf_removal *removal, rf_trace *input,
                        const rf_format *format, const char *temporary,
                        const rf_event_counts *event_counts, rf_error *error)
{
    rf_checksums before = {0};
    rf_checksums after = {.input = &before};

    check_event_counts(removal, event_counts);
    rf_unread_check_trace(context->comm, removal);
    if (!rf_remove_is_allowed(context->comm, removal, true)) {
        return true;
    }
    rf_phase(context->log, "read back");
    bool ok = rf_checksums_of_trace(context->comm, input, &before, error) &&
              sum_written_trace(context->comm, format, temporary, &after, error) &&
              check_counts(temporary, after.event_counts, event_counts, error);

    if (ok) {
        check_sums(removal, &after);
    }
    rf_checksums_release(&before);
    rf_checksums_release(&after);
    return ok;
}

/* Collective. Releases `written` first, so that two profiles are never in memory together. */
static bool read_back_profile(const rf_context *context, rf_removal *removal, rf_summary *written,
                              const rf_format *format, const char *path, rf_error *error)
{
    rf_context silent = {context->comm, NULL};
    rf_checksums before = {0};
    rf_checksums after = {.input = &before};
    rf_discovery discovery = {0};
    rf_summary found = {0};

    rf_phase(context->log, "read back");
    rf_checksums_of_profile(context->comm, &written->profile, &before);
    rf_summary_release(written);
    bool ok = discover_output(&silent, format, &path, &discovery, error) &&
              rf_analyze(&silent, &discovery, RF_READ_ONLY, &found, error);

    if (ok) {
        rf_checksums_of_profile(context->comm, &found.profile, &after);
        check_sums(removal, &after);
    }
    rf_checksums_release(&before);
    rf_checksums_release(&after);
    rf_summary_release(&found);
    rf_discovery_release(&discovery);
    return ok;
}

/* A profile that was read from a summary lists that one's inputs, and not the summary. */
static void take_inputs(const rf_discovery *discovery, rf_profile *profile, rf_inputs *inputs)
{
    const rf_source *first = discovery->chosen.items;

    if (first->format == &rf_format_summary) {
        rf_inputs_add(inputs, (rf_input){first->path, first->format->name, (int64_t)first->bytes});
    } else {
        *inputs = profile->inputs;
        profile->inputs = (rf_inputs){0};
    }
}

/* Collective. Fills `inputs` with the files that were read. */
static bool write_and_compare(const rf_context *context, const rf_summarize_request *request,
                              rf_removal *removal, const rf_format *format, const char *temporary,
                              rf_inputs *inputs, rf_error *error)
{
    const rf_discovery *discovery = removal->discovery;
    rf_summary summary = {0};
    rf_analysis_request for_writing = request->analysis;

    for_writing.extent = RF_ANALYZE_FOR_WRITING;
    bool ok = rf_analyze(context, discovery, for_writing, &summary, error) &&
              rf_write_results(context, request, format, temporary, &summary, error);

    if (ok && rf_remove_is_allowed(context->comm, removal, summary.complete)) {
        /* A summary stays unless it becomes one again, but the user should learn what it has. */
        bool is_summary = discovery->chosen.items->format == &rf_format_summary;

        rf_unread_check_profile(context->comm, removal, &summary.profile, format, temporary);
        take_inputs(discovery, &summary.profile, inputs);
        if (rf_remove_is_allowed(context->comm, removal, true) || is_summary) {
            ok = read_back_profile(context, removal, &summary, format, temporary, error);
        }
    }
    rf_summary_release(&summary);
    return ok;
}

bool rf_read_back_summarize_and_remove(const rf_context *context,
                                       const rf_summarize_request *request, const rf_format *format,
                                       rf_error *error)
{
    rf_discovery discovery;
    rf_target target;
    rf_removal removal = {0};
    rf_inputs inputs = {0};
    bool ok =
        rf_discover(context, request->input, &discovery, error) &&
        rf_target_begin_format(context->comm, request->output, format, &discovery, &target, error);

    if (ok) {
        rf_remove_begin(context->comm, &discovery, request->output.path, &removal);
        ok =
            write_and_compare(context, request, &removal, format, target.temporary, &inputs, error);
        ok = rf_target_finish(context->comm, &target, ok, error) &&
             rf_remove_finish(context, &removal, &inputs, request->output.path, error);
    }
    rf_phase(context->log, "");
    rf_inputs_release(&inputs);
    rf_remove_release(&removal);
    rf_discovery_release(&discovery);
    return ok;
}
