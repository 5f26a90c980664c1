/*
 * Each pair of ranks that communicates gives an estimate of how far their clocks are apart. The
 * best estimates that join all ranks without a cycle fix the offsets.
 */
#include "analysis/clocks/offsets.h"

#include "base/memory.h"
#include "base/sort.h"

#include <math.h>

enum { GROSS_ONE_IN = 4, LEAST_IMPROVEMENT = 10 };

/* From good to poor. */
typedef enum { FROM_BARRIERS, FROM_ROUND_TRIPS, FROM_ONE_WAY } source;

typedef struct {
    source source;
    uint64_t doubt; /* ticks, or the fewer samples the more */
    rf_clock_sample pair;
} estimate;

/* Ranks are known by their first location. Leads are added modulo 2^64. */
typedef struct {
    const rf_trace *trace;
    rf_map first_locations;
    uint32_t *parents;
    uint64_t *leads; /* of each clock over its parent's */
} forest;

static void add_estimate(rf_buffer *estimates, estimate more)
{
    rf_buffer_append(estimates, &more, sizeof more);
}

static uint64_t pair_of(const rf_clock_sample *sample)
{
    return rf_map_pair((uint32_t)sample->reference, (uint32_t)sample->other);
}

static int compare_samples(const void *first, const void *second)
{
    const rf_clock_sample *a = first;
    const rf_clock_sample *b = second;

    return pair_of(a) != pair_of(b) ? RF_COMPARE(pair_of(a), pair_of(b))
                                    : RF_COMPARE(a->lead, b->lead);
}

static void estimate_from_barriers(rf_clock_evidence *all, rf_buffer *estimates)
{
    const rf_clock_sample *samples = all->samples;

    rf_sort(all->samples, all->sample_count, sizeof *samples, compare_samples);
    for (size_t first = 0, end = 0; first < all->sample_count; first = end) {
        while (end < all->sample_count && pair_of(&samples[end]) == pair_of(&samples[first])) {
            end++;
        }
        add_estimate(estimates, (estimate){FROM_BARRIERS, UINT64_MAX - (end - first),
                                           samples[(first + end) / 2]});
    }
}

/* The fastest message is taken to be as fast as the fastest one back, or else to take no time. */
static void estimate_from_messages(const rf_clock_evidence *all, rf_buffer *estimates)
{
    for (size_t i = 0; i < all->link_count; i++) {
        const rf_link *link = &all->links[i];
        uint32_t back = rf_map_get(&all->by_pair,
                                   rf_map_pair((uint32_t)link->receiver, (uint32_t)link->sender));
        rf_clock_sample pair = {link->sender, link->receiver, RF_MIN(link->least_delay, 0)};

        if (back == RF_NONE) {
            add_estimate(
                estimates,
                (estimate){FROM_ONE_WAY, (uint64_t)(INT64_MAX / 2 + link->least_delay), pair});
        } else if (link->sender < link->receiver) {
            int64_t back_delay = all->links[back].least_delay;

            pair.lead = (link->least_delay - back_delay) / 2;
            add_estimate(estimates,
                         (estimate){FROM_ROUND_TRIPS,
                                    (uint64_t)llabs(link->least_delay + back_delay), pair});
        }
    }
}

static int compare_estimates(const void *first, const void *second)
{
    const estimate *a = first;
    const estimate *b = second;

    if (a->source != b->source) {
        return RF_COMPARE(a->source, b->source);
    }
    return a->doubt != b->doubt ? RF_COMPARE(a->doubt, b->doubt)
                                : compare_samples(&a->pair, &b->pair);
}

static forest plant_forest(const rf_trace *trace)
{
    size_t count = trace->location_count;
    forest self = {trace, {0}, rf_allocate_ids(count), rf_allocate_zeroed(count, sizeof(uint64_t))};

    for (uint32_t i = (uint32_t)count; i-- > 0;) {
        self.parents[i] = i;
        rf_map_put(&self.first_locations, (uint64_t)trace->locations[i].rank, i);
    }
    return self;
}

/* Sets `lead` to that of the rank's clock over the root's. Shortens the path as it goes. */
static uint32_t root_of(forest *self, int32_t rank, uint64_t *lead)
{
    uint32_t at = rf_map_get(&self->first_locations, (uint64_t)rank);

    for (*lead = 0; self->parents[at] != at; at = self->parents[at]) {
        uint32_t parent = self->parents[at];

        self->leads[at] += self->leads[parent];
        self->parents[at] = self->parents[parent];
        *lead += self->leads[at];
    }
    return at;
}

static int64_t lead_of(forest *self, int32_t rank)
{
    uint64_t lead;

    root_of(self, rank, &lead);
    return (int64_t)lead;
}

static void join(forest *self, const rf_clock_sample *pair)
{
    uint64_t reference_lead;
    uint64_t other_lead;
    uint32_t reference = root_of(self, pair->reference, &reference_lead);
    uint32_t other = root_of(self, pair->other, &other_lead);

    if (reference != other) {
        self->parents[other] = reference;
        self->leads[other] = reference_lead + (uint64_t)pair->lead - other_lead;
    }
}

static bool offsets_explain(forest *self, const rf_clock_evidence *all)
{
    bool is_persistent = false;
    double worst_before = 0;
    double worst_after = 0;

    for (size_t i = 0; i < all->link_count; i++) {
        const rf_link *link = &all->links[i];
        double lead = (double)lead_of(self, link->receiver) - (double)lead_of(self, link->sender);

        is_persistent |= link->gross_count * GROSS_ONE_IN >= link->count;
        worst_before = fmax(worst_before, -(double)link->least_delay);
        worst_after = fmax(worst_after, lead - (double)link->least_delay);
    }
    return is_persistent && worst_after * LEAST_IMPROVEMENT <= worst_before;
}

static void pack_shifts(forest *self, rf_buffer *shifts)
{
    const rf_trace *trace = self->trace;
    int64_t greatest = INT64_MIN;

    for (size_t i = 0; i < trace->location_count; i++) {
        int64_t lead = lead_of(self, trace->locations[i].rank);

        greatest = RF_MAX(greatest, lead);
    }
    for (size_t i = 0; i < trace->location_count; i++) {
        rf_pack_size(shifts,
                     (uint64_t)greatest - (uint64_t)lead_of(self, trace->locations[i].rank));
    }
}

static void solve(const rf_trace *trace, rf_clock_evidence *all, rf_buffer *shifts)
{
    forest self = plant_forest(trace);
    rf_buffer packed = {0};

    estimate_from_barriers(all, &packed);
    estimate_from_messages(all, &packed);

    estimate *estimates = (estimate *)packed.data;
    size_t count = packed.length / sizeof *estimates;

    rf_sort(estimates, count, sizeof *estimates, compare_estimates);
    for (size_t i = 0; i < count; i++) {
        join(&self, &estimates[i].pair);
    }
    if (offsets_explain(&self, all)) {
        pack_shifts(&self, shifts);
    }
    rf_buffer_release(&packed);
    rf_map_release(&self.first_locations);
    free(self.parents);
    free(self.leads);
}

/* Collective. All links and samples on the first process, none elsewhere. */
static rf_clock_evidence gather_evidence(const rf_comm *comm, const rf_clock_evidence *own)
{
    rf_clock_evidence all = {0};
    rf_buffer links = {0};
    rf_buffer samples = {0};

    rf_buffer_append(&links, own->links, own->link_count * sizeof *own->links);
    rf_buffer_append(&samples, own->samples, own->sample_count * sizeof *own->samples);
    rf_comm_gather(comm, &links);
    rf_comm_gather(comm, &samples);
    for (rf_span rest = rf_buffer_span(&links); rest.length > 0;) {
        rf_link link;

        rf_unpack(&rest, &link, sizeof link);
        if (link.count > 0) {
            uint32_t id = rf_link_between(&all, link.sender, link.receiver);

            all.links[id].least_delay = RF_MIN(all.links[id].least_delay, link.least_delay);
            all.links[id].count += link.count;
            all.links[id].gross_count += link.gross_count;
        }
    }
    all.samples = (rf_clock_sample *)samples.data;
    all.sample_count = samples.length / sizeof *all.samples;
    rf_buffer_release(&links);
    return all;
}

uint64_t *rf_find_clock_shifts(const rf_comm *comm, const rf_trace *trace,
                               const rf_clock_evidence *evidence)
{
    if (!rf_comm_any(comm, evidence->worst_violation > evidence->gross_ticks)) {
        return NULL;
    }
    rf_clock_evidence all = gather_evidence(comm, evidence);
    rf_buffer shifts = {0};

    if (rf_comm_is_first(comm)) {
        solve(trace, &all, &shifts);
    }
    rf_clock_evidence_release(&all);
    rf_comm_broadcast_buffer(comm, 0, &shifts);
    if (shifts.length == 0) {
        rf_buffer_release(&shifts);
    }
    return (uint64_t *)shifts.data;
}
