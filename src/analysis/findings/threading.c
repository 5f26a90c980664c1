#include "analysis/findings/threading.h"

#include "analysis/findings/phrases.h"
#include "base/memory.h"
#include "base/units.h"

#include <math.h>

/* Barriers cost some time in every program, so more must be at stake. */
#define MIN_BARRIER_SHARE 0.1
#define MIN_UNEXPLAINED_SHARE 0.9

static double mean_of(const rf_workload *workload, size_t rank, rf_time_kind kind)
{
    return rf_workload_mean(workload, rank, workload->seconds[kind]);
}

/* Threads that the program starts itself may well work while the main one does something else,
 * and are idle only while they live. */
static double time_alone(const rf_workload *workload, size_t rank)
{
    rf_workload_rank threads = workload->ranks[rank];
    double serial = workload->seconds[RF_TIME_SERIAL][threads.first];
    double idle = 0;

    for (size_t thread = threads.first + 1; thread < threads.end; thread++) {
        const rf_thread *worker = &workload->threads[thread];
        double life = worker->is_in_team ? threads.busy : rf_thread_runtime(worker);

        idle += fmax(fmin(threads.busy, life) - workload->seconds[RF_TIME_PARALLEL][thread] -
                         workload->seconds[RF_TIME_SERIAL][thread],
                     0) /
                (double)(threads.end - threads.first - 1);
    }
    return threads.is_team ? fmin(serial, idle) : 0;
}

static void examine_serial_phases(rf_finder *finder, double *savings)
{
    const rf_workload *workload = &finder->workload;
    uint32_t node = rf_workload_heaviest(workload, RF_TIME_SERIAL);
    size_t worst = 0;

    for (size_t rank = 0; rank < workload->rank_count; rank++) {
        double threads = (double)(workload->ranks[rank].end - workload->ranks[rank].first);

        savings[rank] = time_alone(workload, rank) * (1 - 1 / threads);
        worst = savings[rank] > savings[worst] ? rank : worst;
    }
    double bound = rf_workload_bound(workload, savings);

    if (node == RF_NONE || !rf_finder_matters(finder, bound, RF_MIN_WAIT_SHARE)) {
        return;
    }
    size_t idle = workload->ranks[worst].end - workload->ranks[worst].first - 1;
    rf_draft *draft = rf_finder_add(finder, "serial", bound, rf_finder_region_of(finder, node),
                                    workload->rank_numbers[worst]);

    draft->remedy =
        (rf_remedy){finder->has_teams ? RF_REMEDY_PARALLELIZE : RF_REMEDY_NONE, RF_NONE};
    rf_buffer_append_text(&draft->text, "The main thread");
    if (workload->summary->location_table.rank_count > 1) {
        rf_buffer_print(&draft->text, " of rank %d", draft->rank);
    }
    rf_buffer_print(&draft->text, " computes alone for %s, while %zu other%s idle; %.0f%% of ",
                    rf_units_label_seconds(time_alone(workload, worst)).text, idle,
                    idle == 1 ? " is" : "s are",
                    rf_units_percent(rf_phrase_call_seconds(workload, node),
                                     rf_workload_total(workload, RF_TIME_SERIAL)));
    rf_buffer_print(&draft->text, "%s serial work is in ",
                    workload->rank_count > 1 ? "all ranks'" : "the");
    rf_phrase_call(workload, node, &draft->text);
}

/* The last in a queue waits twice as long as the mean, and the rest then wait for it. */
static void examine_locks(rf_finder *finder, double *savings)
{
    const rf_workload *workload = &finder->workload;
    uint32_t node = rf_workload_heaviest(workload, RF_TIME_LOCK);

    for (size_t rank = 0; rank < workload->rank_count; rank++) {
        double mean = mean_of(workload, rank, RF_TIME_LOCK);

        savings[rank] = fmax(rf_workload_max(workload, rank, workload->seconds[RF_TIME_LOCK]),
                             mean + fmin(mean, mean_of(workload, rank, RF_TIME_BARRIER)));
        finder->explained_barrier[rank] += savings[rank] - mean;
    }
    double bound = rf_workload_bound(workload, savings);

    if (node != RF_NONE && rf_finder_matters(finder, bound, RF_MIN_WAIT_SHARE)) {
        rf_draft *draft =
            rf_finder_add(finder, "lock", bound, rf_finder_region_of(finder, node), -1);

        draft->remedy =
            (rf_remedy){finder->has_teams ? RF_REMEDY_NO_LOCKS : RF_REMEDY_NONE, RF_NONE};
        rf_buffer_print(&draft->text,
                        "Threads spend %s in all on getting into critical sections and locks, %s "
                        "of it in ",
                        rf_units_label_seconds(rf_workload_total(workload, RF_TIME_LOCK)).text,
                        rf_units_label_seconds(rf_phrase_call_seconds(workload, node)).text);
        rf_phrase_call(workload, node, &draft->text);
    }
}

/* The heaviest shared work in the construct that a barrier ends or divides, or RF_NONE. */
static uint32_t find_work_beside(const rf_workload *workload, uint32_t barrier)
{
    const rf_tree *tree = &workload->summary->profile.tree;
    uint32_t construct = tree->nodes[rf_phrase_call_of(workload, barrier)].parent;
    uint32_t heaviest = RF_NONE;
    double most = 0;

    /* The tree is in pre-order, so the construct's nodes follow it. */
    for (size_t node = construct; node < tree->count; node++) {
        uint32_t parent = tree->nodes[node].parent;

        if (node > construct && (parent == RF_NONE || parent < construct)) {
            break;
        }
        if (workload->kinds[node] == RF_TIME_PARALLEL && workload->node_seconds[node] > most) {
            most = workload->node_seconds[node];
            heaviest = (uint32_t)node;
        }
    }
    return heaviest;
}

/* A trace tells waiting, which has its own roots, from what the barriers themselves take. */
static void examine_barrier_cost(rf_finder *finder, double *savings)
{
    const rf_workload *workload = &finder->workload;
    const double *waits = finder->summary->diagnosis.wait_seconds;
    uint32_t barrier = rf_workload_heaviest(workload, RF_TIME_BARRIER);
    double total = rf_workload_total(workload, RF_TIME_BARRIER);
    double cost = total - waits[RF_WAIT_OMP_EXPLICIT_BARRIER] - waits[RF_WAIT_OMP_IMPLICIT_BARRIER];

    for (size_t rank = 0; rank < workload->rank_count; rank++) {
        savings[rank] = cost > 0 ? mean_of(workload, rank, RF_TIME_BARRIER) * cost / total : 0;
    }
    double bound = rf_workload_bound(workload, savings);

    if (barrier != RF_NONE && rf_finder_matters(finder, bound, MIN_BARRIER_SHARE)) {
        rf_draft *draft =
            rf_finder_add(finder, "barrier", bound, rf_finder_region_of(finder, barrier), -1);

        rf_buffer_print(&draft->text,
                        "Threads stay in OpenMP barriers for %s in all after the last has arrived; "
                        "the longest barrier is ",
                        rf_units_label_seconds(cost).text);
        rf_phrase_call(workload, barrier, &draft->text);
    }
}

static double time_in_teams(const rf_workload *workload, size_t thread)
{
    return workload->seconds[RF_TIME_PARALLEL][thread] +
           workload->seconds[RF_TIME_BARRIER][thread] + workload->seconds[RF_TIME_LOCK][thread] +
           workload->seconds[RF_TIME_RUNTIME][thread];
}

/*
 * Samples show a worker in its last barrier for as long as the main thread is outside the team.
 * Returns the mean of that time over the rank's threads.
 */
static double barrier_between_teams(const rf_workload *workload, size_t rank)
{
    rf_workload_rank threads = workload->ranks[rank];
    double sum = 0;

    for (size_t thread = threads.first + 1; thread < threads.end; thread++) {
        double beyond = time_in_teams(workload, thread) - time_in_teams(workload, threads.first);

        sum += fmin(fmax(beyond, 0), workload->seconds[RF_TIME_BARRIER][thread]);
    }
    return workload->activities->is_sampled ? sum / (double)(threads.end - threads.first) : 0;
}

static void examine_barriers(rf_finder *finder, double *savings)
{
    const rf_workload *workload = &finder->workload;
    uint32_t barrier = rf_workload_heaviest(workload, RF_TIME_BARRIER);
    double total = rf_workload_total(workload, RF_TIME_BARRIER);
    double unexplained = 0;

    for (size_t rank = 0; rank < workload->rank_count; rank++) {
        savings[rank] =
            fmax(mean_of(workload, rank, RF_TIME_BARRIER) - finder->explained_barrier[rank] -
                     barrier_between_teams(workload, rank),
                 0);
        unexplained +=
            savings[rank] * (double)(workload->ranks[rank].end - workload->ranks[rank].first);
    }
    double bound = rf_workload_bound(workload, savings);

    if (barrier == RF_NONE || !rf_finder_matters(finder, bound, MIN_BARRIER_SHARE)) {
        return;
    }
    bool has_cause = false;

    for (size_t i = 0; i < finder->count; i++) {
        has_cause |= strcmp(finder->drafts[i].kind, "thread_imbalance") == 0;
    }
    uint32_t work = find_work_beside(workload, barrier);
    rf_draft *draft =
        rf_finder_add(finder, "barrier", bound,
                      rf_finder_region_of(finder, work == RF_NONE ? barrier : work), -1);

    rf_buffer_print(&draft->text, "Threads spend %s in all in OpenMP barriers, longest %s ",
                    rf_units_label_seconds(total).text, work == RF_NONE ? "in" : "after");
    rf_phrase_call(workload, work == RF_NONE ? barrier : work, &draft->text);

    /* Beside a cause, it is the rest of the same waiting. */
    draft->is_generic = has_cause || unexplained < MIN_UNEXPLAINED_SHARE * total;
    if (draft->is_generic) {
        rf_buffer_print(&draft->text, "; slow threads%s account for %.0f%% of that",
                        workload->activities->is_sampled ? ", locks and serial phases"
                                                         : " and locks",
                        100 - rf_units_percent(unexplained, total));
    } else {
        rf_buffer_append_text(&draft->text, ". No thread is steadily slow: they take turns at "
                                            "being late, or the barriers themselves are costly");
    }
}

void rf_threading_examine(rf_finder *finder)
{
    const rf_workload *workload = &finder->workload;

    if (workload->thread_count > workload->rank_count) {
        double *savings = rf_allocate(workload->rank_count, sizeof *savings);

        examine_serial_phases(finder, savings);
        examine_locks(finder, savings);
        if (finder->has_teams) {
            examine_barrier_cost(finder, savings);
        } else {
            examine_barriers(finder, savings);
        }
        free(savings);
    }
}
