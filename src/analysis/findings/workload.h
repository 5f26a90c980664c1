/* What each rank and each of its working threads spent its time on. The same on every process. */
#ifndef RF_ANALYSIS_FINDINGS_WORKLOAD_H
#define RF_ANALYSIS_FINDINGS_WORKLOAD_H

#include "analysis/activity/threads.h"

/* What the exclusive time of a call path is. */
typedef enum {
    RF_TIME_NONE,     /* start-up, shutdown, idling, or time that another path holds too */
    RF_TIME_PARALLEL, /* computing that the threads of a rank share */
    RF_TIME_SERIAL,   /* computing that is left to a rank's main thread */
    RF_TIME_POLLING,  /* MPI_Test and its like, and the rest of a loop that spins on them */
    RF_TIME_MPI,
    RF_TIME_BARRIER, /* this and the rest are OpenMP's */
    RF_TIME_LOCK,
    RF_TIME_RUNTIME,
} rf_time_kind;

enum { RF_TIME_KIND_COUNT = RF_TIME_RUNTIME + 1 };

static inline bool rf_time_is_computing(rf_time_kind kind)
{
    return kind == RF_TIME_PARALLEL || kind == RF_TIME_SERIAL;
}

typedef struct {
    size_t first; /* its threads, the main one first */
    size_t end;
    const char *host;
    double busy;  /* the seconds for which it neither waits for other ranks nor communicates */
    bool is_team; /* its threads share its work, and do not just help on the side */
} rf_workload_rank;

typedef struct {
    const rf_summary *summary;
    const rf_activities *activities;
    double runtime;
    double measured;       /* the most that any thread has in regions; below `runtime` if sampled */
    double sample_seconds; /* what one sample stands for, or 0 if times were measured */

    size_t rank_count;
    rf_workload_rank *ranks;
    int32_t *rank_numbers;
    double busy_mean;
    double busy_max;
    double computing_mean; /* of the threads; no balancing makes the run shorter than this */

    size_t thread_count;
    const rf_thread *threads;
    int32_t *thread_numbers;
    double *seconds[RF_TIME_KIND_COUNT]; /* each by thread */

    /* By call path. The sums are over the threads. */
    rf_time_kind *kinds;
    double *node_seconds;
    double *node_calls;
} rf_workload;

/* Collective. Gives every process the same workload. The caller releases it. */
rf_workload rf_workload_create(const rf_comm *comm, const rf_summary *summary,
                               const rf_threads *threads);
void rf_workload_release(rf_workload *workload);

/*
 * Collective. Each thread's seconds of one kind in each of some regions, as `count` rows of
 * `thread_count`. The caller frees them.
 */
double *rf_workload_time_in(const rf_comm *comm, const rf_workload *workload, rf_time_kind kind,
                            const uint32_t *regions, size_t count);

/* These take seconds by thread, and go over the threads of one rank. */
double rf_workload_mean(const rf_workload *workload, size_t rank, const double *seconds);
double rf_workload_max(const rf_workload *workload, size_t rank, const double *seconds);

/* The sum of a kind over all threads. */
double rf_workload_total(const rf_workload *workload, rf_time_kind kind);

/* The call path with the most time of a kind, or RF_NONE. */
uint32_t rf_workload_heaviest(const rf_workload *workload, rf_time_kind kind);

/*
 * The most that the run can gain if each rank saves its `savings`, which may be negative: no more
 * than the largest of them, and the run cannot end before the rank that is then the busiest.
 */
double rf_workload_bound(const rf_workload *workload, const double *savings);

/*
 * What the run can gain beyond that bound if the ranks save at different times, as when they wait
 * for each other in a chain. Their savings then add up.
 */
double rf_workload_beyond_bound(const rf_workload *workload, const double *savings);

#endif
