#include "analysis/findings/imbalance.h"

#include "analysis/findings/slow_ranks.h"
#include "analysis/findings/slow_threads.h"
#include "base/memory.h"
#include "base/sort.h"

#include <math.h>

enum { REGIONS_EXAMINED = 12 };

/* A slow host is slow everywhere. Only a region with this share of its lead is named by itself. */
#define HOST_REGION_SHARE 0.8

/* The regions that may be most uneven, by their statistics. The caller frees them. */
static uint32_t *choose_regions(const rf_finder *finder, size_t *chosen)
{
    const rf_workload *workload = &finder->workload;
    const rf_profile *profile = &finder->summary->profile;
    size_t count = profile->regions.count;
    double *excesses = rf_allocate_zeroed(count, sizeof *excesses);
    bool *is_shared = rf_allocate_zeroed(count, sizeof *is_shared);

    for (size_t node = 0; node < profile->tree.count; node++) {
        uint32_t region = profile->tree.nodes[node].region;

        if (rf_time_is_computing(workload->kinds[node])) {
            excesses[region] += workload->node_seconds[node];
            is_shared[region] |= workload->kinds[node] == RF_TIME_PARALLEL;
        }
    }
    for (size_t region = 0; region < count; region++) {
        size_t sharers = is_shared[region] ? workload->thread_count : workload->rank_count;
        double most =
            fmin(rf_exclusive_of(&finder->summary->regions, region, 0)->max, excesses[region]);

        excesses[region] = most - excesses[region] / (double)sharers;
    }
    uint32_t *order = rf_sort_order_highest(excesses, count, REGIONS_EXAMINED);

    *chosen = 0;
    while (*chosen < RF_MIN(count, REGIONS_EXAMINED) &&
           rf_finder_matters(finder, excesses[order[*chosen]], RF_MIN_SHARE)) {
        ++*chosen;
    }
    free(is_shared);
    free(excesses);
    return order;
}

/*
 * The draft names ranks or threads, but its remedy balances the region over all threads of all
 * ranks. Where that gains more, the draft takes the larger bound and is marked to say so.
 */
static void widen_to_both_levels(const rf_finder *finder, const double *shared, rf_draft *draft)
{
    const rf_workload *workload = &finder->workload;
    double *savings = rf_allocate(workload->rank_count, sizeof *savings);
    double sum = 0;
    size_t running = 0;

    for (size_t thread = 0; thread < workload->thread_count; thread++) {
        sum += shared[thread];
        running += shared[thread] > 0;
    }
    double mean = sum / (double)RF_MAX(running, 1);
    double most_between_ranks = 0;
    double most_within_rank = 0;

    for (size_t rank = 0; rank < workload->rank_count; rank++) {
        double most = rf_workload_max(workload, rank, shared);
        double own_mean = rf_workload_mean(workload, rank, shared);

        savings[rank] = most > 0 ? most - mean : 0;
        most_between_ranks = fmax(most_between_ranks, own_mean - mean);
        most_within_rank = fmax(most_within_rank, most - own_mean);
    }
    double bound = rf_workload_bound(workload, savings);

    if (rf_finder_matters(finder, fmin(most_between_ranks, most_within_rank), RF_MIN_SHARE)) {
        draft->seconds = fmax(draft->seconds, bound);
        draft->spans_levels = true;
    }
    free(savings);
}

/* Collective. A region gets one finding: on its ranks or on its threads, whichever gains more. */
static void examine_region(rf_finder *finder, const rf_slow_ranks *overall, uint32_t region,
                           const double *serial, const double *shared)
{
    const rf_workload *workload = &finder->workload;
    double *seconds = rf_allocate(workload->rank_count, sizeof *seconds);
    bool is_threaded = false;

    for (size_t rank = 0; rank < workload->rank_count; rank++) {
        double mean = rf_workload_mean(workload, rank, shared);

        seconds[rank] = rf_workload_max(workload, rank, serial) + mean;
        is_threaded |= mean > 0 && workload->thread_count > workload->rank_count;
    }
    rf_slow_ranks ranks = rf_slow_ranks_find(finder, region, seconds);
    rf_slow_threads threads = rf_slow_threads_find(finder, region, shared);
    bool is_part_of_host =
        finder->is_host_slow && ranks.bound < HOST_REGION_SHARE * overall->bound &&
        rf_ranges_contain(&overall->slow.numbers, workload->rank_numbers[ranks.slow.slowest]);
    size_t drafted = finder->count;

    ranks.is_threaded = is_threaded;
    if (!is_part_of_host && ranks.bound > threads.bound) {
        rf_slow_ranks_report(finder, &ranks);
    } else if (threads.bound > 0) {
        rf_slow_threads_report(finder, &threads);
    }
    if (finder->count > drafted) {
        widen_to_both_levels(finder, shared, &finder->drafts[drafted]);
    }
    for (size_t rank = 0; ranks.bound > threads.bound && rank < workload->rank_count; rank++) {
        finder->explained_barrier[rank] += threads.savings[rank];
    }
    rf_ranges_release(&ranks.slow.numbers);
    free(threads.savings);
    free(seconds);
}

/* Collective. */
static void examine_regions(rf_finder *finder, const rf_slow_ranks *overall)
{
    const rf_workload *workload = &finder->workload;
    size_t count;
    uint32_t *regions = choose_regions(finder, &count);
    double *serial = rf_workload_time_in(finder->comm, workload, RF_TIME_SERIAL, regions, count);
    double *shared = rf_workload_time_in(finder->comm, workload, RF_TIME_PARALLEL, regions, count);

    for (size_t i = 0; i < count; i++) {
        examine_region(finder, overall, regions[i], serial + i * workload->thread_count,
                       shared + i * workload->thread_count);
    }
    free(shared);
    free(serial);
    free(regions);
}

/* For a thread that is a little slower in many regions. */
static void examine_all_threads(rf_finder *finder)
{
    rf_slow_threads threads =
        rf_slow_threads_find(finder, RF_NONE, finder->workload.seconds[RF_TIME_PARALLEL]);

    if (threads.bound > 0 &&
        finder->explained_barrier[threads.worst] < threads.savings[threads.worst] / 2) {
        rf_slow_threads_report(finder, &threads);
    }
    free(threads.savings);
}

void rf_imbalance_examine(rf_finder *finder)
{
    const rf_workload *workload = &finder->workload;
    double *busy = rf_allocate(workload->rank_count, sizeof *busy);
    double explained = 0;

    for (size_t rank = 0; rank < workload->rank_count; rank++) {
        busy[rank] = workload->ranks[rank].busy;
    }
    rf_slow_ranks overall = rf_slow_ranks_find(finder, RF_NONE, busy);

    finder->is_host_slow = overall.bound > 0 && rf_slow_ranks_blame_hosts(&overall);
    examine_regions(finder, &overall);
    examine_all_threads(finder);
    for (size_t i = 0; i < finder->count; i++) {
        if (rf_ranges_contain(&overall.slow.numbers, finder->drafts[i].rank)) {
            explained += finder->drafts[i].seconds;
        }
    }
    if (explained < overall.bound / 2) {
        rf_slow_ranks_report(finder, &overall);
        finder->drafts[finder->count - 1].is_generic = explained > overall.bound / 4;
    }
    rf_ranges_release(&overall.slow.numbers);
    free(busy);
}
