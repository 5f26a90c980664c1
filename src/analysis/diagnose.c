#include "analysis/diagnose.h"

#include "analysis/findings.h"
#include "base/memory.h"
#include "base/sort.h"
#include "parallel/exchange.h"

#include <math.h>

/* Whole nanoseconds add up to the same in any order. */
typedef struct {
    uint64_t site;
    rf_cause cause;
    uint64_t nanoseconds;
} wait_sum;

static rf_wait_kind kind_of(const wait_sum *sum)
{
    return (rf_wait_kind)(sum->site >> 32);
}

static uint64_t key_of_sum(const void *sum)
{
    return ((const wait_sum *)sum)->site;
}

static int compare_sums(const void *first, const void *second)
{
    const wait_sum *a = first;
    const wait_sum *b = second;
    uint64_t a_culprit = rf_location_key(a->cause.rank, a->cause.thread);
    uint64_t b_culprit = rf_location_key(b->cause.rank, b->cause.thread);

    if (a->site != b->site) {
        return RF_COMPARE(a->site, b->site);
    }
    return a_culprit != b_culprit ? RF_COMPARE(a_culprit, b_culprit)
                                  : RF_COMPARE(a->cause.node, b->cause.node);
}

/* Sorts, and joins those of one site and cause. Returns how many are left. */
static size_t join_sums(rf_buffer *packed)
{
    wait_sum *sums = (wait_sum *)packed->data;
    size_t count = packed->length / sizeof *sums;
    size_t kept = 0;

    rf_sort_by_key(sums, count, sizeof *sums, key_of_sum, compare_sums);
    for (size_t i = 0; i < count; i++) {
        if (kept > 0 && compare_sums(&sums[kept - 1], &sums[i]) == 0) {
            sums[kept - 1].nanoseconds += sums[i].nanoseconds;
        } else {
            sums[kept++] = sums[i];
        }
    }
    packed->length = kept * sizeof *sums;
    return kept;
}

static void pack_own_sums(const rf_profile *profile, uint64_t *totals, rf_buffer *packed)
{
    for (size_t i = 0; i < profile->location_count; i++) {
        const rf_waits *waits = &profile->locations[i].waits;

        for (size_t j = 0; j < waits->count; j++) {
            const rf_wait *wait = &waits->items[j];
            wait_sum sum = {rf_map_pair(wait->kind, wait->node), wait->cause,
                            rf_wait_nanoseconds(wait)};

            totals[wait->kind] += sum.nanoseconds;
            rf_buffer_append(packed, &sum, sizeof sum);
        }
    }
    /* The owners join them anyway, so here it pays only if that leaves far fewer to send. */
    if (packed->length / sizeof(wait_sum) > 2 * profile->tree.count) {
        join_sums(packed);
    }
}

static rf_wait_site site_of(const wait_sum *sums, size_t count)
{
    wait_sum largest = {.cause = {-1, -1, RF_NONE}};
    uint64_t total = 0;

    for (size_t i = 0; i < count; i++) {
        total += sums[i].nanoseconds;
        if (sums[i].cause.rank >= 0 && sums[i].nanoseconds > largest.nanoseconds) {
            largest = sums[i];
        }
    }
    return (rf_wait_site){kind_of(sums), (uint32_t)sums->site, (double)total / 1e9, largest.cause,
                          (double)largest.nanoseconds / 1e9};
}

/* Waits are as measured, so the overhead goes back into the time that they are compared with. */
static rf_critical_node critical_node_of(const rf_summary *summary, rf_wait_site site, double idle,
                                         size_t population)
{
    double measured = rf_exclusive_of(&summary->tree, site.node, 0)->sum +
                      summary->tree.sums[site.node].exclusive_overhead;
    double mean = fmax(measured - idle, 0) / (double)population;

    return (rf_critical_node){site.node, site.seconds, mean, fmax(site.seconds - mean, 0)};
}

static int compare_sites(const void *first, const void *second)
{
    const rf_wait_site *a = first;
    const rf_wait_site *b = second;

    return a->seconds != b->seconds
               ? RF_COMPARE(b->seconds, a->seconds)
               : RF_COMPARE(rf_map_pair(a->kind, a->node), rf_map_pair(b->kind, b->node));
}

static uint64_t key_of_site(const void *site)
{
    return rf_falling_key(((const rf_wait_site *)site)->seconds);
}

/* Collective. Each process gets all sums of a stretch of the tree. */
static rf_buffer sort_to_owners(const rf_comm *comm, size_t node_count, rf_span own)
{
    rf_mailbag bag = rf_mailbag_create(comm);
    rf_buffer arrived = {0};

    while (own.length > 0) {
        wait_sum sum;

        rf_unpack(&own, &sum, sizeof sum);
        rf_buffer_append(&bag.to[(uint32_t)sum.site * rf_comm_size(comm) / node_count], &sum,
                         sizeof sum);
    }
    rf_span sums = rf_mailbag_exchange(&bag);

    rf_buffer_append(&arrived, sums.start, sums.length);
    rf_mailbag_release(&bag);
    return arrived;
}

/* The longest first. */
static rf_buffer pack_sites(const wait_sum *sums, size_t count)
{
    rf_buffer packed = {0};

    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && sums[end].site == sums[first].site) {
            end++;
        }
        rf_wait_site site = site_of(sums + first, end - first);

        rf_buffer_append(&packed, &site, sizeof site);
    }
    rf_sort_by_key(packed.data, packed.length / sizeof(rf_wait_site), sizeof(rf_wait_site),
                   key_of_site, compare_sites);
    return packed;
}

static void copy_sites(const void *sites, rf_buffer *out)
{
    const rf_buffer *own = sites;

    rf_buffer_append(out, own->data, own->length);
}

/* From the back, so that the result can take the place of the own sites. */
static void merge_sites(void *sites, rf_span packed)
{
    rf_buffer *merged = sites;
    size_t own_left = merged->length / sizeof(rf_wait_site);
    size_t others_left = packed.length / sizeof(rf_wait_site);

    rf_buffer_extend(merged, packed.length);
    rf_wait_site *own = (rf_wait_site *)merged->data;
    const rf_wait_site *others = (const rf_wait_site *)packed.start;

    while (others_left > 0) {
        rf_wait_site *last = &own[own_left + others_left - 1];

        if (own_left > 0 && compare_sites(&own[own_left - 1], &others[others_left - 1]) > 0) {
            *last = own[--own_left];
        } else {
            *last = others[--others_left];
        }
    }
}

static void list_sites(rf_summary *summary, const rf_wait_site *sites, size_t count)
{
    rf_diagnosis *diagnosis = &summary->diagnosis;
    double *idle = rf_allocate_zeroed(summary->profile.tree.count, sizeof *idle);
    size_t population = 0;

    for (size_t i = 0; i < summary->census.count; i++) {
        population += summary->census.has_values[i];
    }
    diagnosis->sites = rf_allocate(count, sizeof *diagnosis->sites);
    diagnosis->critical = rf_allocate(count, sizeof *diagnosis->critical);
    for (size_t i = 0; i < count; i++) {
        if (sites[i].kind != RF_WAIT_CRITICAL_PATH) {
            diagnosis->sites[diagnosis->site_count++] = sites[i];
            idle[sites[i].node] += rf_wait_is_idle(sites[i].kind) ? sites[i].seconds : 0;
        }
    }
    for (size_t i = 0; i < count; i++) {
        if (sites[i].kind == RF_WAIT_CRITICAL_PATH) {
            diagnosis->critical[diagnosis->critical_count++] =
                critical_node_of(summary, sites[i], idle[sites[i].node], population);
        }
    }
    free(idle);
}

/* Collective. */
static void sum_waits(const rf_comm *comm, rf_summary *summary)
{
    uint64_t totals[RF_WAIT_KIND_COUNT] = {0};
    rf_buffer packed = {0};

    pack_own_sums(&summary->profile, totals, &packed);
    rf_comm_sum(comm, totals, RF_WAIT_KIND_COUNT);
    for (size_t kind = 0; kind < RF_WAIT_KIND_COUNT; kind++) {
        summary->diagnosis.wait_seconds[kind] = (double)totals[kind] / 1e9;
    }
    rf_buffer sums = sort_to_owners(comm, summary->profile.tree.count, rf_buffer_span(&packed));
    size_t count = join_sums(&sums);
    rf_buffer sites = pack_sites((const wait_sum *)sums.data, count);

    rf_buffer_release(&packed);
    rf_buffer_release(&sums);
    rf_comm_fold(comm, &sites, copy_sites, merge_sites);
    if (rf_comm_is_first(comm)) {
        list_sites(summary, (const rf_wait_site *)sites.data, sites.length / sizeof(rf_wait_site));
    }
    rf_buffer_release(&sites);
}

void rf_diagnose(const rf_comm *comm, rf_summary *summary)
{
    rf_workers workers = rf_workers_find(comm, summary);

    rf_diagnosis_release(&summary->diagnosis);
    summary->diagnosis.efficiency = rf_efficiency_of(&workers);
    if (summary->profile.course.has_waits) {
        sum_waits(comm, summary);
    }
    rf_make_findings(comm, summary, &workers);
    rf_workers_release(&workers);
}
