/*
 * Who depends on whom in a run. Each entry of the communication log becomes a step, which tells
 * others that it has begun, and then waits for those that it depends on. Where many wait for many,
 * they meet at a gate, so that the edges stay as few as the steps.
 */
#ifndef RF_ANALYSIS_PREDICT_GRAPH_H
#define RF_ANALYSIS_PREDICT_GRAPH_H

#include "analysis/waits/comm_log.h"

/* A step or a gate of any process. A gate has the address of a step, with RF_GATE added. */
typedef struct {
    uint32_t location;
    uint32_t index;
} rf_address;

#define RF_GATE (UINT32_C(1) << 31)

enum { RF_LAST_EDGE = 1, RF_FIRST_EDGE };

typedef struct {
    rf_address target;
    uint32_t next; /* a place among the graph's edges plus RF_FIRST_EDGE, or RF_LAST_EDGE */
} rf_graph_edge;

typedef struct {
    uint32_t in_count;
    rf_graph_edge out; /* the first edge, whose `next` is 0 only if there is none */
} rf_graph_vertex;

enum {
    RF_STEP_ENDS_CALL = 1 << 0,
    RF_STEP_STARTS_THREAD = 1 << 1, /* nothing on its own location comes before it */
    RF_STEP_IS_LOCK = 1 << 2,
    RF_STEP_IS_UNTIMED = 1 << 3, /* it lies in MPI_Finalize */
    RF_STEP_HAS_RECORD = 1 << 4, /* of a receive or of a collective's end */
    RF_STEP_IS_SUSPECT = 1 << 5, /* it ended no later than what it depends on began */
};

typedef struct {
    uint64_t begin; /* it waited from here to `end`; no step begins before the last one's end */
    uint64_t end;
    rf_graph_vertex vertex;
    uint32_t gate; /* a place among the graph's gates plus one, or 0 */
    uint32_t flags;
} rf_graph_step;

typedef struct {
    const rf_comm *comm;
    size_t own_first;
    size_t own_end;
    uint64_t *bounds;                    /* each process's first location */
    rf_location_index *location_indexes; /* of own locations */
    rf_paged steps;
    rf_paged edges;
    rf_paged gates;
    uint64_t unmatched_ticks; /* in own calls whose partners are unknown */
} rf_graph;

/* Collective, on a matched log, which it does not need afterwards. Release it even on failure. */
bool rf_graph_build(rf_graph *graph, rf_comm_log *comm_log, rf_error *error);
void rf_graph_release(rf_graph *graph);

/* False if a scratch file has failed. */
bool rf_graph_check(const rf_graph *graph, rf_error *error);

/* An array in about `bytes` of memory, of which each own location works on a part in turn. */
rf_paged rf_graph_create_array(const rf_graph *graph, size_t item_bytes, size_t bytes);

size_t rf_graph_owner(const rf_graph *graph, rf_address address);

static inline bool rf_graph_has(const rf_graph *graph, rf_address address)
{
    uint32_t location = address.location & ~RF_GATE;

    return location >= graph->own_first && location < graph->own_end;
}

static inline const rf_location_index *rf_graph_index_of(const rf_graph *graph, size_t location)
{
    return &graph->location_indexes[location - graph->own_first];
}

/* The place of an own step among `steps`. */
static inline uint64_t rf_graph_place(const rf_graph *graph, rf_address address)
{
    return rf_graph_index_of(graph, address.location & ~RF_GATE)->first_entry + address.index;
}

static inline rf_graph_step rf_graph_step_at(rf_graph *graph, rf_address address)
{
    return *(const rf_graph_step *)rf_paged_get(&graph->steps, rf_graph_place(graph, address));
}

#endif
