/* Estimates the offsets, moves them into the bounds that the evidence sets, and judges them. */
#include "analysis/clocks/offsets.h"

#include "analysis/clocks/bounds.h"
#include "analysis/clocks/estimate.h"
#include "base/memory.h"
#include "base/sort.h"

#include <math.h>

enum { GROSS_ONE_IN = 4, MIN_REPEATS = 3, MIN_IMPROVEMENT = 10 };

/* Reading a common clock can be off by this much: 10 us, and no less than two ticks. */
static int64_t noise_of(const rf_clock_evidence *evidence)
{
    return RF_MAX(evidence->gross_ticks / 10, 2);
}

static int compare_links(const rf_link *a, const rf_link *b)
{
    if (a->min_delay != b->min_delay) {
        return RF_COMPARE(a->min_delay, b->min_delay);
    }
    return a->sender != b->sender ? RF_COMPARE(a->sender, b->sender)
                                  : RF_COMPARE(a->receiver, b->receiver);
}

/* The link with the worst violation, or NULL if none is worse than noise. */
static const rf_link *worst_link(const rf_clock_evidence *all)
{
    const rf_link *worst = NULL;

    for (size_t i = 0; i < all->link_count; i++) {
        worst = !worst || compare_links(&all->links[i], worst) < 0 ? &all->links[i] : worst;
    }
    return worst && -worst->min_delay > noise_of(all) ? worst : NULL;
}

/*
 * Solves with about the least tolerance that drifting clocks allow, and returns it. Returns -1 if
 * constant offsets cannot repair most of the worst violation.
 */
static int64_t solve_closely(const rf_bounds *bounds, int64_t violation, int64_t *changes)
{
    int64_t solved = -1;

    if (rf_bounds_solve(bounds, 0, changes)) {
        return 0;
    }
    for (int64_t tolerance = violation / MIN_IMPROVEMENT;
         tolerance > 0 && rf_bounds_solve(bounds, tolerance, changes); tolerance /= 2) {
        solved = tolerance;
    }
    return solved;
}

/* A stray record also causes a violation, so one that an offset would repair is not yet proof. */
static bool is_determined(const rf_clock_evidence *all, const rf_link *worst, double width)
{
    uint64_t gross_count = 0;

    for (size_t i = 0; i < all->link_count; i++) {
        if (all->links[i].gross_count * GROSS_ONE_IN >= all->links[i].count) {
            return true;
        }
        gross_count += all->links[i].gross_count;
    }
    return width <= -(double)worst->min_delay || (isfinite(width) && gross_count >= MIN_REPEATS);
}

/* Corrects the estimated `leads`. False if they are not to be applied. */
static bool refine(const rf_clock_evidence *all, const rf_map *clocks, size_t count,
                   uint64_t *leads)
{
    const rf_link *worst = worst_link(all);

    if (!worst) {
        return false;
    }
    rf_bounds *bounds = rf_bounds_create(all, clocks, count, leads);
    int64_t *changes = rf_allocate(count, sizeof *changes);
    int64_t tolerance = solve_closely(bounds, -worst->min_delay, changes);
    bool ok =
        tolerance >= 0 && is_determined(all, worst, rf_bounds_width(bounds, tolerance, worst));

    for (size_t i = 0; ok && i < count; i++) {
        leads[i] += (uint64_t)changes[i];
    }
    free(changes);
    rf_bounds_destroy(bounds);
    return ok;
}

/* All locations of a rank share one clock. */
static void solve(const rf_trace *trace, const rf_clock_evidence *all, rf_buffer *shifts)
{
    rf_map clocks = {0};
    uint32_t count = 0;
    int64_t greatest = INT64_MIN;

    for (size_t i = 0; i < trace->location_count; i++) {
        if (rf_map_get(&clocks, (uint64_t)trace->locations[i].rank) == RF_NONE) {
            rf_map_put(&clocks, (uint64_t)trace->locations[i].rank, count++);
        }
    }
    uint64_t *leads = rf_estimate_leads(all, &clocks, count);
    bool ok = refine(all, &clocks, count, leads);

    for (size_t i = 0; i < count; i++) {
        greatest = RF_MAX(greatest, (int64_t)leads[i]);
    }
    for (size_t i = 0; ok && i < trace->location_count; i++) {
        uint32_t clock = rf_map_get(&clocks, (uint64_t)trace->locations[i].rank);

        rf_pack_size(shifts, (uint64_t)greatest - leads[clock]);
    }
    free(leads);
    rf_map_release(&clocks);
}

static int compare_samples(const void *first, const void *second)
{
    const rf_clock_sample *a = first;
    const rf_clock_sample *b = second;

    if (a->instance != b->instance) {
        return RF_COMPARE(a->instance, b->instance);
    }
    if (a->rank != b->rank) {
        return RF_COMPARE(a->rank, b->rank);
    }
    return a->enter != b->enter ? RF_COMPARE(a->enter, b->enter) : RF_COMPARE(a->leave, b->leave);
}

/* Collective. All links between ranks and all samples on the first process, none elsewhere. */
static rf_clock_evidence gather_evidence(const rf_comm *comm, const rf_clock_evidence *own)
{
    rf_clock_evidence all = {.gross_ticks = own->gross_ticks};
    rf_buffer links = {0};
    rf_buffer samples = {0};

    rf_buffer_append(&links, own->links, own->link_count * sizeof *own->links);
    rf_buffer_append(&samples, own->samples, own->sample_count * sizeof *own->samples);
    rf_comm_gather(comm, &links);
    rf_comm_gather(comm, &samples);
    for (rf_span rest = rf_buffer_span(&links); rest.length > 0;) {
        rf_link link;

        rf_unpack(&rest, &link, sizeof link);
        if (link.count > 0 && link.sender != link.receiver) {
            uint32_t id = rf_clock_evidence_link(&all, link.sender, link.receiver);

            all.links[id].min_delay = RF_MIN(all.links[id].min_delay, link.min_delay);
            all.links[id].count += link.count;
            all.links[id].gross_count += link.gross_count;
        }
    }
    all.samples = (rf_clock_sample *)samples.data;
    all.sample_count = samples.length / sizeof *all.samples;
    rf_sort(all.samples, all.sample_count, sizeof *all.samples, compare_samples);
    rf_buffer_release(&links);
    return all;
}

uint64_t *rf_offsets_find(const rf_comm *comm, const rf_trace *trace,
                          const rf_clock_evidence *evidence)
{
    if (!rf_comm_any(comm, evidence->worst_violation > noise_of(evidence))) {
        return NULL;
    }
    rf_clock_evidence all = gather_evidence(comm, evidence);
    rf_buffer shifts = {0};

    if (rf_comm_is_root(comm)) {
        solve(trace, &all, &shifts);
    }
    rf_clock_evidence_release(&all);
    rf_comm_broadcast_buffer(comm, 0, &shifts);
    if (shifts.length == 0) {
        rf_buffer_release(&shifts);
    }
    return (uint64_t *)shifts.data;
}
