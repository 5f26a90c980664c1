#include "analysis/overhead.h"

#include "base/memory.h"
#include "base/units.h"

#include <math.h>

enum { SPLIT_STEPS = 1000 };

bool rf_parse_correction(const char *text, rf_correction_request *request, rf_error *error)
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
    if (!rf_parse_seconds(full, &request->cost.full) ||
        (rest.start && !rf_parse_seconds(rest, &request->cost.inside))) {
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

/* Adds what each split of the cost would have to clamp in this entry, in whole nanoseconds. */
static void add_clamping(const double *cells, double full, uint64_t *clamped)
{
    if (!(cells[RF_EXCLUSIVE(0)] < fmax(cells[RF_CALLS], cells[RF_CHILD_CALLS]) * full)) {
        return;
    }
    for (size_t step = 0; step <= SPLIT_STEPS; step++) {
        rf_call_cost cost = {full, full * (double)step / SPLIT_STEPS};
        double excess = 1e9 * (rf_cost_of(cost, cells) - cells[RF_EXCLUSIVE(0)]);

        if (excess > 0) {
            clamped[step] += (uint64_t)(int64_t)RF_MIN(excess, 1e17);
        }
    }
}

/* Collective. No time can be negative, so take the middle of the splits that clamp the least. */
static double fit_inside(const rf_comm *comm, const rf_profile *profile, double full)
{
    uint64_t clamped[SPLIT_STEPS + 1] = {0};
    size_t first = 0;
    size_t last = 0;

    for (size_t i = 0; i < profile->location_count; i++) {
        const rf_values *flat = &profile->locations[i].flat;

        for (size_t entry = 0; entry < flat->count; entry++) {
            if (profile->regions.items[flat->index[entry]].additive) {
                add_clamping(rf_values_cells(flat, entry), full, clamped);
            }
        }
    }
    rf_comm_sum(comm, clamped, RF_COUNT_OF(clamped));
    for (size_t step = 1; step <= SPLIT_STEPS; step++) {
        first = clamped[step] < clamped[first] ? step : first;
        last = clamped[step] == clamped[first] ? step : last;
    }
    return full * (double)(first + last) / (2 * SPLIT_STEPS);
}

/* Collective. Ranks wait for each other, so the one with the most calls sets the slowdown. */
static double fit_full(const rf_context *context, const rf_profile *profile, double baseline)
{
    enum { ELAPSED, CALLS };
    double most[] = {0, 0};

    for (size_t i = 0; i < profile->location_count; i++) {
        const rf_location *location = &profile->locations[i];

        most[ELAPSED] = fmax(most[ELAPSED], location->facts.elapsed);
        most[CALLS] = fmax(most[CALLS], rf_location_total(location, &profile->regions, RF_CALLS));
    }
    rf_comm_max_real(context->comm, most, RF_COUNT_OF(most));
    if (baseline >= most[ELAPSED] || most[CALLS] == 0) {
        rf_warn(context->log,
                "the measured run took %s, no longer than the baseline: nothing to remove",
                rf_label_seconds(most[ELAPSED]).text);
        return 0;
    }
    return (most[ELAPSED] - baseline) / most[CALLS];
}

/* Collective. */
static void correct_locations(const rf_comm *comm, rf_profile *profile, rf_overhead_method method,
                              rf_call_cost cost)
{
    rf_corrector *corrector = rf_corrector_create(profile);
    rf_buffer amounts = {0};

    for (size_t i = 0; i < profile->location_count; i++) {
        if (method != RF_OVERHEAD_RECORDED || profile->locations[i].overhead_is_pending) {
            rf_corrected amount = rf_correct_location(corrector, &profile->locations[i], cost);

            rf_buffer_append(&amounts, &amount, sizeof amount);
        }
    }
    rf_comm_gather_to_all(comm, &amounts);
    profile->overhead = (rf_overhead){method, cost.full, cost.inside, 0, 0};
    for (rf_span rest = rf_buffer_span(&amounts); rest.length > 0;) {
        rf_corrected amount;

        rf_unpack(&rest, &amount, sizeof amount);
        profile->overhead.removed += amount.removed;
        profile->overhead.clamped += amount.clamped;
    }
    rf_buffer_release(&amounts);
    rf_corrector_destroy(corrector);
}

static void correct_by_cost(const rf_context *context, rf_profile *profile,
                            rf_correction_request request)
{
    rf_overhead_method method =
        request.mode == RF_CORRECT_BY_CALIBRATION ? RF_OVERHEAD_CALIBRATION : RF_OVERHEAD_GIVEN;
    rf_call_cost cost = request.cost;

    if (request.mode == RF_CORRECT_TO_BASELINE) {
        method = RF_OVERHEAD_BASELINE;
        cost = (rf_call_cost){fit_full(context, profile, request.baseline), NAN};
    }
    if (isnan(cost.inside)) {
        cost.inside = fit_inside(context->comm, profile, cost.full);
    }
    if (profile->overhead.method == RF_OVERHEAD_COMPENSATED) {
        rf_warn(context->log, "TAU compensated this profile already, so it is now corrected twice");
    }
    if (profile->tree_kind == RF_TREE_FLAT) {
        rf_warn(context->log,
                "a flat profile has no call paths, so inclusive times lose only the "
                "region's own overhead, not its callees'; measure with TAU_CALLPATH=1");
    }
    correct_locations(context->comm, profile, method, cost);
}

bool rf_correct_overhead(const rf_context *context, rf_profile *profile,
                         rf_correction_request request, rf_error *error)
{
    bool is_pending = false;
    bool is_compensated = false;

    if (!rf_metrics_have_time(&profile->metrics)) {
        return request.mode <= RF_CORRECT_NOTHING ||
               rf_fail(error, "the input has no time to correct; leave out the overhead options");
    }
    for (size_t i = 0; i < profile->location_count; i++) {
        if (request.mode != RF_CORRECT_AUTO) {
            rf_restore_location(&profile->locations[i]);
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
        correct_locations(context->comm, profile, RF_OVERHEAD_RECORDED, (rf_call_cost){0});
        profile->overhead.full = NAN;
        profile->overhead.inside = NAN;
    }
    return true;
}

bool rf_read_calibration(const rf_summary *summary, rf_call_cost *cost)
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

double rf_instrumentation_cost(const rf_summary *summary, uint32_t region)
{
    const rf_overhead *overhead = &summary->profile.overhead;
    double each = overhead->full;

    if (!summary->profile.regions.items[region].additive) {
        return 0;
    }
    if (overhead->method == RF_OVERHEAD_RECORDED) {
        each =
            summary->regions.total_calls > 0 ? overhead->removed / summary->regions.total_calls : 0;
    }
    return each * summary->regions.sums[region].calls;
}

bool rf_is_better_unmeasured(const rf_summary *summary, uint32_t region, double total_time)
{
    double cost = rf_instrumentation_cost(summary, region);

    return cost > rf_inclusive_of(&summary->regions, region, 0)->sum && cost > 0.01 * total_time;
}
