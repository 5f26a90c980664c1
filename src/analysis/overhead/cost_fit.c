#include "analysis/overhead/cost_fit.h"

#include "analysis/activity/region_class.h"
#include "base/memory.h"
#include "base/units.h"

#include <math.h>

enum { SPLIT_STEPS = 1000, BISECTIONS = 32 };

/* The cost of a call varies, so this share of the typical cost is missing from the cheaper ones. */
static const double TYPICAL_CLAMPING = 0.05;

/* TAU's calibrations put less than twice as much outside a call as inside it. */
static const double MAX_FULL_OVER_INSIDE = 3;

/* A fit that needs more than this multiple of the first estimate would remove real work. */
static const double MAX_GROWTH = 2;

/* Rows that have room for less than this share of further overhead fix the cost by themselves. */
static const double MIN_NOTABLE_ROOM = 0.2;

/* Adds what each split of the cost would have to clamp in this entry, in whole nanoseconds. */
static void add_clamping(const double *cells, double full, uint64_t *clamped)
{
    if (!(cells[RF_EXCLUSIVE(0)] < fmax(cells[RF_CALLS], cells[RF_CHILD_CALLS]) * full)) {
        return;
    }
    for (size_t step = 0; step <= SPLIT_STEPS; step++) {
        rf_call_cost cost = {full, full * (double)step / SPLIT_STEPS};
        double excess = 1e9 * (rf_correction_cost_of(cost, cells) - cells[RF_EXCLUSIVE(0)]);

        if (excess > 0) {
            clamped[step] += (uint64_t)(int64_t)RF_MIN(excess, 1e17);
        }
    }
}

/* No time can be negative, so take the middle of the splits that clamp the least. */
double rf_cost_fit_inside(const rf_comm *comm, const rf_profile *profile, double full)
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

typedef struct {
    const rf_comm *comm;
    const rf_profile *profile;
    const rf_uncounted_calls *uncounted;
    double excess;          /* the seconds by which measuring made the run longer */
    double throttled_calls; /* that were counted, on all locations */
} fitter;

static rf_corrected correct_entry(const fitter *self, size_t location, size_t entry,
                                  rf_call_cost cost)
{
    const rf_profile *profile = self->profile;
    const rf_values *tree = &profile->locations[location].tree;
    const double *uncounted = self->uncounted->calls[location];
    const double *cells = rf_values_cells(tree, entry);
    uint32_t region = profile->tree.nodes[tree->index[entry]].region;

    return profile->regions.items[region].additive && !isnan(cells[RF_EXCLUSIVE(0)])
               ? rf_correction_of(cost, cells, uncounted ? uncounted[entry] : NAN)
               : (rf_corrected){0};
}

/* Collective. The most that any location loses, and what is clamped on all of them. */
static rf_corrected try_cost(const fitter *self, rf_call_cost cost)
{
    const rf_profile *profile = self->profile;
    double most = 0;
    uint64_t clamped = 0; /* in nanoseconds, as the order of the sum must not matter */

    for (size_t i = 0; i < profile->location_count; i++) {
        rf_corrected total = {0};

        for (size_t entry = 0; entry < profile->locations[i].tree.count; entry++) {
            rf_corrected amount = correct_entry(self, i, entry, cost);

            total.removed += amount.removed;
            total.clamped += amount.clamped;
        }
        most = fmax(most, total.removed);
        clamped += (uint64_t)fmin(1e9 * total.clamped, 1e14);
    }
    rf_comm_max_real(self->comm, &most, 1);
    rf_comm_sum(self->comm, &clamped, 1);
    return (rf_corrected){most, 1e-9 * (double)clamped};
}

/* Collective. Ranks wait for each other, so the one that loses most sets the slowdown. */
static bool meets_baseline(const fitter *self, rf_call_cost cost)
{
    return try_cost(self, cost).removed >= self->excess * (1 - 1e-12);
}

/* Collective. Most calls are those of the throttled timers, so their cost is the measure. */
static bool clamps_too_much(const fitter *self, rf_call_cost cost)
{
    return try_cost(self, cost).clamped > TYPICAL_CLAMPING * cost.full * self->throttled_calls;
}

/* Collective. The first cost on the way from `low` to `high` that passes the test, or `high`. */
static rf_call_cost bisect(const fitter *self, rf_call_cost low, rf_call_cost high,
                           bool (*is_enough)(const fitter *self, rf_call_cost cost))
{
    for (int step = 0; step < BISECTIONS; step++) {
        rf_call_cost middle = {(low.full + high.full) / 2, (low.inside + high.inside) / 2,
                               (low.throttled + high.throttled) / 2};

        *(is_enough(self, middle) ? &high : &low) = middle;
    }
    return high;
}

/*
 * Collective. Throttled timers do little but be measured, so the highest cost that their rows and
 * their callers' rows have room for is about the true one.
 */
static rf_call_cost cost_with_room(const fitter *self, double most)
{
    rf_call_cost inside =
        bisect(self, (rf_call_cost){0}, (rf_call_cost){most, most}, clamps_too_much);

    return bisect(self, inside, (rf_call_cost){MAX_FULL_OVER_INSIDE * inside.full, inside.inside},
                  clamps_too_much);
}

static rf_call_cost scaled(rf_call_cost cost, double factor)
{
    return (rf_call_cost){factor * cost.full, factor * cost.inside, factor * cost.throttled};
}

/* Collective. `mean` is the cost if nothing is clamped, and all calls are counted. */
static rf_call_cost first_estimate(const fitter *self, double mean)
{
    if (self->throttled_calls == 0) {
        return (rf_call_cost){mean, rf_cost_fit_inside(self->comm, self->profile, mean)};
    }
    rf_call_cost cost = cost_with_room(self, mean);

    if (meets_baseline(self, cost)) {
        return bisect(self, (rf_call_cost){cost.inside, cost.inside}, cost, meets_baseline);
    }
    rf_call_cost most = {cost.full, cost.inside, RF_MAX_THROTTLED_SHARE * cost.full};

    return bisect(self, cost, most, meets_baseline);
}

/* Collective. By how much the cost shortens the longest work, outside MPI, of any main thread. */
static double gain_in_work(const fitter *self, rf_call_cost cost)
{
    enum { MEASURED, CORRECTED };
    const rf_profile *profile = self->profile;
    bool *is_work = rf_allocate(profile->regions.count, sizeof *is_work);
    double most[] = {0, 0};

    for (size_t i = 0; i < profile->regions.count; i++) {
        const rf_region *region = &profile->regions.items[i];

        is_work[i] = region->additive && !rf_region_class_of(region, false).is_mpi;
    }
    for (size_t i = 0; i < profile->location_count; i++) {
        const rf_values *tree = &profile->locations[i].tree;
        bool is_main = profile->locations[i].facts.kind == RF_LOCATION_MAIN;
        double work = 0;
        double removed = 0;

        for (size_t entry = 0; is_main && entry < tree->count; entry++) {
            if (is_work[profile->tree.nodes[tree->index[entry]].region]) {
                work += fmax(rf_values_cells(tree, entry)[RF_EXCLUSIVE(0)], 0);
            }
            removed += correct_entry(self, i, entry, cost).removed;
        }
        most[MEASURED] = fmax(most[MEASURED], work);
        most[CORRECTED] = fmax(most[CORRECTED], work - removed);
    }
    rf_comm_max_real(self->comm, most, RF_COUNT_OF(most));
    free(is_work);
    return most[MEASURED] - most[CORRECTED];
}

/* Collective. A rank with slack can hold any further overhead without making the run longer. */
static rf_call_cost warn_of_slack(const fitter *self, rf_log *log, rf_call_cost cost)
{
    rf_call_cost higher = scaled(cost, MAX_GROWTH);
    double room = try_cost(self, higher).removed - self->excess;
    double felt = gain_in_work(self, higher) - gain_in_work(self, cost);

    if (room > MIN_NOTABLE_ROOM * self->excess && felt < room / 2) {
        rf_warn(log,
                "the baseline shows only that a call costs at least %s, since the rank with the "
                "most overhead would wait for others without it; give --overhead or --calibration",
                rf_units_label_seconds(cost.full).text);
    }
    return cost;
}

rf_call_cost rf_cost_fit_baseline(const rf_context *context, const rf_profile *profile,
                                  const rf_uncounted_calls *uncounted, double baseline)
{
    enum { ELAPSED, CALLS };
    double most[] = {0, 0};
    uint64_t throttled_calls = uncounted->counted;

    for (size_t i = 0; i < profile->location_count; i++) {
        const rf_location *location = &profile->locations[i];

        most[ELAPSED] = fmax(most[ELAPSED], location->facts.elapsed);
        most[CALLS] = fmax(most[CALLS], rf_location_total(location, &profile->regions, RF_CALLS));
    }
    rf_comm_max_real(context->comm, most, RF_COUNT_OF(most));
    rf_comm_sum(context->comm, &throttled_calls, 1);
    if (baseline >= most[ELAPSED] || most[CALLS] == 0) {
        rf_warn(context->log,
                "the measured run took %s, no longer than the baseline: nothing to remove",
                rf_units_label_seconds(most[ELAPSED]).text);
        return (rf_call_cost){0};
    }
    fitter self = {context->comm, profile, uncounted, most[ELAPSED] - baseline,
                   (double)throttled_calls};
    rf_call_cost cost = first_estimate(&self, self.excess / most[CALLS]);

    if (meets_baseline(&self, cost)) {
        return warn_of_slack(&self, context->log, cost);
    }
    if (meets_baseline(&self, scaled(cost, MAX_GROWTH))) {
        return warn_of_slack(&self, context->log,
                             bisect(&self, cost, scaled(cost, MAX_GROWTH), meets_baseline));
    }
    double left = most[ELAPSED] - try_cost(&self, cost).removed;

    rf_warn(context->log,
            "the cost of calls cannot explain a baseline of %s, and the corrected run takes %s; "
            "check that both runs did the same work",
            rf_units_label_seconds(baseline).text, rf_units_label_seconds(left).text);
    return cost;
}
