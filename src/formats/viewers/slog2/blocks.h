/* The blocks around the tree: header, categories, line map and directory. */
#ifndef RF_FORMATS_VIEWERS_SLOG2_BLOCKS_H
#define RF_FORMATS_VIEWERS_SLOG2_BLOCKS_H

#include "formats/viewers/slog2/tree.h"
#include "model/trace.h"

enum { RF_SLOG2_HEADER_BYTES = 108 };

/*
 * Appends the blocks that follow the nodes to the bytes of the closed tree, and fills `header`.
 * `lines` has the line of each location. False if a block is too large for the format.
 */
bool rf_slog2_put_blocks(rf_slog2_tree *tree, const rf_trace *trace, const uint32_t *lines,
                         size_t leaf_bytes, rf_buffer *header);

#endif
