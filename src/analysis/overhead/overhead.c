#include "analysis/overhead/overhead.h"

#include "analysis/overhead/cost_fit.h"
#include "analysis/overhead/cpu_time.h"
#include "base/memory.h"
#include "base/units.h"
#include "model/selection_record.h"

#include <math.h>

bool rf_overhead_parse(const char *text, rf_correction_request *request, rf_error *error)
{
    rf_span rest = rf_span_of(text);
    rf_span full;

    if (rf_span_is(rest, "auto") || rf_span_is(rest, "none")) {
        *request = (rf_correction_request){rf_span_is(rest, "auto") ? RF_CORRECT_AUTO
                                                                    : RF_CORRECT_NOTHING};
        return true;
    }
    *request = (rf_correction_request){RF_CORRECT_BY_COST, {0, NAN}};
    rf_span_next_field(&rest, ",", &full);
    if (!rf_units_parse_seconds(full, &request->cost.full) ||
        (rest.start && !rf_units_parse_seconds(rest, &request->cost.inside))) {
        return rf_fail_usage(error,
                             "--overhead cannot be '%s'; give auto, none, or times with a unit, "
                             "such as 2.9us,2.2us",
                             text);
    }
    if (request->cost.inside > request->cost.full) {
        return rf_fail_usage(
            error, "--overhead %s: the cost inside a call cannot exceed the full cost", text);
    }
    return true;
}

/* Collective. `uncounted` may be NULL. */
static void correct_locations(const rf_comm *comm, rf_profile *profile, rf_overhead_method method,
                              rf_call_cost cost, double *const *uncounted)
{
    rf_corrector *corrector = rf_correction_create(profile);
    rf_buffer amounts = {0};

    for (size_t i = 0; i < profile->location_count; i++) {
        if (method != RF_OVERHEAD_RECORDED || profile->locations[i].overhead_is_pending) {
            rf_corrected amount = rf_correction_apply(corrector, &profile->locations[i], cost,
                                                      uncounted ? uncounted[i] : NULL);

            rf_buffer_append(&amounts, &amount, sizeof amount);
        }
    }
    rf_comm_allgather(comm, &amounts);
    profile->overhead = (rf_overhead){method, cost.full, cost.inside};
    for (rf_span rest = rf_buffer_span(&amounts); rest.length > 0;) {
        rf_corrected amount;

        rf_unpack(&rest, &amount, sizeof amount);
        profile->overhead.removed += amount.removed;
        profile->overhead.clamped += amount.clamped;
        profile->overhead.throttled += amount.throttled;
    }
    rf_buffer_release(&amounts);
    rf_correction_destroy(corrector);
}

static void correct_by_cost(const rf_context *context, rf_profile *profile,
                            rf_correction_request request)
{
    rf_overhead_method method =
        request.mode == RF_CORRECT_BY_CALIBRATION ? RF_OVERHEAD_CALIBRATION : RF_OVERHEAD_GIVEN;
    rf_call_cost cost = request.cost;
    rf_uncounted_calls uncounted = rf_uncounted_calls_estimate(profile);

    if (request.mode == RF_CORRECT_TO_BASELINE) {
        method = RF_OVERHEAD_BASELINE;
        cost = rf_cost_fit_baseline(context, profile, &uncounted, request.baseline);
    } else if (rf_comm_any(context->comm, uncounted.counted > 0)) {
        rf_warn(context->log,
                "TAU throttled some timers, and the cost of their later calls stays in "
                "their callers; give --baseline-time, or measure with TAU_THROTTLE=0");
    }
    if (isnan(cost.inside)) {
        cost.inside = rf_cost_fit_inside(context->comm, profile, cost.full);
    }
    if (profile->overhead.method == RF_OVERHEAD_COMPENSATED) {
        rf_warn(context->log, "TAU compensated this profile already, so it is now corrected twice");
    }
    if (profile->tree_kind == RF_TREE_FLAT) {
        rf_warn(context->log,
                "a flat profile has no call paths, so inclusive times lose only the "
                "region's own overhead, not its callees'; measure with TAU_CALLPATH=1");
    }
    correct_locations(context->comm, profile, method, cost, uncounted.calls);
    rf_uncounted_calls_release(&uncounted);
}

bool rf_overhead_correct(const rf_context *context, rf_profile *profile,
                         rf_correction_request request, rf_error *error)
{
    bool is_pending = false;
    bool is_compensated = false;

    if (request.mode > RF_CORRECT_NOTHING && rf_cpu_time_adopt(profile)) {
        rf_warn(context->log, "the run has no wall time, so its CPU_TIME is corrected as 'time'");
    }
    if (!rf_metrics_have_time(&profile->metrics)) {
        return request.mode <= RF_CORRECT_NOTHING ||
               rf_fail(error, "the input has no time to correct; leave out the overhead options");
    }
    for (size_t i = 0; i < profile->location_count; i++) {
        if (request.mode != RF_CORRECT_AUTO) {
            rf_correction_undo(&profile->locations[i]);
        }
        is_pending |= profile->locations[i].overhead_is_pending;
        is_compensated |= profile->locations[i].facts.compensated;
    }
    is_pending = rf_comm_any(context->comm, is_pending);
    is_compensated = rf_comm_any(context->comm, is_compensated);
    if (request.mode != RF_CORRECT_AUTO || profile->overhead.method == RF_OVERHEAD_NONE) {
        profile->overhead =
            (rf_overhead){is_compensated ? RF_OVERHEAD_COMPENSATED : RF_OVERHEAD_NONE};
    }
    if (request.mode > RF_CORRECT_NOTHING) {
        correct_by_cost(context, profile, request);
    } else if (is_pending) {
        correct_locations(context->comm, profile, RF_OVERHEAD_RECORDED, (rf_call_cost){0}, NULL);
        profile->overhead.full = NAN;
        profile->overhead.inside = NAN;
    }
    return true;
}

bool rf_overhead_read_calibration(const rf_summary *summary, rf_call_cost *cost)
{
    const rf_profile *profile = &summary->profile;
    uint32_t inner = rf_regions_find(&profile->regions, ".TAU null timer overhead");
    uint32_t outer = rf_regions_find(&profile->regions, ".TAU 1000 null timers overhead");

    if (inner == RF_NONE || outer == RF_NONE || !rf_metrics_have_time(&profile->metrics) ||
        !(summary->regions.sums[inner].calls > 0)) {
        return false;
    }
    const rf_row_sums *sums = summary->regions.sums;
    double inner_time =
        rf_inclusive_of(&summary->regions, inner, 0)->sum + sums[inner].inclusive_overhead;
    double outer_time =
        rf_inclusive_of(&summary->regions, outer, 0)->sum + sums[outer].inclusive_overhead;

    cost->inside = inner_time / sums[inner].calls;
    cost->full =
        fmax((outer_time - sums[outer].calls * cost->inside) / sums[inner].calls, cost->inside);
    return true;
}

double rf_overhead_instrumentation_cost(const rf_summary *summary, uint32_t region)
{
    const rf_overhead *overhead = &summary->profile.overhead;
    double each = overhead->full;

    if (!summary->profile.regions.items[region].additive) {
        return 0;
    }
    if (overhead->method == RF_OVERHEAD_RECORDED) {
        bool has_all_calls = summary->regions.total_calls > 0 &&
                             !rf_selection_record_lacks(&summary->profile, RF_LACKS_CALLS);

        each = has_all_calls ? overhead->removed / summary->regions.total_calls : 0;
    }
    return each * summary->regions.sums[region].calls;
}

bool rf_overhead_is_better_unmeasured(const rf_summary *summary, uint32_t region, double total_time)
{
    double cost = rf_overhead_instrumentation_cost(summary, region);

    return cost > rf_inclusive_of(&summary->regions, region, 0)->sum && cost > 0.01 * total_time;
}
