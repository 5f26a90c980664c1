#include "pipeline/correct.h"

#include "analysis/overhead/cpu_time.h"
#include "analysis/stats/statistics.h"
#include "analysis/unify/redistribute.h"
#include "io/path.h"
#include "model/selection_record.h"

static bool find_calibrated_cost(const rf_comm *comm, const char *path, rf_call_cost *cost,
                                 rf_error *error)
{
    rf_context silent = {comm, NULL};
    rf_discovery discovery;
    rf_summary summary = {0};
    bool ok = rf_discover(&silent, (rf_input_request){&path, 1}, &discovery, error) &&
              rf_analyze(&silent, &discovery, RF_READ_ONLY, &summary, error);

    if (ok) {
        rf_cpu_time_adopt(&summary.profile);
        rf_statistics_compute(comm, &summary);
        ok = rf_overhead_read_calibration(&summary, cost) ||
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
        !rf_comm_is_root(comm) || rf_path_exists(path) ||
        rf_fail_usage(error,
                      "--baseline-time cannot be '%s'; give a time such as 12.5s, or a timed run",
                      path);
    bool ok = rf_comm_agree(comm, exists, error) &&
              rf_discover(&silent, (rf_input_request){&path, 1}, &discovery, error) &&
              rf_analyze(&silent, &discovery, RF_READ_ONLY, &summary, error);

    if (ok) {
        rf_location_table_gather(comm, &summary.profile, &summary.location_table);
        *seconds = summary.location_table.elapsed;
        ok = (summary.complete && *seconds > 0) ||
             rf_fail(error, "%s: %s, so it is no baseline; time the run again", path,
                     summary.complete ? "has no elapsed time" : "failed or is damaged");
    }
    rf_summary_release(&summary);
    rf_discovery_release(&discovery);
    return ok;
}

bool rf_correct_overhead(const rf_context *context, rf_analysis_request request,
                         rf_profile *profile, rf_error *error)
{
    if (request.correction.mode > RF_CORRECT_NOTHING &&
        rf_selection_record_lacks(profile, RF_LACKS_CALLS)) {
        return rf_fail(error,
                       "a selection has merged calls of this summary into their callers, so "
                       "their cost is unknown; correct the run's own files, and select from those");
    }
    if (request.correction.mode == RF_CORRECT_BY_CALIBRATION &&
        !find_calibrated_cost(context->comm, request.calibration, &request.correction.cost,
                              error)) {
        return false;
    }
    if (request.baseline_run &&
        !find_baseline(context->comm, request.baseline_run, &request.correction.baseline, error)) {
        return false;
    }
    /* Stored clusters and gains were found with other times. */
    profile->is_clustered &= request.correction.mode == RF_CORRECT_AUTO;
    if (request.correction.mode != RF_CORRECT_AUTO) {
        profile->trace_stats.gains.count = 0;
    }
    return rf_overhead_correct(context, profile, request.correction, error);
}
