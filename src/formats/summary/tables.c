#include "formats/summary/tables.h"

#include "base/memory.h"
#include "base/sort.h"
#include "formats/summary/rows.h"
#include "model/region_role.h"
#include "model/summary_schema.h"
#include "model/uncertainty.h"

static size_t on_first(const rf_comm *comm, size_t count)
{
    return rf_comm_is_root(comm) ? count : 0;
}

rf_table rf_metrics_table(const rf_comm *comm, const rf_metrics *metrics)
{
    rf_table table = rf_schema_create_table(&rf_metrics_schema);

    for (size_t i = 0; i < on_first(comm, metrics->count); i++) {
        const rf_metric *metric = &metrics->items[i];
        rf_metric_record record = {*metric, rf_aggregation_name(metric->aggregation)};

        rf_schema_put(&rf_metrics_schema, &record, &table);
    }
    return table;
}

rf_table rf_locations_table(const rf_comm *comm, const rf_summary *summary)
{
    rf_table table = rf_schema_create_table(&rf_locations_schema);
    rf_partition own = rf_summary_own_rows(comm, summary->location_table.count);

    for (size_t i = own.first; i < own.end; i++) {
        const rf_location_facts *facts = &summary->location_table.locations[i];
        rf_location_record record = {*facts, rf_location_kind_name(facts->kind)};

        rf_schema_put(&rf_locations_schema, &record, &table);
    }
    return table;
}

rf_table rf_regions_table(const rf_comm *comm, const rf_summary *summary)
{
    const rf_regions *regions = &summary->profile.regions;
    rf_table table = rf_schema_create_table(&rf_regions_schema);
    rf_partition own = rf_summary_own_rows(comm, regions->count);
    bool *uncertain = rf_uncertainty_marks(summary);

    rf_schema_add_columns(&rf_row_sums_schema, &table);
    for (uint32_t i = (uint32_t)own.first; i < own.end; i++) {
        rf_region_record record = {regions->items[i], rf_summary_is_mostly_overhead(summary, i),
                                   uncertain[i], rf_region_role_name(regions->items[i].role)};

        rf_schema_put(&rf_regions_schema, &record, &table);
        rf_schema_put(&rf_row_sums_schema, &summary->regions.sums[i], &table);
    }
    free(uncertain);
    return table;
}

rf_table rf_tree_table(const rf_summary *summary)
{
    const rf_tree *tree = &summary->profile.tree;
    const rf_regions *regions = &summary->profile.regions;
    rf_table table = rf_schema_create_table(&rf_tree_schema);
    rf_partition own = {summary->tree.first_row, summary->tree.first_row + summary->tree.row_count};

    rf_schema_add_columns(&rf_row_sums_schema, &table);
    if (own.first == own.end) {
        return table;
    }
    uint32_t *depths = rf_tree_depths(tree);
    uint64_t *path_ids = rf_tree_path_ids(tree, regions, own.first, own.end);

    rf_table_reserve(&table, own.end - own.first);
    for (size_t i = own.first; i < own.end; i++) {
        const rf_region *region = rf_tree_region_in_walk(tree, regions, i);
        rf_node_record record = {region->name, tree->nodes[i], depths[i], region->additive,
                                 path_ids[i]};

        rf_schema_put(&rf_tree_schema, &record, &table);
        rf_schema_put(&rf_row_sums_schema, &summary->tree.sums[i - own.first], &table);
    }
    free(depths);
    free(path_ids);
    return table;
}

rf_table rf_clusters_table(const rf_comm *comm, const rf_summary *summary)
{
    rf_table table = rf_schema_create_table(&rf_clusters_schema);

    for (size_t i = 0; i < on_first(comm, summary->cluster_count); i++) {
        rf_ranges ranks = rf_summary_cluster_ranks(summary, i);
        rf_buffer text = {0};

        rf_ranges_print(&ranks, SIZE_MAX, &text);
        rf_schema_put_copy(&rf_clusters_schema,
                           &(rf_cluster_record){summary->clusters[i], rf_buffer_text(&text)},
                           &table);
        rf_buffer_release(&text);
        rf_ranges_release(&ranks);
    }
    return table;
}

rf_table rf_features_table(const rf_comm *comm, const rf_summary *summary)
{
    rf_table table = rf_schema_create_table(&rf_features_schema);

    for (size_t cluster = 0; cluster < on_first(comm, summary->cluster_count); cluster++) {
        for (size_t i = 0; i < summary->clusters[cluster].feature_count; i++) {
            const rf_feature *feature = &summary->clusters[cluster].features[i];
            rf_feature_record record = {cluster, *feature,
                                        summary->profile.regions.items[feature->region].name,
                                        rf_location_kind_name(feature->kind)};

            rf_schema_put(&rf_features_schema, &record, &table);
        }
    }
    return table;
}

rf_table rf_messages_table(const rf_comm *comm, const rf_summary *summary)
{
    const rf_messages *messages = &summary->profile.messages;
    rf_table table = rf_schema_create_table(&rf_messages_schema);

    (void)comm;
    for (size_t i = 0; i < messages->count; i++) {
        rf_schema_put(&rf_messages_schema, &messages->items[i], &table);
    }
    return table;
}

static int compare_counters(const void *context, uint32_t a, uint32_t b)
{
    const rf_counter *counters = context;

    return strcmp(counters[a].name, counters[b].name);
}

rf_table rf_counters_table(const rf_comm *comm, const rf_summary *summary)
{
    const rf_profile *profile = &summary->profile;
    rf_table table = rf_schema_create_table(&rf_counters_schema);

    (void)comm;
    for (size_t i = 0; i < profile->location_count; i++) {
        const rf_location *location = &profile->locations[i];
        uint32_t *order =
            rf_sort_order(location->counter_count, compare_counters, location->counters);

        for (size_t j = 0; j < location->counter_count; j++) {
            rf_counter_record record = {location->counters[order[j]],
                                        (int64_t)(profile->first_location + i)};

            rf_schema_put(&rf_counters_schema, &record, &table);
        }
        free(order);
    }
    return table;
}

rf_table rf_samples_table(const rf_comm *comm, const rf_summary *summary)
{
    const rf_table *samples = &summary->profile.samples;
    rf_table table = rf_table_create("samples", rf_sample_columns, RF_SAMPLE_COLUMN_COUNT);

    for (size_t row = 0; row < on_first(comm, rf_table_row_count(samples)); row++) {
        rf_samples_add(&table, rf_samples_row(samples, row));
    }
    return table;
}

rf_table rf_inputs_table(const rf_comm *comm, const rf_summary *summary)
{
    const rf_inputs *inputs = &summary->profile.inputs;
    rf_table table = rf_schema_create_table(&rf_inputs_schema);

    for (size_t i = 0; i < on_first(comm, inputs->count); i++) {
        rf_input_record record = {inputs->items[i], rf_input_state_name(inputs->items[i].state)};

        rf_schema_put(&rf_inputs_schema, &record, &table);
    }
    return table;
}

static void put_settings(rf_table *table, const rf_metadata *settings, int64_t location)
{
    for (size_t i = 0; i < settings->count; i++) {
        rf_schema_put(&rf_metadata_schema, &(rf_setting_record){settings->items[i], location},
                      table);
    }
}

rf_table rf_metadata_table(const rf_comm *comm, const rf_summary *summary)
{
    const rf_profile *profile = &summary->profile;
    rf_table table = rf_schema_create_table(&rf_metadata_schema);

    if (rf_comm_is_root(comm)) {
        put_settings(&table, &profile->metadata, -1);
    }
    for (size_t i = 0; i < profile->location_count; i++) {
        put_settings(&table, &profile->locations[i].metadata,
                     (int64_t)(profile->first_location + i));
    }
    return table;
}
