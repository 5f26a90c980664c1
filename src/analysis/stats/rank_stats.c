#include "analysis/stats/rank_stats.h"

#include "analysis/stats/distribution.h"
#include "base/memory.h"

#include <math.h>

rf_rank_stats rf_rank_stats_create(const rf_location_table *location_table)
{
    rf_rank_stats stats = {location_table, rf_location_table_compared_ranks(location_table)};

    if (stats.rank_count == rf_location_table_population(location_table) &&
        rf_location_table_device_population(location_table, RF_DEVICE_GPU) == 0) {
        return stats;
    }
    stats.peers = rf_allocate(location_table->count, sizeof *stats.peers);
    for (size_t first = 0, end; first < location_table->count; first = end) {
        uint32_t counts[RF_DEVICE_COUNT] = {0};

        end = rf_location_table_rank_end(location_table, first);
        for (size_t i = first; i < end; i++) {
            counts[rf_location_kind_device(location_table->locations[i].kind)] +=
                location_table->has_values[i];
        }
        for (size_t i = first; i < end; i++) {
            stats.peers[i] = counts[rf_location_kind_device(location_table->locations[i].kind)];
        }
    }
    return stats;
}

void rf_rank_stats_release(rf_rank_stats *stats)
{
    free(stats->peers);
    *stats = (rf_rank_stats){0};
}

typedef struct {
    double gpu_sum;
    double busiest_sum;
    double main_sum;

    /* These go over the ranks that have the row. */
    size_t count;
    double sum;
    double max;
    int64_t top_rank;
    double thread_means; /* the sum of each rank's mean over its threads */
    double thread_maxima;
} rank_sums;

/* Adds the rank whose values begin at `first`, and returns where they end. */
static size_t add_rank(const rf_rank_stats *stats, const rf_rank_values *row, size_t first,
                       rank_sums *sums)
{
    const rf_location_facts *all = stats->location_table->locations;
    int32_t rank = all[row->locations[first]].rank;
    rf_aggregate aggregate = {0};
    double most = -INFINITY;
    double busiest = NAN; /* unlike `most`, it is also of ranks that are not compared */
    uint32_t peers = 0;
    size_t end = first;

    for (; end < row->count && all[row->locations[end]].rank == rank; end++) {
        const rf_location_facts *facts = &all[row->locations[end]];
        rf_device device = rf_location_kind_device(facts->kind);
        double value = row->values[end];

        sums->gpu_sum += device == RF_DEVICE_GPU && !isnan(value) ? value : 0;
        sums->main_sum += facts->kind == RF_LOCATION_MAIN && !isnan(value) ? value : 0;
        busiest = device == row->device ? fmax(busiest, value) : busiest;
        if (device == row->device && !facts->other_program && !isnan(value)) {
            rf_aggregate_add(&aggregate, row->aggregation, value);
            most = RF_MAX(most, value);
            peers = stats->peers[row->locations[end]];
        }
    }
    sums->busiest_sum += isnan(busiest) ? 0 : busiest;
    if (aggregate.count == 0) {
        return end;
    }
    double value = rf_aggregate_value(aggregate, row->aggregation);

    if (sums->count++ == 0 || value > sums->max) {
        sums->max = value;
        sums->top_rank = rank;
    }
    sums->sum += value;
    sums->thread_means += value / (double)RF_MAX(peers, 1);
    sums->thread_maxima += most;
    return end;
}

static rank_sums sums_of_single_threads(const rf_location_table *location_table,
                                        const rf_distribution *distribution)
{
    int64_t top = distribution->max_location;

    return (rank_sums){
        .busiest_sum = distribution->sum,
        .main_sum = distribution->sum,
        .sum = distribution->sum,
        .max = distribution->max,
        .top_rank = top < 0 ? -1 : location_table->locations[top].rank,
        .thread_means = distribution->sum,
        .thread_maxima = distribution->sum,
    };
}

rf_distribution rf_rank_stats_describe(const rf_rank_stats *stats, rf_rank_values row,
                                       size_t population)
{
    bool is_sum = row.aggregation == RF_AGGREGATION_SUM;
    rank_sums sums = {.max = NAN, .top_rank = -1};

    for (size_t first = 0; stats->peers && first < row.count;) {
        first = add_rank(stats, &row, first, &sums);
    }
    rf_distribution distribution =
        rf_distribution_of(row.values, row.locations, row.count, population);

    if (!stats->peers) {
        sums = sums_of_single_threads(stats->location_table, &distribution);
    }
    distribution.rank_max = sums.max;
    distribution.top_rank = sums.top_rank;
    if (is_sum) {
        /* A rank that lacks the row spent nothing in it. */
        distribution.rank_mean = sums.top_rank >= 0 ? sums.sum / (double)stats->rank_count : NAN;
        distribution.thread_imbalance =
            sums.thread_means > 0 ? sums.thread_maxima / sums.thread_means : NAN;
        distribution.gpu_sum = sums.gpu_sum;
        distribution.busiest_sum = sums.busiest_sum;
        distribution.main_sum = sums.main_sum;
    } else {
        distribution.rank_mean = stats->peers ? sums.sum / (double)sums.count : distribution.mean;
        distribution.sum = distribution.gpu_sum = distribution.thread_imbalance = NAN;
        distribution.busiest_sum = distribution.main_sum = NAN;
    }
    if (stats->is_averaged) {
        distribution.rank_mean = is_sum ? distribution.rank_mean : NAN;
        distribution.rank_max = distribution.thread_imbalance = NAN;
        distribution.top_rank = -1;
    }
    return distribution;
}
