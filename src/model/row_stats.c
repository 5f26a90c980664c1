#include "model/row_stats.h"

#include <math.h>

rf_device rf_row_stats_device(const rf_row_sums *sums)
{
    return sums->present > 0 && sums->gpu_present == sums->present ? RF_DEVICE_GPU : RF_DEVICE_CPU;
}

static double value_of(const rf_distribution *distribution, const rf_metric *metric,
                       rf_device device)
{
    return rf_metric_is_sum(metric) ? rf_distribution_sum(distribution, device)
                                    : rf_distribution_aggregate(distribution, metric->aggregation);
}

rf_row_stats rf_row_stats_of(const rf_summary *summary, bool is_node, size_t row, size_t metric,
                             rf_device device)
{
    const rf_statistics *statistics = is_node ? &summary->tree : &summary->regions;
    const rf_metric *measured = &summary->profile.metrics.items[metric];
    const rf_row_sums *sums = &statistics->sums[row];
    const rf_distribution *inclusive = rf_inclusive_of(statistics, row, metric);
    const rf_distribution *exclusive = rf_exclusive_of(statistics, row, metric);
    const rf_distribution *distribution = is_node ? inclusive : exclusive;
    bool is_gpu = device == RF_DEVICE_GPU;
    bool is_compared = !rf_metric_is_sum(measured) || device == rf_row_stats_device(sums);
    rf_row_stats stats = {
        .is_present = sums->present > 0,
        .calls = sums->calls,
        .inclusive = value_of(inclusive, measured, device),
        .exclusive = value_of(exclusive, measured, device),
        .rank_mean = is_compared ? distribution->rank_mean : NAN,
        .rank_max = is_compared ? distribution->rank_max : NAN,
        .top_rank = is_compared ? distribution->top_rank : -1,
        .thread_imbalance = is_compared ? distribution->thread_imbalance : NAN,
    };

    if (rf_metric_is_sum(measured)) {
        stats.is_present = (is_gpu ? sums->gpu_present : sums->present - sums->gpu_present) > 0;
        stats.calls = is_gpu ? sums->gpu_calls : sums->calls - sums->gpu_calls;
    }
    stats.imbalance = stats.rank_mean > 0 ? stats.rank_max / stats.rank_mean : NAN;
    return stats;
}

const char *rf_row_stats_feature_mark(const rf_summary *summary, const rf_feature *feature)
{
    const rf_location_table *location_table = &summary->location_table;

    if (feature->kind == RF_LOCATION_GPU) {
        return " [GPU]";
    }
    if (rf_location_table_compares_threads(location_table) ||
        rf_location_table_count(location_table, RF_LOCATION_THREAD) == 0) {
        return "";
    }
    return feature->kind == RF_LOCATION_MAIN ? " [main thread]" : " [other threads]";
}
