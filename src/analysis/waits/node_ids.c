#include "analysis/waits/node_ids.h"

#include "analysis/unify/unify.h"
#include "base/memory.h"

rf_node_ids rf_node_ids_share(const rf_comm *comm, const rf_trace *trace, const uint32_t *regions,
                              rf_profile *profile)
{
    rf_tree *own = &profile->tree;
    rf_tree shared = {rf_duplicate(own->nodes, own->count, sizeof(rf_node)), own->count};
    bool *is_traced = rf_allocate(own->count, sizeof *is_traced);
    uint32_t *trace_regions = rf_allocate_ids(profile->regions.count);

    for (uint32_t i = 0; i < trace->regions.count; i++) {
        trace_regions[regions[i]] = i;
    }
    for (size_t i = 0; i < own->count; i++) {
        rf_node node = own->nodes[i];

        is_traced[i] = trace_regions[node.region] != RF_NONE &&
                       (node.parent == RF_NONE || is_traced[node.parent]);
    }
    free(rf_unify_tree(comm, &shared, is_traced, trace_regions));
    rf_node_ids nodes = {.own = rf_allocate_ids(shared.count)};

    for (size_t i = 0; i < shared.count; i++) {
        rf_node node = shared.nodes[i];
        uint32_t parent = node.parent == RF_NONE ? RF_NONE : nodes.own[node.parent];

        nodes.own[i] = rf_tree_child(own, parent, regions[node.region]);
    }
    nodes.count = own->count;
    nodes.shared = rf_allocate_ids(own->count);
    for (uint32_t i = 0; i < shared.count; i++) {
        nodes.shared[nodes.own[i]] = i;
    }
    rf_tree_release(&shared);
    free(is_traced);
    free(trace_regions);
    return nodes;
}

void rf_node_ids_release(rf_node_ids *nodes)
{
    free(nodes->shared);
    free(nodes->own);
    *nodes = (rf_node_ids){0};
}
