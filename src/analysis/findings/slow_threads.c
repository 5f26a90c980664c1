#include "analysis/findings/slow_threads.h"

#include "analysis/findings/phrases.h"
#include "base/memory.h"

#include <math.h>

static rf_outliers outliers_of(const rf_workload *workload, size_t rank, const double *seconds)
{
    size_t first = workload->ranks[rank].first;

    return rf_outliers_find(seconds + first, workload->thread_numbers + first,
                            workload->ranks[rank].end - first);
}

/* Threads may do different work. One holds up the rest if it has more in all, or if they wait. */
static double saving_of(const rf_workload *workload, size_t rank, const double *seconds)
{
    const double *shared = workload->seconds[RF_TIME_PARALLEL];
    rf_outliers slow = outliers_of(workload, rank, seconds);
    rf_workload_rank threads = workload->ranks[rank];
    double slowest = shared[threads.first + slow.slowest];

    /* This much of the main thread's own work must have run beside the slowest thread's. */
    double beside =
        fmax(workload->seconds[RF_TIME_SERIAL][threads.first] + slowest - threads.busy, 0);
    double lead = slowest - rf_workload_mean(workload, rank, shared) -
                  beside / (double)(threads.end - threads.first);
    double waiting = rf_workload_mean(workload, rank, workload->seconds[RF_TIME_BARRIER]);
    bool stands_out = (threads.is_team || slow.slowest > 0) &&
                      rf_outliers_stand_out(&slow, RF_MIN_RATIO, workload->sample_seconds);

    rf_ranges_release(&slow.numbers);
    return stands_out ? fmin(slow.excess, fmax(lead, waiting)) : 0;
}

rf_slow_threads rf_slow_threads_find(const rf_finder *finder, uint32_t region,
                                     const double *seconds)
{
    const rf_workload *workload = &finder->workload;
    rf_slow_threads threads = {region, seconds, rf_allocate(workload->rank_count, sizeof(double))};
    double *excesses = rf_allocate(workload->rank_count, sizeof *excesses);

    for (size_t rank = 0; rank < workload->rank_count; rank++) {
        threads.savings[rank] = saving_of(workload, rank, seconds);
        threads.worst =
            threads.savings[rank] > threads.savings[threads.worst] ? rank : threads.worst;
        excesses[rank] =
            rf_workload_max(workload, rank, seconds) - rf_workload_mean(workload, rank, seconds);
    }
    double bound = fmin(rf_workload_bound(workload, excesses), threads.savings[threads.worst]);

    threads.bound = rf_finder_matters(finder, bound, RF_MIN_SHARE) ? bound : 0;
    free(excesses);
    return threads;
}

/* `slow` are the slow threads of the worst rank. */
static bool may_take_turns(const rf_finder *finder, const rf_slow_threads *threads,
                           const rf_outliers *slow)
{
    const rf_workload *workload = &finder->workload;
    size_t slowest = workload->ranks[threads->worst].first + slow->slowest;
    double between_ranks = rf_workload_beyond_bound(workload, threads->savings);

    /* Threads that are slow together leave the slowest nothing to wait for. */
    double within_rank = slow->count > 1 ? workload->seconds[RF_TIME_BARRIER][slowest] : 0;

    return rf_finder_matters(finder, fmax(between_ranks, within_rank), RF_MIN_SHARE);
}

void rf_slow_threads_report(rf_finder *finder, const rf_slow_threads *threads)
{
    const rf_workload *workload = &finder->workload;
    int32_t worst = workload->rank_numbers[threads->worst];
    bool is_only_rank = workload->summary->location_table.rank_count == 1;
    rf_outliers slow = outliers_of(workload, threads->worst, threads->seconds);
    rf_draft *draft =
        rf_finder_add(finder, "thread_imbalance", threads->bound, threads->region, worst);
    rf_lead_words words = {threads->region, "computing in parallel",
                           is_only_rank ? "the others" : "the rank's other threads", "",
                           slow.count == 1};
    rf_ranges alike = {0};

    draft->may_take_turns = may_take_turns(finder, threads, &slow);
    if (finder->has_teams && threads->region != RF_NONE) {
        draft->remedy = (rf_remedy){RF_REMEDY_BALANCE, threads->region};
    }
    rf_phrase_numbers("Thread", &slow.numbers, &draft->text);
    if (!is_only_rank) {
        rf_buffer_print(&draft->text, " of rank %d", worst);
    }
    rf_phrase_lead(workload, &slow, words, &draft->text);
    for (size_t rank = 0; rank < workload->rank_count; rank++) {
        int32_t number = workload->rank_numbers[rank];

        finder->explained_barrier[rank] += threads->savings[rank];
        if (rank != threads->worst &&
            threads->savings[rank] > threads->savings[threads->worst] / 2) {
            rf_ranges_add(&alike, number, number);
        }
    }
    if (alike.count > 0) {
        rf_phrase_numbers("; threads are uneven on rank", &alike, &draft->text);
        rf_buffer_append_text(&draft->text, " too");
    } else {
        rf_ranges_add(&draft->culprits, worst, worst);
    }
    rf_ranges_release(&alike);
    rf_ranges_release(&slow.numbers);
}
