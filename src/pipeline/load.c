#include "pipeline/load.h"

#include "base/memory.h"
#include "base/path.h"
#include "formats/llvm_stats/llvm_stats.h"
#include "formats/record/configuration.h"
#include "parallel/unify.h"
#include "parallel/unify_profile.h"
#include "pipeline/damage.h"
#include "pipeline/limits.h"

static bool open_trace(const rf_context *context, rf_sources files, rf_trace *trace,
                       rf_error *error)
{
    *trace = (rf_trace){0};
    bool ok = files.items->format->open_trace(context, files, trace, error) &&
              rf_trace_is_within_limits(trace, files.items->path, error);

    return rf_comm_agree(context->comm, ok, error);
}

static bool replay_trace(const rf_context *context, rf_sources files, rf_load_request request,
                         rf_profile *profile, rf_error *error)
{
    rf_trace trace;
    bool ok = open_trace(context, files, &trace, error) &&
              rf_replay_trace(context, &trace, request.waits, request.ranks, profile, error);
    const rf_inputs *inputs = &rf_trace_innermost(&trace)->inputs;

    for (size_t i = 0; ok && i < inputs->count; i++) {
        rf_inputs_add(&profile->inputs, inputs->items[i]);
    }
    rf_trace_release(&trace);
    return ok;
}

static bool read_files(const rf_context *context, rf_sources files, rf_load_request request,
                       rf_profile *profile, rf_error *error)
{
    const rf_format *format = files.items->format;

    if (!format->read_profile) {
        return replay_trace(context, files, request, profile, error);
    }
    return rf_comm_agree(context->comm, format->read_profile(context, files, profile, error),
                         error);
}

/* Collective. Files of the last ranks leave no gap when they are lost, but messages to them stay.
 */
static void report_absent_receivers(const rf_comm *comm, const rf_source *source,
                                    rf_profile *profile)
{
    enum { MEASURED, ADDRESSED };
    int64_t last[] = {-1, -1};

    for (size_t i = 0; i < profile->location_count; i++) {
        last[MEASURED] = RF_MAX(last[MEASURED], profile->locations[i].facts.rank);
    }
    for (size_t i = 0; i < profile->messages.count; i++) {
        last[ADDRESSED] = RF_MAX(last[ADDRESSED], profile->messages.items[i].receiver);
    }
    rf_comm_max(comm, last, RF_COUNT_OF(last));
    if (rf_comm_is_first(comm) && source->was_listed && source->claim.rank >= 0 &&
        last[ADDRESSED] > last[MEASURED] && last[ADDRESSED] <= 2 * last[MEASURED] + 1) {
        char *name = rf_text_format("(rank %lld)", (long long)last[ADDRESSED]);
        char *path = rf_path_beside(source->path, name);

        rf_inputs_add(&profile->inputs, (rf_input){path, source->format->name, -1, RF_INPUT_MISSING,
                                                   "messages go to this rank, but it has no file"});
        free(name);
        free(path);
    }
}

/* The name of the directory, or of the only file. */
static const char *name_run(const rf_discovery *discovery, rf_strings *strings)
{
    const rf_source *first = discovery->chosen.items;
    bool is_alone = discovery->request.path_count == 1;
    char *path =
        is_alone ? rf_text_copy(discovery->request.paths[0]) : rf_path_directory(first->path);
    char *resolved = rf_path_is_directory(path) ? realpath(path, NULL) : NULL;
    const char *name = rf_strings_keep_text(strings, rf_path_base(resolved ? resolved : path));

    free(resolved);
    free(path);
    return name;
}

static bool has_values(const rf_profile *profile)
{
    for (size_t i = 0; i < profile->location_count; i++) {
        if (profile->locations[i].flat.count > 0 || profile->locations[i].counter_count > 0) {
            return true;
        }
    }
    return false;
}

/* Collective. */
static bool select_statistics(const rf_comm *comm, rf_input_request request, rf_profile *profile,
                              rf_error *error)
{
    return (!request.components && !request.statistics) ||
           rf_comm_any(comm,
                       rf_select_llvm_stats(profile, request.components, request.statistics) > 0) ||
           rf_fail(error,
                   "%s: no LLVM statistic matches; 'rankfold show' without --component and "
                   "--statistic lists them",
                   request.paths[0]);
}

/* Passes `ok` on, making an error speak of archives as the user named them. */
static bool name_archives(const rf_discovery *discovery, bool ok, rf_error *error)
{
    if (!ok) {
        rf_archives_rename_error(&discovery->archives, error);
    }
    return ok;
}

static bool load_profile(const rf_context *context, const rf_discovery *discovery,
                         rf_load_request request, rf_summary *summary, rf_error *error)
{
    rf_profile *profile = &summary->profile;
    size_t format_count = 0;

    if (request.waits.clocks == RF_CLOCKS_REPAIR && !discovery->chosen.items->format->open_trace) {
        rf_warn(context->log, "--clocks repair has no effect: only a trace has the events to move");
    }
    rf_phase(context->log, "read");
    for (rf_sources files = {0}; rf_next_format(&discovery->chosen, &files); format_count++) {
        if (!read_files(context, files, request, profile, error)) {
            return false;
        }
    }
    bool fits = rf_profile_is_within_limits(profile, discovery->request.paths[0], error);

    if (!rf_comm_agree(context->comm, fits, error) ||
        !select_statistics(context->comm, discovery->request, profile, error)) {
        return false;
    }
    profile->is_clustered &= format_count == 1;
    if (!profile->run_name) {
        profile->run_name = name_run(discovery, &profile->strings);
    }
    report_absent_receivers(context->comm, discovery->chosen.items, profile);
    rf_archives_rename_inputs(&discovery->archives, &profile->inputs);

    rf_read_configurations(
        context->comm,
        (rf_sources){discovery->configurations.items, discovery->configurations.count}, profile);

    rf_phase(context->log, "unify");
    if (!rf_profile_unify(context->comm, profile, error) ||
        !rf_review_damage(context, &profile->inputs, discovery->request.strict, has_values(profile),
                          &summary->complete, error)) {
        return false;
    }
    return profile->metrics.count > 0 ||
           rf_fail(error, "%s: holds no measurements; name the run's directory",
                   discovery->request.paths[0]);
}

bool rf_load_run(const rf_context *context, const rf_discovery *discovery, rf_load_request request,
                 rf_summary *summary, rf_error *error)
{
    return name_archives(discovery, load_profile(context, discovery, request, summary, error),
                         error);
}

bool rf_load_profile(const rf_context *context, const rf_discovery *discovery, rf_summary *summary,
                     rf_error *error)
{
    return rf_load_run(context, discovery, (rf_load_request){.waits.skips_waits = true}, summary,
                       error);
}

bool rf_discovery_is_trace(const rf_discovery *discovery)
{
    const rf_source_list *chosen = &discovery->chosen;

    return chosen->items[0].format->open_trace &&
           chosen->items[0].format == chosen->items[chosen->count - 1].format;
}

bool rf_load_trace(const rf_context *context, const rf_discovery *discovery, rf_trace *trace,
                   rf_error *error)
{
    const rf_source_list *chosen = &discovery->chosen;

    if (!rf_discovery_is_trace(discovery)) {
        *trace = (rf_trace){0};
        return rf_fail(error, "%s: this needs the events of one trace, and a profile has none",
                       discovery->request.paths[0]);
    }
    rf_phase(context->log, "open");
    bool ok = open_trace(context, (rf_sources){chosen->items, chosen->count}, trace, error);

    return name_archives(discovery, ok, error);
}

bool rf_review_trace(const rf_context *context, const rf_discovery *discovery, rf_trace *trace,
                     bool *complete, rf_error *error)
{
    bool has_data = false;

    trace = rf_trace_innermost(trace);
    for (size_t i = 0; i < trace->location_count; i++) {
        has_data |= trace->locations[i].bytes > 0;
    }
    rf_archives_rename_inputs(&discovery->archives, &trace->inputs);
    rf_gather_inputs(context->comm, &trace->inputs);
    return rf_review_damage(context, &trace->inputs, discovery->request.strict, has_data, complete,
                            error);
}
