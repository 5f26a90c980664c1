/* Samples by region, with the arcs between regions if they are known, but no whole stacks. */
#ifndef RF_FORMATS_SAMPLES_COMMON_CALL_GRAPH_H
#define RF_FORMATS_SAMPLES_COMMON_CALL_GRAPH_H

#include "formats/samples/common/sample_tally.h"

/* All zeros is an empty graph. Regions are those of the tally. */
typedef struct {
    struct rf_graph_vertex *vertices;
    size_t vertex_count;
    size_t vertex_capacity;
    rf_map by_region;
    struct rf_graph_arc *arcs;
    size_t arc_count;
    size_t arc_capacity;
} rf_call_graph;

void rf_call_graph_release(rf_call_graph *graph);

/* Samples in the region itself, and those with the arc anywhere in their stack. */
void rf_call_graph_add_samples(rf_call_graph *graph, uint32_t region, double samples);
void rf_call_graph_add_arc(rf_call_graph *graph, uint32_t caller, uint32_t callee, double samples);

/*
 * Adds the graph to the tally. With arcs, the tree is estimated: a region's own samples are split
 * among its callers in proportion, in whole numbers that keep its total.
 */
void rf_call_graph_count(rf_call_graph *graph, uint32_t thread, uint32_t event,
                         rf_sample_tally *tally);

#endif
