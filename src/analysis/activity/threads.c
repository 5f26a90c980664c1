#include "analysis/activity/threads.h"

#include "base/memory.h"
#include "model/averaged_ranks.h"
#include "model/sample_period.h"

#include <math.h>

/* A helper's stack may show a stray frame of the program, so a worker needs more than that. */
enum { MIN_WORKER_SAMPLES = 3 };
#define MIN_WORKER_SHARE 0.1

/* The values that tell a location's activities: by call path, unless the paths are estimates. */
typedef struct {
    const rf_profile *profile;
    const rf_location *location;
    const rf_values *values;
    const rf_region_class *classes;
    size_t metric;
} source;

typedef struct {
    uint32_t region;
    rf_region_class class;
    rf_activity activity;
    double value; /* 0 if the region is not additive */
} part;

static source source_of(const rf_activities *activities, const rf_profile *profile, size_t own,
                        size_t metric)
{
    const rf_location *location = &profile->locations[own];
    bool has_paths = profile->tree_kind == RF_TREE_EXACT && location->tree.count > 0;

    return (source){profile, location, has_paths ? &location->tree : &location->flat,
                    has_paths ? activities->nodes : activities->regions, metric};
}

static double exclusive_at(const rf_values *values, size_t entry, size_t metric)
{
    double value = rf_values_cells(values, entry)[RF_EXCLUSIVE(metric)];

    return value > 0 ? value : 0;
}

static part part_at(const source *from, size_t entry)
{
    uint32_t row = from->values->index[entry];
    uint32_t region =
        from->values == &from->location->tree ? from->profile->tree.nodes[row].region : row;
    bool is_additive = from->profile->regions.items[region].additive;

    return (part){region, from->classes[row],
                  rf_activity_on(from->classes[row], from->location->facts.kind),
                  is_additive ? exclusive_at(from->values, entry, from->metric) : 0};
}

/* The timer in which TAU took a sample, or RF_NONE. Only a few rows lie between the two. */
static uint32_t timer_above(const rf_profile *profile, uint32_t node)
{
    while (node != RF_NONE && !profile->regions.items[profile->tree.nodes[node].region].additive) {
        node = profile->tree.nodes[node].parent;
    }
    return node;
}

/* Lets TAU's samples say what the time of their timers was. Returns the work that they found. */
static double apply_tau_samples(const rf_activities *activities, const source *from,
                                rf_thread *thread)
{
    const rf_values *tree = &from->location->tree;
    double found = 0;

    for (size_t entry = 0; entry < tree->count; entry++) {
        rf_region_class sample = activities->nodes[tree->index[entry]];
        uint32_t timer =
            sample.is_tau_sample ? timer_above(from->profile, tree->index[entry]) : RF_NONE;

        if (timer == RF_NONE || activities->nodes[timer].activity != RF_ACTIVITY_USEFUL) {
            continue;
        }
        rf_activity assumed = rf_activity_on(activities->nodes[timer], from->location->facts.kind);
        double moved = fmin(exclusive_at(tree, entry, from->metric), thread->spent[assumed]);
        bool is_work = sample.activity == RF_ACTIVITY_USEFUL && !sample.is_system;

        thread->is_in_team |= sample.is_openmp;
        /* A worker that spins between its teams stays idle. */
        if (assumed == RF_ACTIVITY_IDLE ? is_work : sample.activity != RF_ACTIVITY_USEFUL) {
            thread->spent[assumed] -= moved;
            thread->spent[sample.activity] += moved;
            found += is_work ? moved : 0;
        }
    }
    return found;
}

static double value_per_sample(const source *from, double total)
{
    uint32_t counts = rf_metrics_find(&from->profile->metrics, "samples");
    double samples = counts == RF_NONE ? 0
                                       : rf_location_total(from->location, &from->profile->regions,
                                                           RF_EXCLUSIVE(counts));

    return samples > 0 ? total / samples : rf_sample_period_of(from->profile, from->metric);
}

static rf_activity activity_in_no_region(const rf_activities *activities, rf_location_kind kind)
{
    if (activities->is_sampled) {
        return RF_ACTIVITY_UNSAMPLED;
    }
    return kind == RF_LOCATION_MAIN ? RF_ACTIVITY_USEFUL : RF_ACTIVITY_IDLE;
}

static bool is_worker(const rf_thread *thread, double work, double total)
{
    if (thread->is_in_team) {
        return true;
    }
    return thread->per_sample > 0 ? work > (MIN_WORKER_SAMPLES - 0.5) * thread->per_sample &&
                                        work >= MIN_WORKER_SHARE * total
                                  : work > 0;
}

rf_thread rf_thread_of(const rf_activities *activities, const rf_profile *profile, size_t own,
                       size_t metric)
{
    source from = source_of(activities, profile, own, metric);
    const rf_location_facts *facts = &from.location->facts;
    rf_thread thread = {.location = profile->first_location + own};
    double total = 0;
    double work = 0;

    if (!rf_location_kind_is_cpu(facts->kind)) {
        return thread;
    }
    for (size_t entry = 0; entry < from.values->count; entry++) {
        part next = part_at(&from, entry);

        thread.spent[next.activity] += next.value;
        thread.is_in_team |= next.class.is_openmp;
        total += next.value;
        work += next.activity == RF_ACTIVITY_USEFUL && !next.class.is_system ? next.value : 0;
    }
    if (!isfinite(total) || !(total > 0)) {
        return (rf_thread){.location = thread.location};
    }
    work += apply_tau_samples(activities, &from, &thread);
    if (metric == 0 && rf_metrics_have_time(&profile->metrics)) {
        thread.spent[activity_in_no_region(activities, facts->kind)] +=
            fmax(facts->unattributed, 0);
    }
    thread.per_sample = activities->is_sampled ? value_per_sample(&from, total) : 0;
    thread.role = facts->kind == RF_LOCATION_MAIN   ? RF_THREAD_MASTER
                  : is_worker(&thread, work, total) ? RF_THREAD_WORKER
                                                    : RF_THREAD_HELPER;
    return thread;
}

void rf_thread_add_useful(const rf_activities *activities, const rf_profile *profile, size_t own,
                          size_t metric, double *sums)
{
    source from = source_of(activities, profile, own, metric);

    for (size_t entry = 0; entry < from.values->count; entry++) {
        part next = part_at(&from, entry);

        sums[next.region] += next.activity == RF_ACTIVITY_USEFUL ? next.value : 0;
    }
}

double rf_thread_runtime(const rf_thread *thread)
{
    double seconds = 0;

    for (size_t activity = 0; activity < RF_ACTIVITY_COUNT; activity++) {
        seconds += activity == RF_ACTIVITY_STARTUP ? 0 : thread->spent[activity];
    }
    return seconds;
}

/* Collective. One item for each location of the run. */
static rf_thread *gather_threads(const rf_comm *comm, const rf_profile *profile,
                                 const rf_activities *activities)
{
    rf_buffer packed = {0};

    for (size_t own = 0; own < profile->location_count; own++) {
        rf_thread thread = rf_thread_of(activities, profile, own, 0);

        rf_buffer_append(&packed, &thread, sizeof thread);
    }
    rf_comm_allgather(comm, &packed);
    return (rf_thread *)packed.data;
}

static bool is_rank_compared(const rf_location_table *table, const rf_thread *master, size_t end)
{
    bool is_compared =
        master->role == RF_THREAD_MASTER && !table->locations[master->location].other_program;

    for (size_t i = master->location; i < end; i++) {
        is_compared &=
            table->locations[i].complete || !rf_location_kind_is_cpu(table->locations[i].kind);
    }
    return is_compared;
}

rf_threads rf_threads_find(const rf_comm *comm, const rf_summary *summary)
{
    const rf_location_table *table = &summary->location_table;
    rf_threads self = {.activities = rf_activities_of(&summary->profile)};

    /* A mean over ranks hides how they differ, which every efficiency and finding rests on. */
    if (!rf_metrics_have_time(&summary->profile.metrics) ||
        rf_averaged_ranks_of(&summary->profile) > 0) {
        return self;
    }
    self.items = gather_threads(comm, &summary->profile, &self.activities);
    for (size_t first = 0, end; first < table->count; first = end) {
        end = rf_location_table_rank_end(table, first);
        if (!is_rank_compared(table, &self.items[first], end)) {
            continue;
        }
        self.rank_count++;
        self.runtime = fmax(self.runtime, rf_thread_runtime(&self.items[first]));
        for (size_t i = first; i < end; i++) {
            rf_thread thread = self.items[i];

            self.helper_count += thread.role == RF_THREAD_HELPER;
            if (thread.role == RF_THREAD_MASTER || thread.role == RF_THREAD_WORKER) {
                self.sample_seconds = fmax(self.sample_seconds, thread.per_sample);
                self.items[self.count++] = thread;
            }
        }
    }
    return self;
}

void rf_threads_release(rf_threads *threads)
{
    rf_activities_release(&threads->activities);
    free(threads->items);
    *threads = (rf_threads){0};
}

size_t rf_threads_rank_end(const rf_threads *threads, size_t first)
{
    size_t end = first + 1;

    while (end < threads->count && threads->items[end].role == RF_THREAD_WORKER) {
        end++;
    }
    return end;
}

static double useful_in(const source *from, uint32_t region)
{
    double seconds = 0;

    for (size_t entry = 0; entry < from->values->count; entry++) {
        part next = part_at(from, entry);

        seconds += next.region == region && next.activity == RF_ACTIVITY_USEFUL ? next.value : 0;
    }
    return seconds;
}

double *rf_threads_useful_in(const rf_comm *comm, const rf_summary *summary,
                             const rf_threads *threads, uint32_t region)
{
    const rf_profile *profile = &summary->profile;
    double *seconds = rf_allocate_zeroed(threads->count, sizeof *seconds);

    for (size_t i = 0; i < threads->count; i++) {
        size_t location = threads->items[i].location;

        if (location >= profile->first_location &&
            location < profile->first_location + profile->location_count) {
            source from =
                source_of(&threads->activities, profile, location - profile->first_location, 0);

            seconds[i] = useful_in(&from, region);
        }
    }
    rf_comm_allreduce_or(comm, seconds, threads->count);
    return seconds;
}
