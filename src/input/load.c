#include "input/load.h"

#include "analysis/unify/unify.h"
#include "base/memory.h"
#include "formats/options.h"
#include "formats/source_kind.h"
#include "input/damage.h"
#include "input/limits.h"
#include "input/lost_files.h"
#include "input/recording.h"
#include "input/stale_profiles.h"
#include "io/path.h"

static bool open_trace(const rf_context *context, rf_sources files, rf_trace *trace,
                       rf_error *error)
{
    *trace = (rf_trace){0};
    bool ok = files.items->format->open_trace(context, files, trace, error) &&
              rf_limits_check_trace(trace, files.items->path, error);

    return rf_comm_agree(context->comm, ok, error);
}

static bool replay_trace(const rf_context *context, rf_sources files, rf_trace_consumer consumer,
                         rf_profile *profile, rf_error *error)
{
    rf_trace trace;
    bool ok = open_trace(context, files, &trace, error) &&
              consumer.consume(consumer.state, &trace, profile, error);
    const rf_inputs *inputs = &rf_trace_innermost(&trace)->inputs;

    for (size_t i = 0; ok && i < inputs->count; i++) {
        rf_inputs_add(&profile->inputs, inputs->items[i]);
    }
    rf_trace_release(&trace);
    return ok;
}

static bool read_files(const rf_context *context, rf_sources files, rf_trace_consumer consumer,
                       rf_profile *profile, rf_error *error)
{
    const rf_format *format = files.items->format;

    if (rf_source_is_trace(files.items)) {
        return replay_trace(context, files, consumer, profile, error);
    }
    return rf_comm_agree(context->comm, format->read_profile(context, files, profile, error),
                         error);
}

/* Collective. */
static bool read_sources(const rf_context *context, const rf_source_list *sources,
                         rf_trace_consumer consumer, rf_profile *profile, rf_error *error)
{
    size_t format_count = 0;

    for (rf_sources files = {0}; rf_source_list_next_format(sources, &files); format_count++) {
        if (!read_files(context, files, consumer, profile, error)) {
            return false;
        }
    }
    profile->is_clustered &= format_count == 1;
    return true;
}

/* Collective. Reads the run without what an earlier one left, and lists what it has lost. */
static bool read_run(const rf_context *context, const rf_discovery *discovery,
                     rf_trace_consumer consumer, rf_profile *profile, rf_error *error)
{
    const rf_source_list *chosen = &discovery->chosen;
    const rf_source_list *configurations = &discovery->configurations;

    if (!read_sources(context, chosen, consumer, profile, error)) {
        return false;
    }
    rf_stale_profiles stale = rf_stale_profiles_find(context, chosen, profile);
    rf_source_list current = rf_stale_profiles_filter(&stale, chosen);
    bool ok = true;

    /* Stale files also leave their mark on the metrics and on the kind of the tree. */
    if (current.count < chosen->count) {
        rf_profile_release(profile);
        ok = read_sources(context, &current, consumer, profile, error);
    }
    if (ok) {
        rf_recording_read(context->comm, (rf_sources){configurations->items, configurations->count},
                          profile);
        rf_stale_profiles_drop(context->comm, &stale, chosen, profile);
        rf_lost_files_report(context->comm, &current, configurations, profile);
        rf_discovery_finish_inputs(discovery, &profile->inputs);
    }
    free(current.items);
    rf_stale_profiles_release(&stale);
    return ok;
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

bool rf_load_profile(const rf_context *context, const rf_discovery *discovery,
                     rf_trace_consumer consumer, rf_profile *profile, rf_error *error)
{
    if (!read_run(context, discovery, consumer, profile, error)) {
        return false;
    }
    if (!profile->run_name) {
        profile->run_name = name_run(discovery, &profile->strings);
    }
    bool fits = rf_limits_check_profile(profile, discovery->request.paths[0], error);

    return rf_comm_agree(context->comm, fits, error) &&
           rf_format_options_apply(context->comm, discovery->request.options,
                                   discovery->request.paths[0], profile, error);
}

bool rf_load_review_profile(const rf_context *context, const rf_discovery *discovery,
                            rf_profile *profile, bool *complete, rf_error *error)
{
    rf_damage_inherit(context->comm, profile);
    return rf_damage_review(context, &profile->inputs, discovery->request.strict,
                            has_values(profile), complete, error) &&
           (profile->metrics.count > 0 ||
            rf_fail(error, "%s: holds no measurements; name the run's directory",
                    discovery->request.paths[0]));
}

bool rf_discovery_is_trace(const rf_discovery *discovery)
{
    const rf_source_list *chosen = &discovery->chosen;

    return rf_source_is_trace(chosen->items) &&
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

    if (!ok) {
        rf_archives_rename_error(&discovery->archives, error);
    }
    return ok;
}

bool rf_load_review_trace(const rf_context *context, const rf_discovery *discovery, rf_trace *trace,
                          bool *complete, rf_error *error)
{
    bool has_data = false;

    trace = rf_trace_innermost(trace);
    for (size_t i = 0; i < trace->location_count; i++) {
        has_data |= trace->locations[i].bytes > 0;
    }
    rf_lost_files_report_receivers(context->comm, &discovery->chosen, trace->addressed_ranks,
                                   &trace->inputs);
    rf_discovery_finish_inputs(discovery, &trace->inputs);
    rf_unify_inputs(context->comm, &trace->inputs);
    return rf_damage_review(context, &trace->inputs, discovery->request.strict, has_data, complete,
                            error);
}
