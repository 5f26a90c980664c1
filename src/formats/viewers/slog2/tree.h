/*
 * Builds the binary tree over time from left to right, writing children before their parent.
 * A drawable is handed to the leaf in which it ends, and rises to the first node that also holds
 * its start. Nothing here communicates.
 */
#ifndef RF_FORMATS_VIEWERS_SLOG2_TREE_H
#define RF_FORMATS_VIEWERS_SLOG2_TREE_H

#include "formats/viewers/slog2/previews.h"

typedef struct {
    uint32_t depth; /* leaves have 0 */
    uint32_t position;
    rf_slog2_box box;
    rf_slog2_block block;
} rf_slog2_node;

typedef struct {
    rf_slog2_node root;
    rf_slog2_totals totals; /* of all that it holds */
    rf_buffer ascending;    /* drawables that end in it, but start before it */
} rf_slog2_subtree;

/* All zeros is an empty tree. */
typedef struct {
    rf_slog2_subtree open[sizeof(uint32_t) * 8 + 1]; /* those that lack a parent, deepest first */
    size_t open_count;

    uint64_t offset;    /* in the file, of `bytes` */
    rf_buffer bytes;    /* nodes that were not written yet */
    rf_buffer pointers; /* the places in `bytes` that hold an offset */
    rf_buffer nodes;    /* all of them, as rf_slog2_node */
} rf_slog2_tree;

void rf_slog2_tree_release(rf_slog2_tree *tree);

/* The drawables may come in any order. */
void rf_slog2_tree_add_leaf(rf_slog2_tree *tree, size_t position, rf_slog2_box box,
                            rf_span drawables);

/* Joins what is open under one root. */
void rf_slog2_tree_close(rf_slog2_tree *tree);

/* Packs a closed tree, whose offset must still be 0, without its bytes. */
void rf_slog2_tree_pack(const rf_slog2_tree *tree, rf_buffer *out);

/* Adds a packed tree to one with no unwritten bytes, and returns the offset for its bytes. */
uint64_t rf_slog2_tree_graft(rf_slog2_tree *tree, rf_span packed);

/* Makes the bytes of a tree that was packed ready to be written at that offset. */
void rf_slog2_tree_move(rf_slog2_tree *tree, uint64_t offset);

/*
 * Call this once `bytes` has been written: it advances the offset past them and empties the buffer.
 */
void rf_slog2_tree_advance(rf_slog2_tree *tree);

#endif
