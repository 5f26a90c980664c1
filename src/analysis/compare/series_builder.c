#include "analysis/compare/series_builder.h"

#include "analysis/activity/activity.h"
#include "base/memory.h"
#include "model/averaged_ranks.h"
#include "model/row_stats.h"
#include "model/sample_period.h"

#include <math.h>

/* Other threads set a rank's pace if their work exceeds the main thread's time by this factor. */
#define WORKERS_LEAD 1.05

/* A region holds the whole run if it lacks no more than rounding loses. */
#define WHOLE_SHARE 0.999

typedef struct {
    const rf_summary *summary;
    size_t metric;
    uint32_t counts;      /* the metric that counts its samples, or RF_NONE */
    double sample_period; /* where samples are not counted, what one is worth; or 0 */
    bool is_averaged;     /* no rank's own values are known */
    rf_activities activities;
    rf_device main_device;
    double ranks[RF_DEVICE_COUNT]; /* that have values on each device */
} source;

void rf_series_builder_release(rf_series_builder *builder)
{
    rf_region_match_release(&builder->match);
}

static uint32_t find_sample_counts(const rf_metrics *metrics, size_t metric)
{
    rf_span name = rf_span_of(metrics->items[metric].name);

    if (rf_span_is(name, "samples") || rf_span_starts_with(name, "samples:")) {
        return (uint32_t)metric;
    }
    if (!rf_span_is(name, RF_TIME) && !rf_span_skip(&name, "period:")) {
        return RF_NONE;
    }
    char *own = rf_text_format("samples:%s", name.start);
    uint32_t counts = rf_metrics_find(metrics, own);

    free(own);
    return counts != RF_NONE ? counts : rf_metrics_find(metrics, "samples");
}

static double count_ranks(const rf_location_table *table, rf_device device)
{
    int64_t last = -1;
    size_t count = 0;

    for (size_t i = 0; i < table->count; i++) {
        if (table->has_values[i] && rf_location_kind_device(table->locations[i].kind) == device) {
            count += table->locations[i].rank != last;
            last = table->locations[i].rank;
        }
    }
    return (double)RF_MAX(count, 1);
}

static const rf_distribution *judged_of(const source *from, bool is_node, size_t row, size_t metric)
{
    return is_node ? rf_inclusive_of(&from->summary->tree, row, metric)
                   : rf_exclusive_of(&from->summary->regions, row, metric);
}

/*
 * The busiest threads vary less than as many single samples would, and more than all threads
 * together. The geometric mean of the two counts comes close for the usual sizes of teams.
 */
static double count_samples(const source *from, bool is_node, size_t row)
{
    if (from->counts == RF_NONE && from->sample_period > 0) {
        const rf_distribution *time = judged_of(from, is_node, row, from->metric);

        return time->sum > 0 ? sqrt(time->sum * time->busiest_sum) / from->sample_period : 0;
    }
    if (from->counts == RF_NONE) {
        return INFINITY;
    }
    const rf_distribution *counts = judged_of(from, is_node, row, from->counts);

    return counts->sum > 0 ? sqrt(counts->sum * counts->busiest_sum) : 0;
}

static rf_series_value value_of(const source *from, bool is_node, size_t row)
{
    const rf_summary *summary = from->summary;
    const rf_statistics *statistics = is_node ? &summary->tree : &summary->regions;
    rf_region_class class = is_node ? from->activities.nodes[row] : from->activities.regions[row];
    rf_device device = rf_row_stats_device(&statistics->sums[row]);
    const rf_distribution *inclusive = rf_inclusive_of(statistics, row, from->metric);
    const rf_distribution *exclusive = rf_exclusive_of(statistics, row, from->metric);
    const rf_distribution *judged = is_node ? inclusive : exclusive;
    double ranks = from->ranks[device];
    rf_series_value value = {
        .means = {inclusive->busiest_sum / ranks, exclusive->busiest_sum / ranks},
        .slowest = judged->gpu_sum > 0 && device == RF_DEVICE_CPU
                       ? fmin(judged->max, judged->rank_max)
                       : judged->max,
        .main = (device == RF_DEVICE_GPU ? judged->busiest_sum : judged->main_sum) / ranks,
        .samples = count_samples(from, is_node, row),
        .is_apart = device != from->main_device,
        .is_mpi = class.is_mpi,
        .is_waiting = class.activity == RF_ACTIVITY_IDLE || rf_activity_is_openmp(class.activity),
    };

    if (!rf_metric_is_sum(&summary->profile.metrics.items[from->metric])) {
        rf_row_stats stats = rf_row_stats_of(summary, is_node, row, from->metric, device);
        double own = is_node ? stats.inclusive : stats.exclusive;

        return (rf_series_value){.means = {stats.inclusive, stats.exclusive},
                                 .slowest = own,
                                 .main = own,
                                 .samples = INFINITY};
    }
    /* What is idle time on the other threads is worth nothing there. */
    if (device == RF_DEVICE_CPU && rf_activity_on(class, RF_LOCATION_THREAD) == RF_ACTIVITY_IDLE &&
        judged->busiest_sum > judged->main_sum) {
        value.means = (rf_means){inclusive->main_sum / ranks, exclusive->main_sum / ranks};
        value.slowest = value.main;
    }
    value.slowest = from->is_averaged ? NAN : value.slowest;
    return value;
}

static void add_values(const source *from, bool is_node, const uint32_t *ids, rf_series *series)
{
    const rf_summary *summary = from->summary;
    size_t count = is_node ? summary->profile.tree.count : summary->profile.regions.count;

    for (size_t row = 0; row < count; row++) {
        if (judged_of(from, is_node, row, from->metric)->max_location >= 0) {
            rf_series_value value = value_of(from, is_node, row);

            value.row = ids[row];
            value.run = (uint32_t)series->run_count;
            rf_series_add_value(is_node ? &series->node_values : &series->region_values, value);
        }
    }
}

/* Sums over the regions of the mean rank. */
typedef struct {
    double main; /* of its main thread */
    double work; /* the same, but with the busiest thread's value in the program's own regions */
} region_sums;

static region_sums sum_regions(const source *from)
{
    const rf_regions *regions = &from->summary->profile.regions;
    region_sums sums = {0};

    for (size_t region = 0; region < regions->count; region++) {
        rf_series_value own = value_of(from, false, region);
        bool is_work = from->activities.regions[region].activity == RF_ACTIVITY_USEFUL;

        if (regions->items[region].additive && !own.is_apart && !isnan(own.means.exclusive)) {
            sums.main += own.main;
            sums.work += is_work ? own.means.exclusive : own.main;
        }
    }
    return sums;
}

/* Returns the mean rank's time in regions. Helper threads may outlast the work, and do not count.
 */
static double time_ranks(const source *from, bool counts_all_threads, rf_series_run *run)
{
    const rf_location_table *table = &from->summary->location_table;
    double sum = 0;

    for (size_t first = 0, end; first < table->count; first = end) {
        double longest = 0;

        end = rf_location_table_rank_end(table, first);
        for (size_t i = first; i < end; i++) {
            const rf_location_facts *facts = &table->locations[i];

            if (!table->has_values[i] ||
                (facts->kind == RF_LOCATION_THREAD && !counts_all_threads)) {
                continue;
            }
            run->elapsed = fmax(run->elapsed, facts->elapsed);
            if (rf_location_kind_device(facts->kind) == from->main_device) {
                longest = fmax(longest, facts->elapsed - facts->unattributed);
            }
        }
        run->slowest = fmax(run->slowest, longest);
        sum += longest;
    }
    return sum / from->ranks[from->main_device];
}

/* The same for another metric, whose ranks' totals are known if one region holds all. Else NaN. */
static double measure_ranks(const source *from, rf_series_run *run)
{
    const rf_summary *summary = from->summary;
    double total = rf_summary_total(summary, from->metric);

    for (size_t region = 0; region < summary->profile.regions.count; region++) {
        const rf_distribution *root = rf_inclusive_of(&summary->regions, region, from->metric);

        if (rf_distribution_sum(root, from->main_device) >= WHOLE_SHARE * total) {
            run->slowest = root->max;
            return root->busiest_sum / from->ranks[from->main_device];
        }
    }
    return NAN;
}

static void add_totals(const source *from, rf_series_run *run)
{
    region_sums sums = sum_regions(from);
    const rf_summary *summary = from->summary;
    bool is_time = strcmp(summary->profile.metrics.items[from->metric].name, RF_TIME) == 0;
    double longest = is_time ? time_ranks(from, sums.work > WORKERS_LEAD * sums.main, run)
                             : measure_ranks(from, run);

    /* Regions whose busiest threads differ add up to more than any one thread took. */
    run->total = run->threads > 1 ? fmin(sums.work, longest) : sums.work;
    if (from->is_averaged) {
        run->slowest = run->elapsed = NAN;
    }
    run->sample_weight = from->sample_period;
    if (from->counts != RF_NONE) {
        double samples = rf_summary_total(summary, from->counts);

        run->sample_weight = samples > 0 ? rf_summary_total(summary, from->metric) / samples : 0;
    }
}

/* Returns each node's id in `into`. */
static uint32_t *graft(const rf_tree *tree, const uint32_t *region_ids, rf_tree *into)
{
    uint32_t *ids = rf_allocate_ids(tree->count);

    for (size_t node = 0; node < tree->count; node++) {
        uint32_t parent = tree->nodes[node].parent;

        ids[node] = rf_tree_child(into, parent == RF_NONE ? RF_NONE : ids[parent],
                                  region_ids[tree->nodes[node].region]);
    }
    return ids;
}

static void add_traits(const rf_summary *summary, const rf_metric *metric, rf_series *series)
{
    series->metric = rf_strings_keep_text(&series->strings, metric->name);
    series->unit = rf_strings_keep_text(&series->strings, metric->unit);
    series->aggregation = RF_MAX(series->aggregation, metric->aggregation);
    series->has_flat_run |= summary->profile.tree_kind == RF_TREE_FLAT;
    series->has_estimated_run |= summary->profile.tree_kind == RF_TREE_ESTIMATED;
    series->has_partial_run |= !summary->complete;
}

void rf_series_builder_add(rf_series_builder *builder, const rf_summary *summary, size_t metric,
                           const char *name, double parameter)
{
    rf_series *series = builder->series;
    const rf_profile *profile = &summary->profile;
    const rf_location_table *table = &summary->location_table;
    source from = {
        .summary = summary,
        .metric = metric,
        .counts = find_sample_counts(&profile->metrics, metric),
        .sample_period = rf_sample_period_of(profile, metric),
        .is_averaged = rf_averaged_ranks_of(profile) > 0,
        .activities = rf_activities_of(profile),
        .main_device = rf_location_table_main_device(table),
        .ranks = {count_ranks(table, RF_DEVICE_CPU), count_ranks(table, RF_DEVICE_GPU)},
    };
    rf_series_run run = {
        .name = rf_strings_keep_text(&series->strings, name),
        .ranks = rf_averaged_ranks_run_size(summary),
        .threads = (double)rf_location_table_device_population(table, from.main_device) /
                   from.ranks[from.main_device],
        .parameter = parameter,
        .elapsed = NAN,
        .total = NAN,
        .slowest = NAN,
    };
    uint32_t *region_ids = rf_region_match_import(&builder->match, &series->regions,
                                                  &profile->regions, from.activities.is_sampled);
    uint32_t *node_ids = graft(&profile->tree, region_ids, &series->tree);

    add_values(&from, false, region_ids, series);
    add_values(&from, true, node_ids, series);
    if (rf_metric_is_sum(&profile->metrics.items[metric])) {
        add_totals(&from, &run);
    }
    add_traits(summary, &profile->metrics.items[metric], series);
    series->runs = rf_reallocate(series->runs, series->run_count + 1, sizeof run);
    series->runs[series->run_count++] = run;
    rf_activities_release(&from.activities);
    free(region_ids);
    free(node_ids);
}
