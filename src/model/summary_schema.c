#include "model/summary_schema.h"

#include <math.h>

#define UNKNOWN_IF_ABSENT .is_optional = true, .fallback.real = NAN

/* clang-format off */
const rf_schema rf_metrics_schema = RF_SCHEMA("metrics", rf_metric_record,
    {RF_FIELD("name", rf_metric_record, metric.name)},
    {RF_FIELD("unit", rf_metric_record, metric.unit)},
    {RF_FIELD("aggregation", rf_metric_record, aggregation), .is_optional = true},
);

const rf_schema rf_locations_schema = RF_SCHEMA("locations", rf_location_record,
    {RF_FIELD("rank", rf_location_record, facts.rank)},
    {RF_FIELD("thread", rf_location_record, facts.thread)},
    {RF_FIELD("host", rf_location_record, facts.host)},
    {RF_FIELD("cluster", rf_location_record, facts.cluster)},
    {RF_FIELD("complete", rf_location_record, facts.complete)},
    {RF_FIELD("elapsed", rf_location_record, facts.elapsed), .unit = "s"},
    {RF_FIELD("unattributed", rf_location_record, facts.unattributed), .unit = "s"},
    {RF_FIELD("compensated", rf_location_record, facts.compensated)},
    {RF_FIELD("kind", rf_location_record, kind), .is_optional = true},
    {RF_FIELD("name", rf_location_record, facts.name), .is_optional = true},
    {RF_FIELD("other_program", rf_location_record, facts.other_program), .is_optional = true},
);

const rf_schema rf_regions_schema = RF_SCHEMA("regions", rf_region_record,
    {RF_FIELD("name", rf_region_record, region.name)},
    {RF_FIELD("module", rf_region_record, region.module)},
    {RF_FIELD("group", rf_region_record, region.group)},
    {RF_FIELD("file", rf_region_record, region.file)},
    {RF_FIELD("line", rf_region_record, region.line)},
    {RF_FIELD("additive", rf_region_record, region.additive)},
    {RF_FIELD("mostly_overhead", rf_region_record, mostly_overhead), .is_derived = true},
    {RF_FIELD("uncertain", rf_region_record, uncertain), .is_derived = true},
    {RF_FIELD("role", rf_region_record, role), .is_optional = true},
);

const rf_schema rf_tree_schema = RF_SCHEMA("tree", rf_node_record,
    {RF_FIELD("name", rf_node_record, name), .is_derived = true},
    {RF_FIELD("region", rf_node_record, node.region)},
    {RF_FIELD("parent", rf_node_record, node.parent)},
    {RF_FIELD("depth", rf_node_record, depth), .is_derived = true},
    {RF_FIELD("additive", rf_node_record, additive), .is_derived = true},
    {RF_FIELD("path_id", rf_node_record, path_id), .is_hash = true, .is_derived = true},
);

const rf_schema rf_row_sums_schema = RF_SCHEMA("", rf_row_sums,
    {RF_FIELD("present", rf_row_sums, present)},
    {RF_FIELD("calls", rf_row_sums, calls)},
    {RF_FIELD("inclusive_overhead_sum", rf_row_sums, inclusive_overhead), .unit = "s"},
    {RF_FIELD("exclusive_overhead_sum", rf_row_sums, exclusive_overhead), .unit = "s"},
    {RF_FIELD("gpu_present", rf_row_sums, gpu_present), .is_optional = true},
    {RF_FIELD("gpu_calls", rf_row_sums, gpu_calls), .is_optional = true},
);

const rf_schema rf_distribution_schema = RF_SCHEMA("", rf_distribution,
    {RF_FIELD("sum", rf_distribution, sum), .has_metric_unit = true},
    {RF_FIELD("mean", rf_distribution, mean), .has_metric_unit = true},
    {RF_FIELD("std", rf_distribution, std), .has_metric_unit = true},
    {RF_FIELD("min", rf_distribution, min), .has_metric_unit = true},
    {RF_FIELD("q1", rf_distribution, q1), .has_metric_unit = true},
    {RF_FIELD("median", rf_distribution, median), .has_metric_unit = true},
    {RF_FIELD("q3", rf_distribution, q3), .has_metric_unit = true},
    {RF_FIELD("max", rf_distribution, max), .has_metric_unit = true},
    {RF_FIELD("max_location", rf_distribution, max_location)},
    {RF_FIELD("mean_all", rf_distribution, mean_all), .has_metric_unit = true},
    {RF_FIELD("gpu_sum", rf_distribution, gpu_sum), .has_metric_unit = true},
    {RF_FIELD("rank_mean", rf_distribution, rank_mean), .has_metric_unit = true},
    {RF_FIELD("rank_max", rf_distribution, rank_max), .has_metric_unit = true},
    {RF_FIELD("top_rank", rf_distribution, top_rank)},
    {RF_FIELD("thread_imbalance", rf_distribution, thread_imbalance)},
    {RF_FIELD("busiest_sum", rf_distribution, busiest_sum), .has_metric_unit = true},
    {RF_FIELD("main_sum", rf_distribution, main_sum), .has_metric_unit = true},
);

const rf_schema rf_clusters_schema = RF_SCHEMA("clusters", rf_cluster_record,
    {RF_FIELD("size", rf_cluster_record, cluster.size)},
    {RF_FIELD("representative", rf_cluster_record, cluster.representative)},
    {RF_FIELD("ranks", rf_cluster_record, ranks), .is_derived = true},
);

const rf_schema rf_features_schema = RF_SCHEMA("clusters/features", rf_feature_record,
    {RF_FIELD("cluster", rf_feature_record, cluster)},
    {RF_FIELD("region", rf_feature_record, feature.region)},
    {RF_FIELD("name", rf_feature_record, name), .is_derived = true},
    {RF_FIELD("value", rf_feature_record, feature.value)},
    {RF_FIELD("others", rf_feature_record, feature.others)},
    {RF_FIELD("kind", rf_feature_record, kind), .is_optional = true},
);

const rf_schema rf_messages_schema = RF_SCHEMA("messages", rf_traffic,
    {RF_FIELD("sender", rf_traffic, sender)},
    {RF_FIELD("receiver", rf_traffic, receiver)},
    {RF_FIELD("count", rf_traffic, count)},
    {RF_FIELD("bytes", rf_traffic, bytes), .unit = "B"},
);

const rf_schema rf_counters_schema = RF_SCHEMA("counters", rf_counter_record,
    {RF_FIELD("name", rf_counter_record, counter.name)},
    {RF_FIELD("location", rf_counter_record, location)},
    {RF_FIELD("count", rf_counter_record, counter.count)},
    {RF_FIELD("min", rf_counter_record, counter.min)},
    {RF_FIELD("max", rf_counter_record, counter.max)},
    {RF_FIELD("mean", rf_counter_record, counter.mean)},
    {RF_FIELD("std", rf_counter_record, counter.std)},
);

const rf_schema rf_inputs_schema = RF_SCHEMA("inputs", rf_input_record,
    {RF_FIELD("path", rf_input_record, input.path)},
    {RF_FIELD("format", rf_input_record, input.format)},
    {RF_FIELD("bytes", rf_input_record, input.bytes), .unit = "B"},
    {RF_FIELD("state", rf_input_record, state)},
    {RF_FIELD("message", rf_input_record, input.message)},
);

const rf_schema rf_metadata_schema = RF_SCHEMA("metadata", rf_setting_record,
    {RF_FIELD("key", rf_setting_record, setting.key)},
    {RF_FIELD("value", rf_setting_record, setting.value)},
    {RF_FIELD("location", rf_setting_record, location)},
);

const rf_schema rf_waits_schema = RF_SCHEMA("waits", rf_wait_record,
    {RF_FIELD("kind", rf_wait_record, kind)},
    {RF_FIELD("location", rf_wait_record, location)},
    {RF_FIELD("node", rf_wait_record, wait.node)},
    {RF_FIELD("seconds", rf_wait_record, wait.seconds), .unit = "s"},
    {RF_FIELD("cause_location", rf_wait_record, cause_location)},
    {RF_FIELD("cause_node", rf_wait_record, wait.cause.node)},
    {RF_FIELD("longest_seconds", rf_wait_record, wait.longest_seconds), .unit = "s", .is_optional = true},
    {RF_FIELD("longest_start", rf_wait_record, wait.longest_start), .unit = "s", .is_optional = true},
);

const rf_schema rf_wait_sites_schema = RF_SCHEMA("waits/sites", rf_wait_site_record,
    {RF_FIELD("kind", rf_wait_site_record, kind)},
    {RF_FIELD("node", rf_wait_site_record, site.node)},
    {RF_FIELD("seconds", rf_wait_site_record, site.seconds), .unit = "s"},
    {RF_FIELD("cause_rank", rf_wait_site_record, site.cause.rank)},
    {RF_FIELD("cause_thread", rf_wait_site_record, site.cause.thread)},
    {RF_FIELD("cause_node", rf_wait_site_record, site.cause.node)},
    {RF_FIELD("cause_seconds", rf_wait_site_record, site.cause_seconds), .unit = "s"},
);

const rf_schema rf_wait_totals_schema = RF_SCHEMA("waits/totals", rf_wait_total_record,
    {RF_FIELD("kind", rf_wait_total_record, kind)},
    {RF_FIELD("seconds", rf_wait_total_record, seconds), .unit = "s"},
);

const rf_schema rf_delays_schema = RF_SCHEMA("delays", rf_wait_record,
    {RF_FIELD("kind", rf_wait_record, kind)},
    {RF_FIELD("location", rf_wait_record, location)},
    {RF_FIELD("node", rf_wait_record, wait.node)},
    {RF_FIELD("seconds", rf_wait_record, wait.seconds), .unit = "s"},
);

const rf_schema rf_root_causes_schema = RF_SCHEMA("delays/causes", rf_root_cause,
    {RF_FIELD("node", rf_root_cause, node)},
    {RF_FIELD("direct", rf_root_cause, direct), .unit = "s"},
    {RF_FIELD("indirect", rf_root_cause, indirect), .unit = "s"},
    {RF_FIELD("idle", rf_root_cause, idle), .unit = "s"},
    {RF_FIELD("ranks", rf_root_cause, rank_count)},
    {RF_FIELD("rank", rf_root_cause, rank)},
    {RF_FIELD("thread", rf_root_cause, thread)},
    {RF_FIELD("rank_direct", rf_root_cause, rank_direct), .unit = "s"},
    {RF_FIELD("rank_indirect", rf_root_cause, rank_indirect), .unit = "s"},
);

const rf_schema rf_critical_path_schema = RF_SCHEMA("critical_path", rf_critical_node,
    {RF_FIELD("node", rf_critical_node, node)},
    {RF_FIELD("seconds", rf_critical_node, seconds), .unit = "s"},
    {RF_FIELD("mean", rf_critical_node, mean), .unit = "s"},
    {RF_FIELD("imbalance", rf_critical_node, imbalance), .unit = "s"},
    {RF_FIELD("present", rf_critical_node, present), .is_optional = true},
);

const rf_schema rf_message_sizes_schema = RF_SCHEMA("message_sizes", rf_message_size_record,
    {RF_FIELD("least", rf_message_size_record, least), .unit = "B"},
    {RF_FIELD("most", rf_message_size_record, most), .unit = "B", .is_derived = true},
    {RF_FIELD("count", rf_message_size_record, count)},
    {RF_FIELD("bytes", rf_message_size_record, bytes), .unit = "B"},
);

const rf_schema rf_efficiency_schema = RF_SCHEMA("efficiency", rf_efficiency,
    {RF_FIELD("parallel", rf_efficiency, parallel)},
    {RF_FIELD("load_balance", rf_efficiency, load_balance)},
    {RF_FIELD("communication", rf_efficiency, communication)},
    {RF_FIELD("runtime", rf_efficiency, runtime), .unit = "s"},
    {RF_FIELD("useful_mean", rf_efficiency, useful_mean), .unit = "s"},
    {RF_FIELD("useful_max", rf_efficiency, useful_max), .unit = "s"},
    {RF_FIELD("mpi_parallel", rf_efficiency, mpi_parallel), UNKNOWN_IF_ABSENT},
    {RF_FIELD("mpi_load_balance", rf_efficiency, mpi_load_balance), UNKNOWN_IF_ABSENT},
    {RF_FIELD("mpi_communication", rf_efficiency, mpi_communication), UNKNOWN_IF_ABSENT},
    {RF_FIELD("omp_parallel", rf_efficiency, omp_parallel), UNKNOWN_IF_ABSENT},
    {RF_FIELD("omp_load_balance", rf_efficiency, omp_load_balance), UNKNOWN_IF_ABSENT},
    {RF_FIELD("omp_communication", rf_efficiency, omp_communication), UNKNOWN_IF_ABSENT},
    {RF_FIELD("ideal_runtime", rf_efficiency, ideal_runtime), .unit = "s", UNKNOWN_IF_ABSENT},
    {RF_FIELD("mpi_serialisation", rf_efficiency, mpi_serialisation), UNKNOWN_IF_ABSENT},
    {RF_FIELD("mpi_transfer", rf_efficiency, mpi_transfer), UNKNOWN_IF_ABSENT},
    {RF_FIELD("mpi_mean", rf_efficiency, mpi_mean), .unit = "s", UNKNOWN_IF_ABSENT},
    {RF_FIELD("omp_barrier_mean", rf_efficiency, omp_barrier_mean), .unit = "s", UNKNOWN_IF_ABSENT},
    {RF_FIELD("omp_lock_mean", rf_efficiency, omp_lock_mean), .unit = "s", UNKNOWN_IF_ABSENT},
    {RF_FIELD("omp_runtime_mean", rf_efficiency, omp_runtime_mean), .unit = "s", UNKNOWN_IF_ABSENT},
    {RF_FIELD("idle_mean", rf_efficiency, idle_mean), .unit = "s", UNKNOWN_IF_ABSENT},
    {RF_FIELD("unsampled_mean", rf_efficiency, unsampled_mean), .unit = "s", UNKNOWN_IF_ABSENT},
    {RF_FIELD("ranks", rf_efficiency, ranks), .is_optional = true},
    {RF_FIELD("threads", rf_efficiency, threads), .is_optional = true},
    {RF_FIELD("samples", rf_efficiency, samples), .is_optional = true},
);

const rf_schema rf_clocks_schema = RF_SCHEMA("clocks", rf_clocks_record,
    {RF_FIELD("method", rf_clocks_record, method)},
    {RF_FIELD("violations", rf_clocks_record, clocks.violations)},
    {RF_FIELD("violations_left", rf_clocks_record, clocks.violations_left)},
    {RF_FIELD("worst_violation", rf_clocks_record, clocks.worst_violation), .unit = "s"},
    {RF_FIELD("largest_shift", rf_clocks_record, clocks.largest_shift), .unit = "s"},
    {RF_FIELD("matched_messages", rf_clocks_record, matches.messages)},
    {RF_FIELD("unmatched_sends", rf_clocks_record, matches.unmatched_sends)},
    {RF_FIELD("unmatched_receives", rf_clocks_record, matches.unmatched_receives)},
    {RF_FIELD("incomplete_collectives", rf_clocks_record, matches.incomplete_collectives)},
);

const rf_schema rf_gains_schema = RF_SCHEMA("gains", rf_gain_record,
    {RF_FIELD("remedy", rf_gain_record, remedy)},
    {RF_FIELD("region", rf_gain_record, gain.remedy.region)},
    {RF_FIELD("inclusive", rf_gain_record, gain.remedy.is_inclusive)},
    {RF_FIELD("seconds", rf_gain_record, gain.seconds), .unit = "s"},
);

const rf_schema rf_findings_schema = RF_SCHEMA("findings", rf_finding,
    {RF_FIELD("kind", rf_finding, kind)},
    {RF_FIELD("seconds", rf_finding, seconds), .unit = "s"},
    {RF_FIELD("region", rf_finding, region)},
    {RF_FIELD("rank", rf_finding, rank)},
    {RF_FIELD("text", rf_finding, text)},
    {RF_FIELD("predicted", rf_finding, is_predicted), .is_optional = true},
);
/* clang-format on */

bool rf_metric_record_resolve(rf_metric_record *record)
{
    rf_metric *metric = &record->metric;

    metric->kind = RF_METRIC_TOTAL;
    metric->aggregation = rf_aggregation_of_metric(metric->name, metric->unit);
    return !*record->aggregation ||
           rf_aggregation_from_name(record->aggregation, &metric->aggregation);
}

bool rf_location_record_resolve(rf_location_record *record)
{
    record->facts.kind = rf_location_kind_of_thread(record->facts.thread);
    return !*record->kind || rf_location_kind_from_name(record->kind, &record->facts.kind);
}
