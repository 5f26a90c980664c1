/* What each thread of a run is, and how its time divides into activities. */
#ifndef RF_ANALYSIS_ACTIVITY_THREADS_H
#define RF_ANALYSIS_ACTIVITY_THREADS_H

#include "analysis/activity/activity.h"
#include "comm/comm.h"
#include "model/summary.h"

typedef enum {
    RF_THREAD_NONE,   /* a GPU stream, a source of metrics, or a thread without values */
    RF_THREAD_MASTER, /* a rank's first thread */
    RF_THREAD_WORKER, /* it is in OpenMP's teams, or runs the program's code */
    RF_THREAD_HELPER, /* of MPI, a runtime or the measuring tool */
} rf_thread_role;

typedef struct {
    size_t location; /* its number in the run */
    rf_thread_role role;
    bool is_in_team;
    double spent[RF_ACTIVITY_COUNT]; /* exclusive values, which add up to the thread's life */
    double per_sample;               /* what one sample is worth; 0 unless the run is sampled */
} rf_thread;

/* Local. Describes the profile's location with the index `own`, in the unit of `metric`. */
rf_thread rf_thread_of(const rf_activities *activities, const rf_profile *profile, size_t own,
                       size_t metric);

/* Local. Adds that location's useful exclusive values to `sums`, which is by region. */
void rf_thread_add_useful(const rf_activities *activities, const rf_profile *profile, size_t own,
                          size_t metric, double *sums);

/* A thread's time without start-up and shut-down. */
double rf_thread_runtime(const rf_thread *thread);

/*
 * The masters and workers of the ranks that are whole, have times and run the main program, in the
 * order of their locations: each master is followed by its workers. The same on every process.
 */
typedef struct {
    rf_activities activities;
    rf_thread *items; /* in seconds; none if the run has no times */
    size_t count;
    size_t rank_count;
    size_t helper_count;
    double runtime;        /* of the longest master, without start-up and shut-down */
    double sample_seconds; /* the most that a sample is worth; 0 unless the run is sampled */
} rf_threads;

/*
 * Collective. Gives every process the same list of threads. The summary must have its values and
 * its location table.
 */
rf_threads rf_threads_find(const rf_comm *comm, const rf_summary *summary);
void rf_threads_release(rf_threads *threads);

/* Returns the index that follows the last worker of the master at `first`. */
size_t rf_threads_rank_end(const rf_threads *threads, size_t first);

/*
 * Collective. Returns the useful exclusive seconds of each thread in one region. The caller frees
 * them.
 */
double *rf_threads_useful_in(const rf_comm *comm, const rf_summary *summary,
                             const rf_threads *threads, uint32_t region);

#endif
