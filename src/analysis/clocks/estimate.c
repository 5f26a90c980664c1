/*
 * Each pair of ranks that communicates gives an estimate of how far their clocks are apart. The
 * best estimates that join all ranks without a cycle are used.
 */
#include "analysis/clocks/estimate.h"

#include "base/buffer.h"
#include "base/memory.h"
#include "base/sort.h"

/* From good to poor. */
typedef enum { FROM_BARRIERS, FROM_ROUND_TRIPS, FROM_ONE_WAY } source;

/* The clock of `other` is `lead` ticks ahead. */
typedef struct {
    int32_t reference;
    int32_t other;
    int64_t lead;
    bool is_violated; /* the two cannot have a common clock */
} rank_pair;

typedef struct {
    source source;
    uint64_t doubt; /* ticks, or the fewer samples the more */
    rank_pair pair;
} estimate;

/* Leads are added modulo 2^64. */
typedef struct {
    const rf_map *clocks;
    uint32_t *parents;
    uint64_t *leads; /* of each clock over its parent's */
} forest;

static void add_estimate(rf_buffer *estimates, estimate more)
{
    rf_buffer_append(estimates, &more, sizeof more);
}

static uint64_t key_of(const rank_pair *pair)
{
    return rf_map_pair((uint32_t)pair->reference, (uint32_t)pair->other);
}

static int compare_pairs(const void *first, const void *second)
{
    const rank_pair *a = first;
    const rank_pair *b = second;

    return key_of(a) != key_of(b) ? RF_COMPARE(key_of(a), key_of(b)) : RF_COMPARE(a->lead, b->lead);
}

/* Of one pair's sorted differences. Clocks that may be the same are, if the rest is noise. */
static rank_pair typical_difference(const rank_pair *pairs, size_t count, int64_t noise)
{
    rank_pair median = pairs[count / 2];
    bool is_noise = llabs(median.lead) <= noise ||
                    (pairs[count / 4].lead <= 0 && pairs[count - 1 - count / 4].lead >= 0);

    for (size_t i = 0; i < count; i++) {
        median.is_violated |= pairs[i].is_violated;
    }
    median.lead = is_noise && !median.is_violated ? 0 : median.lead;
    return median;
}

/* The members of a barrier leave it at about the same time. Each is compared with the first. */
static void estimate_from_barriers(const rf_clock_evidence *all, rf_buffer *estimates)
{
    rank_pair *pairs = rf_allocate(all->sample_count, sizeof *pairs);
    const rf_clock_sample *reference = NULL;
    size_t count = 0;

    for (size_t i = 0; i < all->sample_count; i++) {
        const rf_clock_sample *other = &all->samples[i];

        if (!reference || reference->instance != other->instance) {
            reference = other;
            continue;
        }
        pairs[count++] =
            (rank_pair){(int32_t)reference->rank, (int32_t)other->rank,
                        rf_clock_evidence_difference(reference->leave, other->leave),
                        other->leave < reference->enter || reference->leave < other->enter};
    }
    rf_sort(pairs, count, sizeof *pairs, compare_pairs);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && key_of(&pairs[end]) == key_of(&pairs[first])) {
            end++;
        }
        add_estimate(estimates,
                     (estimate){FROM_BARRIERS, UINT64_MAX - (end - first),
                                typical_difference(&pairs[first], end - first, all->gross_ticks)});
    }
    free(pairs);
}

/*
 * The fastest message is taken to be as fast as the fastest one back. But one way may be slow only
 * because its receiver is always late. A lead of at most twice the violation is never further from
 * the truth than none.
 */
static int64_t round_trip_lead(int64_t there, int64_t back)
{
    int64_t most = -2 * RF_MIN(RF_MIN(there, back), 0);

    return RF_MAX(RF_MIN((there - back) / 2, most), -most);
}

/* With no message back, one that is early is taken to take no time. */
static void estimate_from_messages(const rf_clock_evidence *all, rf_buffer *estimates)
{
    for (size_t i = 0; i < all->link_count; i++) {
        const rf_link *link = &all->links[i];
        uint32_t back = rf_map_get(&all->by_pair,
                                   rf_map_pair((uint32_t)link->receiver, (uint32_t)link->sender));
        rank_pair pair = {link->sender, link->receiver, RF_MIN(link->min_delay, 0)};

        if (back == RF_NONE) {
            add_estimate(estimates, (estimate){FROM_ONE_WAY,
                                               (uint64_t)(INT64_MAX / 2 + link->min_delay), pair});
        } else if (link->sender < link->receiver) {
            int64_t back_delay = all->links[back].min_delay;

            pair.lead = round_trip_lead(link->min_delay, back_delay);
            add_estimate(
                estimates,
                (estimate){FROM_ROUND_TRIPS, (uint64_t)llabs(link->min_delay + back_delay), pair});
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
                                : compare_pairs(&a->pair, &b->pair);
}

/* Sets `lead` to that of the clock over the root's. Shortens the path as it goes. */
static uint32_t root_of(forest *self, uint32_t at, uint64_t *lead)
{
    for (*lead = 0; self->parents[at] != at; at = self->parents[at]) {
        uint32_t parent = self->parents[at];

        self->leads[at] += self->leads[parent];
        self->parents[at] = self->parents[parent];
        *lead += self->leads[at];
    }
    return at;
}

static void join(forest *self, const rank_pair *pair)
{
    uint64_t reference_lead;
    uint64_t other_lead;
    uint32_t reference =
        root_of(self, rf_map_get(self->clocks, (uint64_t)pair->reference), &reference_lead);
    uint32_t other = root_of(self, rf_map_get(self->clocks, (uint64_t)pair->other), &other_lead);

    if (reference != other) {
        self->parents[other] = reference;
        self->leads[other] = reference_lead + (uint64_t)pair->lead - other_lead;
    }
}

uint64_t *rf_estimate_leads(const rf_clock_evidence *evidence, const rf_map *clocks, size_t count)
{
    forest self = {clocks, rf_allocate_ids(count), rf_allocate_zeroed(count, sizeof(uint64_t))};
    uint64_t *leads = rf_allocate(count, sizeof *leads);
    rf_buffer packed = {0};

    estimate_from_barriers(evidence, &packed);
    estimate_from_messages(evidence, &packed);

    estimate *estimates = (estimate *)packed.data;
    size_t estimate_count = packed.length / sizeof *estimates;

    rf_sort(estimates, estimate_count, sizeof *estimates, compare_estimates);
    for (uint32_t i = 0; i < count; i++) {
        self.parents[i] = i;
    }
    for (size_t i = 0; i < estimate_count; i++) {
        join(&self, &estimates[i].pair);
    }
    for (uint32_t i = 0; i < count; i++) {
        root_of(&self, i, &leads[i]);
    }
    rf_buffer_release(&packed);
    free(self.parents);
    free(self.leads);
    return leads;
}
