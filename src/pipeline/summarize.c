#include "pipeline/summarize.h"

#include "analysis/cluster.h"
#include "analysis/diagnose.h"
#include "analysis/statistics.h"
#include "base/git.h"
#include "base/path.h"
#include "parallel/arrange.h"
#include "pipeline/load.h"

#include <stdlib.h>

/* A smaller tree is written sooner from one process than from many. */
enum { MANY_NODES = 8192 };

static bool find_calibrated_cost(const rf_comm *comm, const char *path, rf_call_cost *cost,
                                 rf_error *error)
{
    rf_context silent = {comm, NULL};
    rf_discovery discovery;
    rf_summary summary = {0};
    bool ok = rf_discover(&silent, (rf_input_request){&path, 1}, &discovery, error) &&
              rf_load_profile(&silent, &discovery, &summary, error);

    if (ok) {
        rf_compute_statistics(comm, &summary);
        ok = rf_read_calibration(&summary, cost) ||
             rf_fail(error, "%s: has no calibration; take a profile with TAU_COMPENSATE=1", path);
    }
    rf_summary_release(&summary);
    rf_discovery_release(&discovery);
    return ok;
}

/* The time of the slowest rank of a run without measurement. */
static bool find_baseline(const rf_comm *comm, const char *path, double *seconds, rf_error *error)
{
    rf_context silent = {comm, NULL};
    rf_discovery discovery = {0};
    rf_summary summary = {0};
    bool exists =
        !rf_comm_is_first(comm) || rf_path_exists(path) ||
        rf_fail_usage(error,
                      "--baseline-time cannot be '%s'; give a time such as 12.5s, or a timed run",
                      path);
    bool ok = rf_comm_agree(comm, exists, error) &&
              rf_discover(&silent, (rf_input_request){&path, 1}, &discovery, error) &&
              rf_load_profile(&silent, &discovery, &summary, error);

    if (ok) {
        rf_take_census(comm, &summary.profile, &summary.census);
        *seconds = summary.census.elapsed;
        ok = (summary.complete && *seconds > 0) ||
             rf_fail(error, "%s: %s, so it is no baseline; time the run again", path,
                     summary.complete ? "has no elapsed time" : "failed or is damaged");
    }
    rf_summary_release(&summary);
    rf_discovery_release(&discovery);
    return ok;
}

static bool correct(const rf_context *context, rf_analysis_request request, rf_profile *profile,
                    rf_error *error)
{
    rf_phase(context->log, "correct");
    if (request.correction.mode == RF_CORRECT_BY_CALIBRATION &&
        !find_calibrated_cost(context->comm, request.calibration, &request.correction.cost,
                              error)) {
        return false;
    }
    if (request.baseline_run &&
        !find_baseline(context->comm, request.baseline_run, &request.correction.baseline, error)) {
        return false;
    }
    /* Stored clusters were found with other times. */
    profile->is_clustered &= request.correction.mode == RF_CORRECT_AUTO;
    return rf_correct_overhead(context, profile, request.correction, error);
}

static bool select_ranks(const rf_comm *comm, const rf_discovery *discovery, const rf_ranges *ranks,
                         rf_profile *profile, rf_error *error)
{
    if (!ranks) {
        return true;
    }
    rf_keep_ranks(comm, profile, ranks);
    if (!rf_discovery_is_trace(discovery)) {
        /* A summary has these only as sums over all ranks. */
        rf_timeline_release(&profile->course.timeline);
        profile->course.sizes = (rf_message_sizes){0};
    }
    return rf_comm_any(comm, profile->location_count > 0) ||
           rf_fail(error,
                   "the run has none of the ranks asked for; 'rankfold info' lists its ranks");
}

static void apply_settings(const rf_metadata *options, rf_profile *profile)
{
    for (size_t i = 0; options && i < options->count; i++) {
        rf_span value = rf_span_of(options->items[i].value);
        rf_span key;

        if (strcmp(options->items[i].key, RF_SET_OPTION) == 0 &&
            rf_span_next_field(&value, "=", &key)) {
            rf_profile_set_metadata(profile, key, value);
        }
    }
}

/* Leaves a stretch of the tree's statistics on each process. */
static bool analyze(const rf_context *context, const rf_discovery *discovery,
                    rf_analysis_request request, rf_summary *summary, rf_error *error)
{
    if (!rf_load_run(context, discovery, (rf_load_request){request.waits, request.ranks}, summary,
                     error) ||
        !rf_find_metric(summary, request.metric, &summary->shown_metric, error) ||
        !correct(context, request, &summary->profile, error) ||
        !select_ranks(context->comm, discovery, request.ranks, &summary->profile, error)) {
        return false;
    }
    apply_settings(request.options, &summary->profile);
    rf_phase(context->log, "statistics");
    rf_compute_statistics(context->comm, summary);

    rf_phase(context->log, "cluster");
    rf_cluster_locations(context, summary, request.cluster_count);

    rf_phase(context->log, "diagnose");
    rf_diagnose(context->comm, summary);

    rf_phase(context->log, "");
    return rf_comm_agree(context->comm, true, error);
}

bool rf_analyze(const rf_context *context, const rf_discovery *discovery,
                rf_analysis_request request, rf_summary *summary, rf_error *error)
{
    if (!analyze(context, discovery, request, summary, error)) {
        return false;
    }
    rf_gather_tree_statistics(context->comm, summary);
    return true;
}

bool rf_analyze_input(const rf_context *context, rf_input_request input,
                      rf_analysis_request request, rf_summary *summary, rf_error *error)
{
    rf_discovery discovery;
    bool ok = rf_discover(context, input, &discovery, error) &&
              rf_analyze(context, &discovery, request, summary, error);

    rf_discovery_release(&discovery);
    return ok;
}

/* Local. Names the run, the command and, on the first process, which writes them, the origin. */
static void label_summary(const rf_comm *comm, const rf_summarize_request *request,
                          rf_summary *summary)
{
    rf_profile *profile = &summary->profile;
    const char *recorded = rf_metadata_get(&profile->metadata, "commit");

    summary->command = request->command;
    if (request->run_name) {
        profile->run_name = rf_strings_keep_text(&profile->strings, request->run_name);
    }
    if (request->origin || *recorded) {
        profile->origin = request->origin ? request->origin : recorded;
    } else if (!profile->origin && rf_comm_is_first(comm)) {
        char *head = rf_git_commit(".", "HEAD");

        profile->origin = rf_strings_keep_text(&profile->strings, head ? head : "");
        free(head);
    }
}

bool rf_analyze_and_write(const rf_context *context, const rf_summarize_request *request,
                          const rf_discovery *discovery, const rf_format *format, const char *path,
                          rf_summary *summary, rf_error *error)
{
    if (!analyze(context, discovery, request->analysis, summary, error)) {
        return false;
    }
    label_summary(context->comm, request, summary);
    rf_phase(context->log, "write");
    if (!format->writes_tree_in_stretches || summary->profile.tree.count < MANY_NODES) {
        rf_gather_tree_statistics(context->comm, summary);
    }
    bool ok = format->write_profile(context, summary, path, error);

    rf_statistics_release(&summary->tree);
    return rf_comm_agree(context->comm, ok, error);
}

bool rf_summarize(const rf_context *context, const rf_summarize_request *request,
                  const rf_format *format, rf_summary *summary, rf_error *error)
{
    rf_discovery discovery;
    rf_target target;
    bool ok =
        rf_discover(context, request->input, &discovery, error) &&
        rf_target_begin_format(context->comm, request->output, format, &discovery, &target, error);

    if (ok) {
        ok = rf_analyze_and_write(context, request, &discovery, format, target.temporary, summary,
                                  error);
        ok = rf_target_finish(context->comm, &target, ok, error);
        rf_phase(context->log, "");
    }
    rf_discovery_release(&discovery);
    return ok;
}
