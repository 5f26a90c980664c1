#include "formats/samples/common/call_graph.h"

#include "base/memory.h"
#include "model/unfold.h"

#include <math.h>

enum { CELLS_PER_EDGE = RF_INCLUSIVE(1) };

typedef struct rf_graph_vertex {
    uint32_t region;
    double own;
    double incoming;
    double outgoing;
    double placed; /* of `own`, in the tree so far, before rounding */
    uint32_t last_node;
} vertex;

typedef struct rf_graph_arc {
    uint32_t caller; /* a vertex, or RF_NONE above a root */
    uint32_t callee;
    double samples;
} arc;

void rf_call_graph_release(rf_call_graph *graph)
{
    free(graph->vertices);
    rf_map_release(&graph->by_region);
    free(graph->arcs);
    *graph = (rf_call_graph){0};
}

static uint32_t vertex_of(rf_call_graph *graph, uint32_t region)
{
    uint32_t id = rf_map_get(&graph->by_region, region);

    if (id == RF_NONE) {
        id = (uint32_t)graph->vertex_count++;
        RF_RESERVE(graph->vertices, graph->vertex_capacity, graph->vertex_count);
        graph->vertices[id] = (vertex){.region = region, .last_node = RF_NONE};
        rf_map_put(&graph->by_region, region, id);
    }
    return id;
}

void rf_call_graph_add_samples(rf_call_graph *graph, uint32_t region, double samples)
{
    uint32_t id = vertex_of(graph, region);

    graph->vertices[id].own += samples;
}

static void append_arc(rf_call_graph *graph, arc added)
{
    RF_RESERVE(graph->arcs, graph->arc_capacity, graph->arc_count + 1);
    graph->arcs[graph->arc_count++] = added;
    graph->vertices[added.callee].incoming += added.samples;
    if (added.caller != RF_NONE) {
        graph->vertices[added.caller].outgoing += added.samples;
    }
}

/* An arc from a region to itself says nothing about where it was called from. */
void rf_call_graph_add_arc(rf_call_graph *graph, uint32_t caller, uint32_t callee, double samples)
{
    if (caller != callee && samples > 0) {
        uint32_t from = vertex_of(graph, caller);

        append_arc(graph, (arc){from, vertex_of(graph, callee), samples});
    }
}

/* What runs in or below a region, and came from no known caller, starts there. */
static void add_roots(rf_call_graph *graph)
{
    for (uint32_t id = 0; id < graph->vertex_count; id++) {
        const vertex *root = &graph->vertices[id];
        double uncalled = root->own + root->outgoing - root->incoming;

        if (uncalled > 0) {
            append_arc(graph, (arc){RF_NONE, id, uncalled});
        }
    }
}

static rf_values unfold(const rf_call_graph *graph, rf_tree *tree)
{
    rf_values values = {.metric_count = 1};
    rf_edge *edges = rf_allocate(graph->arc_count, sizeof *edges);
    double *cells = rf_allocate_zeroed(graph->arc_count, CELLS_PER_EDGE * sizeof *cells);

    for (size_t i = 0; i < graph->arc_count; i++) {
        const arc *next = &graph->arcs[i];
        const vertex *callee = &graph->vertices[next->callee];
        double share = next->samples / callee->incoming;
        double *measured = cells + i * CELLS_PER_EDGE;

        measured[RF_EXCLUSIVE(0)] = share * callee->own;
        measured[RF_INCLUSIVE(0)] = share * (callee->own + callee->outgoing);
        edges[i] = (rf_edge){next->caller == RF_NONE ? RF_TOP_CONTEXT : next->caller + 1,
                             next->callee + 1, callee->region, measured};
    }
    rf_unfold(edges, graph->arc_count, graph->vertex_count + 1, tree, &values);
    free(edges);
    free(cells);
    return values;
}

static void add_count(rf_sample_tally *tally, rf_sample_tally_count count)
{
    if (count.samples > 0) {
        rf_sample_tally_add(tally, count);
    }
}

static void place_estimates(rf_call_graph *graph, uint32_t thread, uint32_t event,
                            rf_sample_tally *tally)
{
    add_roots(graph);
    rf_values values = unfold(graph, &tally->tree);

    for (size_t entry = 0; entry < values.count; entry++) {
        uint32_t node = values.index[entry];
        vertex *callee =
            &graph->vertices[rf_map_get(&graph->by_region, tally->tree.nodes[node].region)];
        double before = round(callee->placed);

        callee->placed =
            fmin(callee->own, callee->placed + rf_values_cells(&values, entry)[RF_EXCLUSIVE(0)]);
        callee->last_node = node;
        add_count(tally,
                  (rf_sample_tally_count){thread, event, node, round(callee->placed) - before});
    }
    tally->tree_kind = RF_TREE_ESTIMATED;
    rf_values_release(&values);
}

void rf_call_graph_count(rf_call_graph *graph, uint32_t thread, uint32_t event,
                         rf_sample_tally *tally)
{
    if (graph->arc_count > 0) {
        place_estimates(graph, thread, event, tally);
    }
    /* All samples of a flat profile, and those below where a large tree was cut short. */
    for (size_t id = 0; id < graph->vertex_count; id++) {
        const vertex *rest = &graph->vertices[id];
        uint32_t node = rest->last_node != RF_NONE
                            ? rest->last_node
                            : rf_tree_child(&tally->tree, RF_NONE, rest->region);

        add_count(tally,
                  (rf_sample_tally_count){thread, event, node, rest->own - round(rest->placed)});
    }
}
