#include "analysis/findings/workload.h"

#include "analysis/findings/polling.h"
#include "base/memory.h"

#include <math.h>

/* Workers share a region if they have this share of the main threads' time in it. */
#define MIN_WORKERS_SHARE 0.05

/* Outside OpenMP, workers are a team if together they compute this share of what their master does.
 */
#define MIN_TEAM_SHARE 0.25

/* The values by call path of one of the threads, which are empty if another process has them. */
static const rf_values *values_of(const rf_workload *self, size_t thread)
{
    static const rf_values none = {0};
    const rf_profile *profile = &self->summary->profile;
    size_t own = self->threads[thread].location - profile->first_location;

    return own < profile->location_count ? &profile->locations[own].tree : &none;
}

/* A timer that spans the life of a worker only shows for how long it was idle. */
static double seconds_at(const rf_workload *self, size_t thread, const rf_values *values,
                         size_t entry)
{
    double seconds = rf_values_cells(values, entry)[RF_EXCLUSIVE(0)];
    bool is_idle = self->threads[thread].role == RF_THREAD_WORKER &&
                   self->activities->nodes[values->index[entry]].spans_thread;

    return seconds > 0 && !is_idle ? seconds : 0;
}

/* For sums that do not depend on the order of their terms. */
static uint64_t whole(double value)
{
    if (!(value > 0 && value < 0x1p62)) {
        return 0;
    }
    /* This rounds as llround() does, which is a call with branches, and runs for every value. */
    int64_t below = (int64_t)value;

    return (uint64_t)(below + (value - (double)below >= 0.5));
}

/* Collective. Returns the workers' part of the seconds, which the caller frees. */
static double *sum_nodes(const rf_comm *comm, rf_workload *self)
{
    enum { OF_MASTERS, OF_WORKERS, CALLS, SUM_COUNT };
    size_t count = self->summary->profile.tree.count;
    uint64_t *sums = rf_allocate_zeroed(count, SUM_COUNT * sizeof *sums);
    double *of_workers = rf_allocate(count, sizeof *of_workers);

    /* A sum of nanoseconds over all threads must fit 64 bits. */
    double tick = fmax(1e-9, self->runtime * (double)self->thread_count / 0x1p60);

    for (size_t thread = 0; thread < self->thread_count; thread++) {
        const rf_values *values = values_of(self, thread);
        size_t side = self->threads[thread].role == RF_THREAD_WORKER ? OF_WORKERS : OF_MASTERS;

        for (size_t entry = 0; entry < values->count; entry++) {
            uint64_t *row = sums + (size_t)values->index[entry] * SUM_COUNT;

            row[side] += whole(seconds_at(self, thread, values, entry) / tick);
            row[CALLS] += whole(rf_values_cells(values, entry)[RF_CALLS]);
        }
    }
    rf_comm_sum(comm, sums, count * SUM_COUNT);
    self->node_seconds = rf_allocate(count, sizeof *self->node_seconds);
    self->node_calls = rf_allocate(count, sizeof *self->node_calls);
    for (size_t node = 0; node < count; node++) {
        const uint64_t *row = sums + node * SUM_COUNT;

        self->node_seconds[node] = (double)(row[OF_MASTERS] + row[OF_WORKERS]) * tick;
        self->node_calls[node] = (double)row[CALLS];
        of_workers[node] = (double)row[OF_WORKERS] * tick;
    }
    free(sums);
    return of_workers;
}

/*
 * Where call paths show the parallel regions, these tell what is serial. Elsewhere the workers'
 * paths have roots of their own, and a region is serial if they do not run it.
 */
static void classify_nodes(rf_workload *self, const double *of_workers)
{
    static const rf_time_kind kinds[RF_ACTIVITY_COUNT] = {
        [RF_ACTIVITY_USEFUL] = RF_TIME_SERIAL,       [RF_ACTIVITY_MPI] = RF_TIME_MPI,
        [RF_ACTIVITY_OMP_BARRIER] = RF_TIME_BARRIER, [RF_ACTIVITY_OMP_LOCK] = RF_TIME_LOCK,
        [RF_ACTIVITY_OMP_RUNTIME] = RF_TIME_RUNTIME,
    };
    const rf_profile *profile = &self->summary->profile;
    const rf_region_class *classes = self->activities->nodes;
    double *surplus = rf_allocate_zeroed(profile->regions.count, sizeof *surplus);
    bool shows_teams = false;

    self->kinds = rf_allocate(profile->tree.count, sizeof *self->kinds);
    for (size_t i = 0; i < profile->tree.count; i++) {
        rf_node node = profile->tree.nodes[i];

        self->kinds[i] = profile->regions.items[node.region].additive ? kinds[classes[i].activity]
                                                                      : RF_TIME_NONE;
        if (self->kinds[i] == RF_TIME_SERIAL) {
            surplus[node.region] +=
                of_workers[i] - MIN_WORKERS_SHARE * (self->node_seconds[i] - of_workers[i]);
        }
        shows_teams |= classes[i].is_parallel && node.parent != RF_NONE;
    }
    shows_teams &= !self->activities->is_sampled;
    for (size_t i = 0; i < profile->tree.count; i++) {
        bool is_shared =
            shows_teams ? of_workers[i] > 0 : surplus[profile->tree.nodes[i].region] > 0;

        if (self->kinds[i] == RF_TIME_SERIAL && (classes[i].is_openmp || is_shared)) {
            self->kinds[i] = RF_TIME_PARALLEL;
        }
    }
    free(surplus);
}

/* Collective. */
static void sum_threads(const rf_comm *comm, rf_workload *self)
{
    double *all = rf_allocate_zeroed(self->thread_count, RF_TIME_KIND_COUNT * sizeof *all);

    for (size_t kind = 0; kind < RF_TIME_KIND_COUNT; kind++) {
        self->seconds[kind] = all + kind * self->thread_count;
    }
    for (size_t thread = 0; thread < self->thread_count; thread++) {
        const rf_values *values = values_of(self, thread);

        for (size_t entry = 0; entry < values->count; entry++) {
            self->seconds[self->kinds[values->index[entry]]][thread] +=
                seconds_at(self, thread, values, entry);
        }
    }
    rf_comm_allreduce_or(comm, all, self->thread_count * RF_TIME_KIND_COUNT);
}

/* A sampled main thread has no time where it sleeps while a worker is still at it. */
static double busy_time_of(const rf_workload *self, size_t rank)
{
    size_t first = self->ranks[rank].first;
    const rf_thread *master = &self->threads[first];
    double outside_mpi = rf_thread_runtime(master) - self->seconds[RF_TIME_MPI][first] -
                         self->seconds[RF_TIME_POLLING][first];
    double longest = rf_workload_max(self, rank, self->seconds[RF_TIME_PARALLEL]);

    return fmax(fmax(outside_mpi - master->spent[RF_ACTIVITY_UNSAMPLED], longest),
                fmin(outside_mpi, self->seconds[RF_TIME_SERIAL][first] + longest));
}

static double computing_of(const rf_workload *self, size_t thread)
{
    return self->seconds[RF_TIME_SERIAL][thread] + self->seconds[RF_TIME_PARALLEL][thread];
}

static bool is_team(const rf_workload *self, rf_workload_rank rank)
{
    double of_workers = 0;

    for (size_t thread = rank.first + 1; thread < rank.end; thread++) {
        if (self->threads[thread].is_in_team) {
            return true;
        }
        of_workers += computing_of(self, thread);
    }
    return of_workers > MIN_TEAM_SHARE * computing_of(self, rank.first);
}

static void list_ranks(rf_workload *self, const rf_threads *threads)
{
    const rf_location_facts *facts = self->summary->location_table.locations;

    self->ranks = rf_allocate(self->rank_count, sizeof *self->ranks);
    self->rank_numbers = rf_allocate(self->rank_count, sizeof *self->rank_numbers);
    self->thread_numbers = rf_allocate(self->thread_count, sizeof *self->thread_numbers);
    for (size_t i = 0; i < self->thread_count; i++) {
        const rf_thread *thread = &self->threads[i];

        self->thread_numbers[i] = facts[thread->location].thread;
        self->computing_mean += computing_of(self, i) / (double)self->thread_count;
        self->measured =
            fmax(self->measured, rf_thread_runtime(thread) - thread->spent[RF_ACTIVITY_UNSAMPLED]);
    }
    for (size_t rank = 0, first = 0; rank < self->rank_count; first = self->ranks[rank++].end) {
        const rf_location_facts *master = &facts[self->threads[first].location];

        self->ranks[rank] =
            (rf_workload_rank){first, rf_threads_rank_end(threads, first), master->host};
        self->ranks[rank].busy = busy_time_of(self, rank);
        self->ranks[rank].is_team = is_team(self, self->ranks[rank]);
        self->rank_numbers[rank] = master->rank;
        self->busy_mean += self->ranks[rank].busy / (double)self->rank_count;
        self->busy_max = fmax(self->busy_max, self->ranks[rank].busy);
    }
    self->runtime = fmax(self->runtime, self->busy_max);
    self->measured = fmin(self->measured, self->runtime);
}

rf_workload rf_workload_create(const rf_comm *comm, const rf_summary *summary,
                               const rf_threads *threads)
{
    rf_workload self = {
        .summary = summary,
        .activities = &threads->activities,
        .runtime = threads->runtime,
        .sample_seconds = threads->sample_seconds,
        .rank_count = threads->rank_count,
        .thread_count = threads->count,
        .threads = threads->items,
    };
    double *of_workers = sum_nodes(comm, &self);

    classify_nodes(&self, of_workers);
    rf_polling_mark(&self);
    sum_threads(comm, &self);
    list_ranks(&self, threads);

    /* Ranks that were cut are not among these, and may still have waited. */
    if (self.rank_count < 2 && summary->location_table.rank_count > 1) {
        self.measured = fmax(self.measured, summary->location_table.elapsed);
    }
    free(of_workers);
    return self;
}

void rf_workload_release(rf_workload *workload)
{
    free(workload->ranks);
    free(workload->rank_numbers);
    free(workload->thread_numbers);
    free(workload->seconds[0]);
    free(workload->kinds);
    free(workload->node_seconds);
    free(workload->node_calls);
    *workload = (rf_workload){0};
}

double *rf_workload_time_in(const rf_comm *comm, const rf_workload *workload, rf_time_kind kind,
                            const uint32_t *regions, size_t count)
{
    const rf_profile *profile = &workload->summary->profile;
    double *seconds = rf_allocate_zeroed(count, workload->thread_count * sizeof *seconds);
    uint32_t *rows = rf_allocate_ids(profile->regions.count);

    for (uint32_t row = 0; row < count; row++) {
        rows[regions[row]] = row;
    }
    for (size_t thread = 0; count > 0 && thread < workload->thread_count; thread++) {
        const rf_values *values = values_of(workload, thread);

        for (size_t entry = 0; entry < values->count; entry++) {
            uint32_t node = values->index[entry];
            uint32_t row =
                workload->kinds[node] == kind ? rows[profile->tree.nodes[node].region] : RF_NONE;

            if (row != RF_NONE) {
                seconds[row * workload->thread_count + thread] +=
                    seconds_at(workload, thread, values, entry);
            }
        }
    }
    rf_comm_allreduce_or(comm, seconds, count * workload->thread_count);
    free(rows);
    return seconds;
}

double rf_workload_mean(const rf_workload *workload, size_t rank, const double *seconds)
{
    rf_workload_rank threads = workload->ranks[rank];
    double sum = 0;

    for (size_t thread = threads.first; thread < threads.end; thread++) {
        sum += seconds[thread];
    }
    return sum / (double)(threads.end - threads.first);
}

double rf_workload_max(const rf_workload *workload, size_t rank, const double *seconds)
{
    double most = 0;

    for (size_t thread = workload->ranks[rank].first; thread < workload->ranks[rank].end;
         thread++) {
        most = fmax(most, seconds[thread]);
    }
    return most;
}

double rf_workload_total(const rf_workload *workload, rf_time_kind kind)
{
    double sum = 0;

    for (size_t thread = 0; thread < workload->thread_count; thread++) {
        sum += workload->seconds[kind][thread];
    }
    return sum;
}

uint32_t rf_workload_heaviest(const rf_workload *workload, rf_time_kind kind)
{
    uint32_t heaviest = RF_NONE;
    double most = 0;

    for (uint32_t node = 0; node < workload->summary->profile.tree.count; node++) {
        if (workload->kinds[node] == kind && workload->node_seconds[node] > most) {
            most = workload->node_seconds[node];
            heaviest = node;
        }
    }
    return heaviest;
}

/* The run cannot end before the rank that is the busiest after the savings. */
static double room_for(const rf_workload *workload, const double *savings)
{
    double busiest = 0;

    for (size_t rank = 0; rank < workload->rank_count; rank++) {
        busiest = fmax(busiest, workload->ranks[rank].busy - savings[rank]);
    }
    return fmax(workload->runtime - busiest, 0);
}

double rf_workload_bound(const rf_workload *workload, const double *savings)
{
    double largest = 0;

    for (size_t rank = 0; rank < workload->rank_count; rank++) {
        largest = fmax(largest, savings[rank]);
    }
    return fmin(largest, room_for(workload, savings));
}

double rf_workload_beyond_bound(const rf_workload *workload, const double *savings)
{
    double sum = 0;

    for (size_t rank = 0; rank < workload->rank_count; rank++) {
        sum += fmax(savings[rank], 0);
    }
    return fmin(sum, room_for(workload, savings)) - rf_workload_bound(workload, savings);
}
