#include "pipeline/convert/read_back.h"

#include "base/units.h"
#include "pipeline/load.h"
#include "pipeline/remove.h"

/* Each format has markers of its own, such as TAU's wall clocks. */
enum { COUNTED_KINDS = RF_EVENT_MARKER };

const char *rf_reason_to_keep_trace(const rf_discovery *discovery, bool complete,
                                    const rf_account *account)
{
    const char *reason = rf_reason_to_keep(discovery, complete);
    bool is_same = account->unknown_records == 0;

    for (size_t kind = 0; kind < COUNTED_KINDS; kind++) {
        rf_tally tally = account->kinds[kind];

        is_same &= tally.written == tally.read && tally.added == 0;
    }
    for (size_t i = 0; i < account->change_count; i++) {
        is_same &= account->changes[i].count == 0;
    }
    return reason || is_same ? reason : "the conversion left out or changed some events";
}

static bool count_events(void *state, const rf_event *events, size_t count, rf_error *error)
{
    uint64_t *counts = state;

    (void)error;
    for (size_t i = 0; i < count; i++) {
        counts[events[i].kind]++;
    }
    return true;
}

/* Collective. Any damage is an error. */
static bool count_trace(const rf_comm *comm, const rf_format *format, const char *path,
                        uint64_t *counts, rf_error *error)
{
    rf_context silent = {comm, NULL};
    rf_discovery discovery;
    rf_trace trace = {0};
    bool complete;
    bool ok = rf_discover(&silent, (rf_input_request){&path, 1, format->name, .strict = true},
                          &discovery, error) &&
              rf_load_trace(&silent, &discovery, &trace, error);

    for (size_t i = trace.own_first; ok && i < trace.own_end; i++) {
        ok = rf_trace_read(&trace, i, (rf_event_sink){count_events, counts}, error);
    }
    ok = rf_comm_agree(comm, ok, error) &&
         rf_review_trace(&silent, &discovery, &trace, &complete, error);
    rf_comm_sum(comm, counts, RF_EVENT_KIND_COUNT);
    rf_trace_release(&trace);
    rf_discovery_release(&discovery);
    return ok;
}

bool rf_read_back_trace(const rf_context *context, const rf_format *format, const char *temporary,
                        const rf_account *account, rf_error *error)
{
    uint64_t counts[RF_EVENT_KIND_COUNT] = {0};

    rf_phase(context->log, "read back");
    if (!rf_sync_output(context->comm, temporary, error) ||
        !count_trace(context->comm, format, temporary, counts, error)) {
        return false;
    }
    for (size_t kind = 0; kind < COUNTED_KINDS; kind++) {
        if (counts[kind] != account->kinds[kind].written) {
            return rf_fail(error, "%s: reads back with %s %s events instead of %s; kept the inputs",
                           temporary, rf_label_count((double)counts[kind]).text,
                           rf_event_kind_name((rf_event_kind)kind),
                           rf_label_count((double)account->kinds[kind].written).text);
        }
    }
    return true;
}

enum { LOCATIONS, METRICS, ROWS, PATHS, CALLS, COUNTERS, CORRECTIONS, PROFILE_COUNTS };

/* Collective. */
static void count_profile(const rf_comm *comm, const rf_profile *profile, uint64_t *counts)
{
    for (size_t i = 0; i < profile->location_count; i++) {
        const rf_location *location = &profile->locations[i];

        counts[LOCATIONS]++;
        counts[METRICS] += profile->metrics.count;
        counts[ROWS] += location->flat.count;
        counts[PATHS] += location->tree.count;
        counts[COUNTERS] += location->counter_count;
        counts[CORRECTIONS] += location->flat.has_overhead;
        for (size_t entry = 0; entry < location->flat.count; entry++) {
            double calls = rf_values_cells(&location->flat, entry)[RF_CALLS];

            counts[CALLS] += calls > 0 && calls < 0x1p63 ? (uint64_t)calls : 0;
        }
    }
    rf_comm_sum(comm, counts, PROFILE_COUNTS);
}

/* Collective. Releases `written` first, so that two profiles are never in memory together. */
static bool compare_profile(const rf_context *context, const rf_format *format, const char *path,
                            rf_summary *written, bool *is_same, rf_error *error)
{
    rf_context silent = {context->comm, NULL};
    uint64_t before[PROFILE_COUNTS] = {0};
    uint64_t after[PROFILE_COUNTS] = {0};
    rf_discovery discovery = {0};
    rf_summary found = {0};

    rf_phase(context->log, "read back");
    count_profile(context->comm, &written->profile, before);
    rf_summary_release(written);
    bool ok = rf_sync_output(context->comm, path, error) &&
              rf_discover(&silent, (rf_input_request){&path, 1, format->name, .strict = true},
                          &discovery, error) &&
              rf_load_profile(&silent, &discovery, &found, error);

    if (ok) {
        count_profile(context->comm, &found.profile, after);
    }
    *is_same = ok && memcmp(before, after, sizeof before) == 0;
    rf_summary_release(&found);
    rf_discovery_release(&discovery);
    return ok;
}

static const char *reason_to_keep_profile(const rf_discovery *discovery, bool complete)
{
    for (rf_sources files = {0}; rf_next_format(&discovery->chosen, &files);) {
        if (!files.items->format->read_profile) {
            return "a profile does not hold the events of a trace";
        }
        if (files.items->format->lies_in_logs) {
            return "some of them are logs, which may hold more than measurements";
        }
    }
    return rf_reason_to_keep(discovery, complete);
}

/* Not those that the summary lists: one that was read from a summary names that one's inputs. */
static bool remove_chosen(const rf_context *context, const rf_discovery *discovery,
                          const char *output, rf_error *error)
{
    rf_inputs inputs = {0};

    for (size_t i = 0; rf_comm_is_first(context->comm) && i < discovery->chosen.count; i++) {
        const rf_source *source = &discovery->chosen.items[i];

        rf_inputs_add(&inputs,
                      (rf_input){source->path, source->format->name, (int64_t)source->bytes});
    }
    bool ok = rf_remove_inputs(context, &inputs, output, error);

    rf_inputs_release(&inputs);
    return ok;
}

/* Collective. `reason` is set to why the inputs must stay, or to NULL. */
static bool write_and_compare(const rf_context *context, const rf_summarize_request *request,
                              const rf_discovery *discovery, const rf_format *format,
                              const char *temporary, const char **reason, rf_error *error)
{
    rf_summary summary = {0};
    bool is_same = true;
    bool ok = rf_analyze_and_write(context, request, discovery, format, temporary, &summary, error);

    *reason = reason_to_keep_profile(discovery, summary.complete);
    if (ok && !*reason) {
        ok = compare_profile(context, format, temporary, &summary, &is_same, error);
        *reason = is_same ? NULL : "the output reads back with other counts than they have";
    }
    rf_summary_release(&summary);
    return ok;
}

bool rf_summarize_and_remove(const rf_context *context, const rf_summarize_request *request,
                             const rf_format *format, rf_error *error)
{
    rf_discovery discovery;
    rf_target target;
    const char *reason = NULL;
    bool ok =
        rf_discover(context, request->input, &discovery, error) &&
        rf_target_begin_format(context->comm, request->output, format, &discovery, &target, error);

    if (ok) {
        ok = write_and_compare(context, request, &discovery, format, target.temporary, &reason,
                               error);
        ok = rf_target_finish(context->comm, &target, ok, error);
    }
    if (ok && reason) {
        rf_warn_inputs_kept(context->log, reason);
    } else if (ok) {
        ok = remove_chosen(context, &discovery, request->output.path, error);
    }
    rf_phase(context->log, "");
    rf_discovery_release(&discovery);
    return ok;
}
