#include "model/profile.h"

#include "base/memory.h"

#include <math.h>

static const char *const tree_kind_names[] = {
    [RF_TREE_FLAT] = "flat",
    [RF_TREE_EXACT] = "exact",
    [RF_TREE_ESTIMATED] = "estimated",
};

static const char *const overhead_method_names[] = {
    [RF_OVERHEAD_NONE] = "none",
    [RF_OVERHEAD_COMPENSATED] = "compensated",
    [RF_OVERHEAD_RECORDED] = "recorded",
    [RF_OVERHEAD_GIVEN] = "given",
    [RF_OVERHEAD_CALIBRATION] = "calibration",
    [RF_OVERHEAD_BASELINE] = "baseline",
};

void rf_profile_release(rf_profile *profile)
{
    for (size_t i = 0; i < profile->location_count; i++) {
        rf_location_release(&profile->locations[i]);
    }
    free(profile->locations);
    rf_metrics_release(&profile->metrics);
    rf_regions_release(&profile->regions);
    rf_tree_release(&profile->tree);
    rf_messages_release(&profile->messages);
    rf_table_release(&profile->samples);
    rf_trace_stats_release(&profile->trace_stats);
    rf_rank_tables_release(&profile->by_rank);
    rf_inputs_release(&profile->inputs);
    rf_metadata_release(&profile->metadata);
    rf_shared_metadata_release(&profile->shared_metadata);
    rf_strings_release(&profile->strings);
    *profile = (rf_profile){0};
}

/* A file gives one location, or several in a row, so a table of the paths would be wasted. */
static const char *keep_source(rf_profile *profile, const char *source)
{
    size_t count = profile->location_count;

    if (count > 0 && strcmp(profile->locations[count - 1].source, source) == 0) {
        return profile->locations[count - 1].source;
    }
    return rf_strings_store(&profile->strings, rf_span_of(source)).start;
}

rf_location *rf_profile_add_location(rf_profile *profile, int32_t rank, int32_t thread,
                                     const char *source, const uint32_t *metrics,
                                     size_t metric_count)
{
    const char *kept_source = keep_source(profile, source);

    RF_RESERVE(profile->locations, profile->location_capacity, profile->location_count + 1);
    rf_location *location = &profile->locations[profile->location_count++];

    *location = (rf_location){
        .facts = {.rank = rank,
                  .thread = thread,
                  .host = "",
                  .name = "",
                  .kind = rf_location_kind_of_thread(thread),
                  .cluster = RF_NO_CLUSTER,
                  .complete = true,
                  .elapsed = NAN,
                  .unattributed = NAN},
        .source = kept_source,
        .metrics = rf_duplicate(metrics, metric_count, sizeof *metrics),
        .metric_count = metric_count,
        .flat.metric_count = metric_count,
        .tree.metric_count = metric_count,
    };
    return location;
}

void rf_profile_set_metadata(rf_profile *profile, rf_span key, rf_span value)
{
    const char *kept = rf_strings_keep(&profile->strings, key);

    for (size_t i = 0; i < profile->location_count; i++) {
        rf_metadata_take(&profile->locations[i].metadata, kept);
    }
    for (rf_shared_metadata *list = profile->shared_metadata; list; list = list->earlier) {
        rf_metadata_take(&list->settings, kept);
    }
    rf_metadata_take(&profile->metadata, kept);
    rf_metadata_add(&profile->metadata, kept, rf_strings_keep(&profile->strings, value));
    rf_metadata_sort(&profile->metadata);
}

void rf_profile_raise_tree_kind(rf_profile *profile, rf_tree_kind kind)
{
    profile->tree_kind = RF_MAX(profile->tree_kind, kind);
}

static bool values_are_valid(const rf_values *values, size_t metric_count, size_t id_count)
{
    for (size_t entry = 0; entry < values->count; entry++) {
        if (values->index[entry] >= id_count ||
            (entry > 0 && values->index[entry] <= values->index[entry - 1])) {
            return false;
        }
    }
    return values->metric_count == metric_count;
}

static bool is_in_preorder(const rf_tree *tree, size_t region_count)
{
    for (uint32_t node = 0; node < tree->count; node++) {
        uint32_t ancestor = node - 1;
        uint32_t sibling = RF_NONE;

        while (ancestor != tree->nodes[node].parent && ancestor != RF_NONE) {
            sibling = ancestor;
            ancestor = tree->nodes[ancestor].parent;
        }
        if (ancestor != tree->nodes[node].parent || tree->nodes[node].region >= region_count ||
            (sibling != RF_NONE && tree->nodes[sibling].region >= tree->nodes[node].region)) {
            return false;
        }
    }
    return true;
}

bool rf_profile_is_valid(const rf_profile *profile)
{
    uint64_t next_key = 0;

    for (size_t i = 0; i < profile->location_count; i++) {
        const rf_location *location = &profile->locations[i];
        uint64_t key = rf_location_key(location->facts.rank, location->facts.thread);

        if (key < next_key ||
            !values_are_valid(&location->flat, profile->metrics.count, profile->regions.count) ||
            !values_are_valid(&location->tree, profile->metrics.count, profile->tree.count)) {
            return false;
        }
        next_key = key + 1;
    }
    return is_in_preorder(&profile->tree, profile->regions.count);
}

/* 0 if there is no such name. */
static size_t position_of(const char *name, const char *const *names, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (strcmp(name, names[i]) == 0) {
            return i;
        }
    }
    return 0;
}

const char *rf_tree_kind_name(rf_tree_kind kind)
{
    return tree_kind_names[kind];
}

rf_tree_kind rf_tree_kind_from_name(const char *name)
{
    return (rf_tree_kind)position_of(name, tree_kind_names, RF_COUNT_OF(tree_kind_names));
}

const char *rf_overhead_method_name(rf_overhead_method method)
{
    return overhead_method_names[method];
}

rf_overhead_method rf_overhead_method_from_name(const char *name)
{
    return (rf_overhead_method)position_of(name, overhead_method_names,
                                           RF_COUNT_OF(overhead_method_names));
}
