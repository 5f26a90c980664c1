#include "formats/summary/tables.h"

#include "base/memory.h"
#include "base/sort.h"
#include "formats/summary/rows.h"

static size_t on_first(const rf_comm *comm, size_t count)
{
    return rf_comm_is_first(comm) ? count : 0;
}

rf_table rf_metrics_table(const rf_comm *comm, const rf_summary *summary)
{
    static const rf_column columns[] = {{"name", RF_COLUMN_TEXT}, {"unit", RF_COLUMN_TEXT}};
    const rf_metrics *metrics = &summary->profile.metrics;
    rf_table table = rf_table_create("metrics", columns, RF_COUNT_OF(columns));

    for (size_t i = 0; i < on_first(comm, metrics->count); i++) {
        rf_table_put_text(&table, metrics->items[i].name);
        rf_table_put_text(&table, metrics->items[i].unit);
    }
    return table;
}

rf_table rf_locations_table(const rf_comm *comm, const rf_summary *summary)
{
    static const rf_column columns[] = {
        {"rank", RF_COLUMN_INTEGER},
        {"thread", RF_COLUMN_INTEGER},
        {"host", RF_COLUMN_TEXT},
        {"cluster", RF_COLUMN_INTEGER},
        {"complete", RF_COLUMN_INTEGER},
        {"elapsed", RF_COLUMN_REAL, "s"},
        {"unattributed", RF_COLUMN_REAL, "s"},
        {"compensated", RF_COLUMN_INTEGER},
    };
    rf_table table = rf_table_create("locations", columns, RF_COUNT_OF(columns));
    rf_share own = rf_summary_own_rows(comm, summary->census.count);

    for (size_t i = own.first; i < own.end; i++) {
        const rf_location_facts *location = &summary->census.locations[i];

        rf_table_put_integer(&table, location->rank);
        rf_table_put_integer(&table, location->thread);
        rf_table_lend_text(&table, location->host);
        rf_table_put_integer(&table, location->cluster);
        rf_table_put_integer(&table, location->complete);
        rf_table_put_real(&table, location->elapsed);
        rf_table_put_real(&table, location->unattributed);
        rf_table_put_integer(&table, location->compensated);
    }
    return table;
}

static void add_sum_columns(rf_table *table)
{
    rf_table_add_column(table, (rf_column){"present", RF_COLUMN_INTEGER});
    rf_table_add_column(table, (rf_column){"calls", RF_COLUMN_REAL});
    rf_table_add_column(table, (rf_column){"inclusive_overhead_sum", RF_COLUMN_REAL, "s"});
    rf_table_add_column(table, (rf_column){"exclusive_overhead_sum", RF_COLUMN_REAL, "s"});
}

static void put_sums(rf_table *table, const rf_row_sums *sums)
{
    rf_table_put_size(table, sums->present);
    rf_table_put_real(table, sums->calls);
    rf_table_put_real(table, sums->inclusive_overhead);
    rf_table_put_real(table, sums->exclusive_overhead);
}

rf_table rf_regions_table(const rf_comm *comm, const rf_summary *summary)
{
    static const rf_column columns[] = {
        {"name", RF_COLUMN_TEXT},
        {"module", RF_COLUMN_TEXT},
        {"group", RF_COLUMN_TEXT},
        {"file", RF_COLUMN_TEXT},
        {"line", RF_COLUMN_INTEGER},
        {"additive", RF_COLUMN_INTEGER},
        {"mostly_overhead", RF_COLUMN_INTEGER},
    };
    const rf_regions *regions = &summary->profile.regions;
    rf_table table = rf_table_create("regions", columns, RF_COUNT_OF(columns));
    rf_share own = rf_summary_own_rows(comm, regions->count);

    add_sum_columns(&table);
    for (uint32_t i = (uint32_t)own.first; i < own.end; i++) {
        const rf_region *region = &regions->items[i];

        rf_table_lend_text(&table, region->name);
        rf_table_lend_text(&table, region->module);
        rf_table_lend_text(&table, region->group);
        rf_table_lend_text(&table, region->file);
        rf_table_put_integer(&table, region->line);
        rf_table_put_integer(&table, region->additive);
        rf_table_put_integer(&table, rf_summary_is_mostly_overhead(summary, i));
        put_sums(&table, &summary->regions.sums[i]);
    }
    return table;
}

rf_table rf_tree_table(const rf_summary *summary)
{
    static const rf_column columns[] = {
        {"name", RF_COLUMN_TEXT},        {"region", RF_COLUMN_INTEGER},
        {"parent", RF_COLUMN_INTEGER},   {"depth", RF_COLUMN_INTEGER},
        {"additive", RF_COLUMN_INTEGER}, {"path_id", RF_COLUMN_HASH},
    };
    const rf_tree *tree = &summary->profile.tree;
    const rf_regions *regions = &summary->profile.regions;
    rf_table table = rf_table_create("tree", columns, RF_COUNT_OF(columns));
    rf_share own = {summary->tree.first_row, summary->tree.first_row + summary->tree.row_count};

    add_sum_columns(&table);
    if (own.first == own.end) {
        return table;
    }
    uint32_t *depths = rf_tree_depths(tree);
    uint64_t *path_ids = rf_tree_path_ids(tree, regions, own.first, own.end);

    rf_table_reserve(&table, own.end - own.first);
    for (size_t i = own.first; i < own.end; i++) {
        const rf_region *region = rf_tree_region_in_walk(tree, regions, i);

        rf_table_lend_text(&table, region->name);
        rf_table_put_id(&table, tree->nodes[i].region);
        rf_table_put_id(&table, tree->nodes[i].parent);
        rf_table_put_integer(&table, depths[i]);
        rf_table_put_integer(&table, region->additive);
        rf_table_put_integer(&table, (int64_t)path_ids[i]);
        put_sums(&table, &summary->tree.sums[i - own.first]);
    }
    free(depths);
    free(path_ids);
    return table;
}

rf_table rf_clusters_table(const rf_comm *comm, const rf_summary *summary)
{
    static const rf_column columns[] = {
        {"size", RF_COLUMN_INTEGER},
        {"representative", RF_COLUMN_INTEGER},
        {"ranks", RF_COLUMN_TEXT},
    };
    rf_table table = rf_table_create("clusters", columns, RF_COUNT_OF(columns));

    for (size_t i = 0; i < on_first(comm, summary->cluster_count); i++) {
        rf_ranges ranks = rf_summary_cluster_ranks(summary, i);
        rf_buffer text = {0};

        rf_ranges_print(&ranks, SIZE_MAX, &text);
        rf_table_put_size(&table, summary->clusters[i].size);
        rf_table_put_size(&table, summary->clusters[i].representative);
        rf_table_put_text(&table, rf_buffer_text(&text));
        rf_buffer_release(&text);
        rf_ranges_release(&ranks);
    }
    return table;
}

rf_table rf_features_table(const rf_comm *comm, const rf_summary *summary)
{
    static const rf_column columns[] = {
        {"cluster", RF_COLUMN_INTEGER}, {"region", RF_COLUMN_INTEGER}, {"name", RF_COLUMN_TEXT},
        {"value", RF_COLUMN_REAL},      {"others", RF_COLUMN_REAL},
    };
    rf_table table = rf_table_create("clusters/features", columns, RF_COUNT_OF(columns));

    for (size_t cluster = 0; cluster < on_first(comm, summary->cluster_count); cluster++) {
        for (size_t i = 0; i < summary->clusters[cluster].feature_count; i++) {
            const rf_feature *feature = &summary->clusters[cluster].features[i];

            rf_table_put_size(&table, cluster);
            rf_table_put_id(&table, feature->region);
            rf_table_put_text(&table, summary->profile.regions.items[feature->region].name);
            rf_table_put_real(&table, feature->value);
            rf_table_put_real(&table, feature->others);
        }
    }
    return table;
}

rf_table rf_messages_table(const rf_comm *comm, const rf_summary *summary)
{
    static const rf_column columns[] = {
        {"sender", RF_COLUMN_INTEGER},
        {"receiver", RF_COLUMN_INTEGER},
        {"count", RF_COLUMN_INTEGER},
        {"bytes", RF_COLUMN_INTEGER, "B"},
    };
    const rf_messages *messages = &summary->profile.messages;
    rf_table table = rf_table_create("messages", columns, RF_COUNT_OF(columns));

    (void)comm;
    for (size_t i = 0; i < messages->count; i++) {
        rf_table_put_integer(&table, messages->items[i].sender);
        rf_table_put_integer(&table, messages->items[i].receiver);
        rf_table_put_size(&table, messages->items[i].count);
        rf_table_put_size(&table, messages->items[i].bytes);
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
    static const rf_column columns[] = {
        {"name", RF_COLUMN_TEXT}, {"location", RF_COLUMN_INTEGER}, {"count", RF_COLUMN_REAL},
        {"min", RF_COLUMN_REAL},  {"max", RF_COLUMN_REAL},         {"mean", RF_COLUMN_REAL},
        {"std", RF_COLUMN_REAL},
    };
    const rf_profile *profile = &summary->profile;
    rf_table table = rf_table_create("counters", columns, RF_COUNT_OF(columns));

    (void)comm;
    for (size_t i = 0; i < profile->location_count; i++) {
        const rf_location *location = &profile->locations[i];
        uint32_t *order =
            rf_sort_order(location->counter_count, compare_counters, location->counters);

        for (size_t j = 0; j < location->counter_count; j++) {
            const rf_counter *counter = &location->counters[order[j]];

            rf_table_lend_text(&table, counter->name);
            rf_table_put_size(&table, profile->first_location + i);
            rf_table_put_real(&table, counter->count);
            rf_table_put_real(&table, counter->min);
            rf_table_put_real(&table, counter->max);
            rf_table_put_real(&table, counter->mean);
            rf_table_put_real(&table, counter->std);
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
    static const rf_column columns[] = {
        {"path", RF_COLUMN_TEXT},  {"format", RF_COLUMN_TEXT},  {"bytes", RF_COLUMN_INTEGER, "B"},
        {"state", RF_COLUMN_TEXT}, {"message", RF_COLUMN_TEXT},
    };
    const rf_inputs *inputs = &summary->profile.inputs;
    rf_table table = rf_table_create("inputs", columns, RF_COUNT_OF(columns));

    for (size_t i = 0; i < on_first(comm, inputs->count); i++) {
        rf_table_lend_text(&table, inputs->items[i].path);
        rf_table_lend_text(&table, inputs->items[i].format);
        rf_table_put_integer(&table, inputs->items[i].bytes);
        rf_table_lend_text(&table, rf_input_state_name(inputs->items[i].state));
        rf_table_lend_text(&table, inputs->items[i].message);
    }
    return table;
}

static void put_settings(rf_table *table, const rf_metadata *settings, int64_t location)
{
    for (size_t i = 0; i < settings->count; i++) {
        rf_table_lend_text(table, settings->items[i].key);
        rf_table_lend_text(table, settings->items[i].value);
        rf_table_put_integer(table, location);
    }
}

rf_table rf_metadata_table(const rf_comm *comm, const rf_summary *summary)
{
    static const rf_column columns[] = {
        {"key", RF_COLUMN_TEXT},
        {"value", RF_COLUMN_TEXT},
        {"location", RF_COLUMN_INTEGER},
    };
    const rf_profile *profile = &summary->profile;
    rf_table table = rf_table_create("metadata", columns, RF_COUNT_OF(columns));

    if (rf_comm_is_first(comm)) {
        put_settings(&table, &profile->metadata, -1);
    }
    for (size_t i = 0; i < profile->location_count; i++) {
        put_settings(&table, &profile->locations[i].metadata,
                     (int64_t)(profile->first_location + i));
    }
    return table;
}
