#include "analysis/diagnose/efficiency.h"

#include "base/memory.h"

#include <math.h>

/* No efficiency is stated if the noise of sampling could move it by a larger part than this. */
#define MAX_NOISE 0.25
enum { MIN_THREADS_FOR_NOISE = 4 };

/* Sums over the threads that count. */
typedef struct {
    double spent[RF_ACTIVITY_COUNT];
    double useful_max;
    double busy_max;
    double outside_mpi; /* this and the next are of the masters */
    double outside_mpi_max;
    size_t count;
} thread_sums;

static double busy_time(const rf_thread *thread)
{
    return rf_thread_runtime(thread) - thread->spent[RF_ACTIVITY_IDLE] -
           thread->spent[RF_ACTIVITY_UNSAMPLED];
}

/* Adds the time of `thread`, which `count` threads share evenly. */
static void add_threads(thread_sums *sums, const rf_thread *thread, size_t count)
{
    for (size_t activity = 0; activity < RF_ACTIVITY_COUNT; activity++) {
        sums->spent[activity] += thread->spent[activity];
    }
    sums->useful_max = fmax(sums->useful_max, thread->spent[RF_ACTIVITY_USEFUL] / (double)count);
    sums->busy_max = fmax(sums->busy_max, busy_time(thread) / (double)count);
    sums->count += count;
}

/*
 * A program that starts threads for each piece of work has many more of them than processors. Such
 * threads count as the number that were alive on average.
 */
static void add_rank(thread_sums *sums, const rf_thread *threads, size_t count, double runtime)
{
    rf_thread short_lived = {0};
    double outside_mpi = threads->spent[RF_ACTIVITY_USEFUL];

    for (size_t i = 0; i < count; i++) {
        if (i == 0 || threads[i].is_in_team || rf_thread_runtime(&threads[i]) >= runtime / 2) {
            add_threads(sums, &threads[i], 1);
            continue;
        }
        for (size_t activity = 0; activity < RF_ACTIVITY_COUNT; activity++) {
            short_lived.spent[activity] += threads[i].spent[activity];
        }
    }
    double alive = rf_thread_runtime(&short_lived) / runtime;

    if (alive >= 0.5) {
        add_threads(sums, &short_lived, (size_t)ceil(alive));
    }
    for (rf_activity activity = 0; activity < RF_ACTIVITY_COUNT; activity++) {
        bool is_for_threads =
            rf_activity_is_openmp(activity) || (activity == RF_ACTIVITY_IDLE && count > 1);

        outside_mpi += is_for_threads ? threads->spent[activity] : 0;
    }
    sums->outside_mpi += outside_mpi;
    sums->outside_mpi_max = fmax(sums->outside_mpi_max, outside_mpi);
}

/* By chance alone, the largest of N counts near n lies about sqrt(2 n ln N) above their mean. */
static bool has_enough_samples(const thread_sums *sums, double sample_seconds)
{
    double threads = (double)RF_MAX(sums->count, (size_t)MIN_THREADS_FOR_NOISE);

    return sums->useful_max * MAX_NOISE * MAX_NOISE >= 2 * log(threads) * sample_seconds;
}

static void set_means(const thread_sums *sums, const rf_activities *activities, rf_efficiency *self)
{
    double count = (double)sums->count;
    double rest = self->runtime - self->useful_mean;
    const struct {
        double *mean;
        rf_activity activity;
        bool is_measured;
    } parts[] = {
        {&self->mpi_mean, RF_ACTIVITY_MPI, activities->has_mpi},
        {&self->omp_barrier_mean, RF_ACTIVITY_OMP_BARRIER, activities->has_openmp},
        {&self->omp_lock_mean, RF_ACTIVITY_OMP_LOCK, activities->has_openmp},
        {&self->omp_runtime_mean, RF_ACTIVITY_OMP_RUNTIME, activities->has_openmp},
    };

    for (size_t i = 0; i < RF_COUNT_OF(parts); i++) {
        *parts[i].mean = parts[i].is_measured ? sums->spent[parts[i].activity] / count : NAN;
        rest -= sums->spent[parts[i].activity] / count;
    }
    /* Not every tool times a worker between its teams, so idle time is what remains. */
    self->idle_mean =
        activities->is_sampled ? sums->spent[RF_ACTIVITY_IDLE] / count : fmax(rest, 0);
    self->unsampled_mean = activities->is_sampled ? fmax(rest - self->idle_mean, 0) : NAN;
}

static void set_levels(const thread_sums *sums, bool has_mpi, rf_efficiency *self)
{
    double max = sums->outside_mpi_max;
    double mean = fmin(sums->outside_mpi / (double)self->ranks, max);
    bool is_known = has_mpi && max > 0;

    self->mpi_load_balance = is_known ? mean / max : NAN;
    self->mpi_communication = is_known ? max / self->runtime : NAN;
    self->mpi_parallel = is_known ? mean / self->runtime : NAN;
    self->omp_load_balance = self->load_balance / (is_known ? self->mpi_load_balance : 1);
    self->omp_communication = self->communication / (is_known ? self->mpi_communication : 1);
    self->omp_parallel = self->parallel / (is_known ? self->mpi_parallel : 1);
}

rf_efficiency rf_efficiency_of(const rf_threads *threads)
{
    const rf_activities *activities = &threads->activities;
    thread_sums sums = {0};

    if (!(threads->runtime > 0)) {
        return (rf_efficiency){0};
    }
    for (size_t first = 0, end; first < threads->count; first = end) {
        end = rf_threads_rank_end(threads, first);
        add_rank(&sums, &threads->items[first], end - first, threads->runtime);
    }
    bool has_teams = activities->has_openmp && sums.count > threads->rank_count;

    if (!(activities->has_mpi || has_teams) || !(sums.useful_max > 0) ||
        !has_enough_samples(&sums, threads->sample_seconds)) {
        return (rf_efficiency){0};
    }
    double useful = sums.spent[RF_ACTIVITY_USEFUL];
    double mean = fmin(useful / (double)sums.count, sums.useful_max);
    double runtime = fmax(threads->runtime, fmax(sums.busy_max, sums.useful_max));
    rf_efficiency self = {
        .is_known = true,
        .load_balance = mean / sums.useful_max,
        .communication = sums.useful_max / runtime,
        .parallel = mean / runtime,
        .ideal_runtime = NAN,
        .mpi_serialisation = NAN,
        .mpi_transfer = NAN,
        .runtime = runtime,
        .useful_max = sums.useful_max,
        .useful_mean = mean,
        .ranks = threads->rank_count,
        .threads = sums.count,
        .samples = threads->sample_seconds > 0
                       ? (uint64_t)fmin(fmax(round(useful / threads->sample_seconds), 0), 0x1p62)
                       : 0,
    };

    set_levels(&sums, activities->has_mpi, &self);
    set_means(&sums, activities, &self);
    return self;
}
