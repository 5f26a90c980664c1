#include "parallel/unify.h"

#include "base/memory.h"

static void pack_metrics(const void *metrics, rf_buffer *out)
{
    rf_metrics_pack(metrics, out);
}

static void merge_metrics(void *metrics, rf_span packed)
{
    rf_metrics_merge(metrics, packed);
}

uint32_t *rf_unify_metrics(const rf_comm *comm, rf_metrics *metrics)
{
    uint32_t *new_ids = rf_allocate_ids(metrics->count);
    size_t own_count = metrics->count;
    rf_metrics all = {0};
    rf_buffer packed = {0};

    rf_comm_fold(comm, metrics, pack_metrics, merge_metrics);
    if (rf_comm_is_first(comm)) {
        rf_metrics_pack(metrics, &packed);
    }
    rf_comm_broadcast_buffer(comm, 0, &packed);
    rf_metrics_merge(&all, rf_buffer_span(&packed));
    rf_metrics_sort(&all);
    for (size_t id = 0; id < own_count; id++) {
        new_ids[id] = rf_metrics_import(&all, &metrics->items[id]);
    }
    rf_buffer_release(&packed);
    rf_metrics_release(metrics);
    *metrics = all;
    return new_ids;
}

static void pack_regions(const void *regions, rf_buffer *out)
{
    rf_regions_pack(regions, out);
}

static void merge_regions(void *regions, rf_span packed)
{
    rf_regions_merge(regions, packed);
}

uint32_t *rf_unify_regions(const rf_comm *comm, rf_regions *regions)
{
    uint32_t *new_ids = rf_allocate_ids(regions->count);
    size_t own_count = regions->count;
    rf_regions all = {0};
    rf_buffer packed = {0};

    rf_comm_fold(comm, regions, pack_regions, merge_regions);
    if (rf_comm_is_first(comm)) {
        rf_regions_pack(regions, &packed);
    }
    rf_comm_broadcast_buffer(comm, 0, &packed);
    rf_regions_merge(&all, rf_buffer_span(&packed));
    free(rf_regions_sort(&all, NULL));
    for (size_t id = 0; id < own_count; id++) {
        new_ids[id] = rf_regions_import(&all, &regions->items[id]);
    }
    rf_buffer_release(&packed);
    rf_regions_release(regions);
    *regions = all;
    return new_ids;
}

static void pack_tree(const void *state, rf_buffer *out)
{
    const rf_tree *tree = state;

    rf_buffer_append(out, tree->nodes, tree->count * sizeof *tree->nodes);
}

static void merge_tree(void *state, rf_span packed)
{
    size_t count = packed.length / sizeof(rf_node);
    uint32_t *new_ids = rf_allocate_ids(count);

    rf_tree_reserve(state, count);
    for (size_t id = 0; id < count; id++) {
        rf_node node;

        rf_unpack(&packed, &node, sizeof node);
        new_ids[id] = rf_tree_child(state, node.parent == RF_NONE ? RF_NONE : new_ids[node.parent],
                                    node.region);
    }
    free(new_ids);
}

/* Adds the needed nodes of `tree` to `into`, and writes where each went. */
static void graft(const rf_tree *tree, const bool *needed, const uint32_t *new_regions,
                  rf_tree *into, uint32_t *new_ids)
{
    for (size_t id = 0; id < tree->count; id++) {
        rf_node node = tree->nodes[id];

        if (needed[id]) {
            new_ids[id] =
                rf_tree_child(into, node.parent == RF_NONE ? RF_NONE : new_ids[node.parent],
                              new_regions[node.region]);
        }
    }
}

uint32_t *rf_unify_tree(const rf_comm *comm, rf_tree *tree, const bool *needed,
                        const uint32_t *new_regions)
{
    uint32_t *new_ids = rf_allocate_ids(tree->count);
    rf_tree all = {0};
    rf_buffer packed = {0};

    rf_tree_reserve(&all, tree->count);
    graft(tree, needed, new_regions, &all, new_ids);
    rf_comm_fold(comm, &all, pack_tree, merge_tree);
    if (rf_comm_is_first(comm)) {
        rf_tree_sort(&all);
        pack_tree(&all, &packed);
    }
    rf_comm_broadcast_buffer(comm, 0, &packed);
    if (!rf_comm_is_first(comm)) {
        rf_tree_release(&all);
        merge_tree(&all, rf_buffer_span(&packed));
    }
    graft(tree, needed, new_regions, &all, new_ids);
    rf_buffer_release(&packed);
    rf_tree_release(tree);
    *tree = all;
    return new_ids;
}

void rf_gather_inputs(const rf_comm *comm, rf_inputs *inputs)
{
    rf_buffer packed = {0};

    if (!rf_comm_is_first(comm)) {
        rf_inputs_pack(inputs, &packed);
        rf_inputs_release(inputs);
    }
    rf_comm_gather(comm, &packed);
    rf_inputs_merge(inputs, rf_buffer_span(&packed));
    rf_inputs_sort(inputs);
    rf_buffer_release(&packed);
}
