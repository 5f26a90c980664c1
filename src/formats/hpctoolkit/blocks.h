/* Reads profile.db, which has one block of sparse values for each thread and GPU stream. */
#ifndef RF_FORMATS_HPCTOOLKIT_BLOCKS_H
#define RF_FORMATS_HPCTOOLKIT_BLOCKS_H

#include "formats/hpctoolkit/meta.h"
#include "io/file.h"

/* The identifiers that tell locations apart, in the order in which they sort them. */
typedef enum {
    RF_HPCTOOLKIT_RANK,
    RF_HPCTOOLKIT_GPU_CONTEXT,
    RF_HPCTOOLKIT_GPU_STREAM,
    RF_HPCTOOLKIT_GPU_DEVICE,
    RF_HPCTOOLKIT_THREAD,
    RF_HPCTOOLKIT_NODE,
    RF_HPCTOOLKIT_ID_COUNT
} rf_hpctoolkit_id;

typedef struct {
    int64_t ids[RF_HPCTOOLKIT_ID_COUNT]; /* -1 for one that it lacks, but the rank is then 0 */
    uint64_t host_id;
    int32_t thread; /* its place within the rank */
    size_t number;  /* its place in the file */
    bool is_lost;   /* it does not lie in the file, and so has no values */

    uint64_t value_count;
    uint64_t values;
    uint64_t context_count;
    uint64_t index;
} rf_hpctoolkit_block;

/* All zeros is closed. */
typedef struct {
    rf_file file;
    rf_hpctoolkit_block *items; /* sorted by rank and thread */
    size_t count;
    size_t unidentified; /* blocks that are left out, as their identifiers are lost */
    bool has_footer;
    rf_buffer values;
    rf_buffer index;
} rf_hpctoolkit_blocks;

/* Takes the inclusive value of a metric, numbered as in meta.db, in one frame of a tree node. */
typedef void rf_hpctoolkit_visitor(void *state, uint32_t node, uint32_t metric, double value);

/* Reads the table of blocks. Close it even on failure. */
bool rf_hpctoolkit_blocks_open(rf_hpctoolkit_blocks *blocks, const char *path,
                               const rf_hpctoolkit_meta *meta, rf_error *damage);

void rf_hpctoolkit_blocks_close(rf_hpctoolkit_blocks *blocks);

uint64_t rf_hpctoolkit_block_bytes(const rf_hpctoolkit_block *block);

/* Visits the values that are not 0, in the file's order. Returns false if some were damaged. */
bool rf_hpctoolkit_blocks_visit(rf_hpctoolkit_blocks *blocks, const rf_hpctoolkit_block *block,
                                const rf_hpctoolkit_meta *meta, rf_hpctoolkit_visitor *visit,
                                void *state);

#endif
