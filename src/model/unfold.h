/*
 * Estimates a call tree from call paths that were cut to their last few frames.
 *
 * Each measured row is an edge between two contexts, such as a caller and its callee. What runs
 * below a context is split among the edges into it, in proportion to their time in children.
 * An edge that closes a cycle becomes a leaf. Every edge's calls and exclusive values are
 * conserved.
 *
 * If the tree would have over RF_UNFOLD_MAX_NODES nodes, what runs below a context is split no
 * finer than RF_UNFOLD_MIN_SHARE of the time, and coarser if that would pass
 * RF_UNFOLD_MAX_POOLED_NODES. Smaller parts are pooled until they reach that, and each pool goes
 * below the node that brought most of it.
 */
#ifndef RF_MODEL_UNFOLD_H
#define RF_MODEL_UNFOLD_H

#include "model/values.h"

#define RF_UNFOLD_MAX_NODES 20000
#define RF_UNFOLD_MAX_POOLED_NODES 250000
#define RF_UNFOLD_MIN_SHARE 1e-4

/* The caller numbers the contexts. This one is the context above all roots. */
enum { RF_TOP_CONTEXT = 0 };

typedef struct {
    uint32_t from;
    uint32_t to;
    uint32_t region;
    const double *cells;    /* as measured, laid out as in the values to be filled */
    uint32_t heaviest_node; /* a result: the node with most of this edge, or RF_NONE */
} rf_edge;

/* Adds nodes to `tree` and entries to `values`. An edge that no root leads to becomes a root. */
void rf_unfold(rf_edge *edges, size_t edge_count, size_t context_count, rf_tree *tree,
               rf_values *values);

#endif
