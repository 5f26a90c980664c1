/* Keeps a process's drawables by part until it is their turn: in memory, or else in $TMPDIR. */
#ifndef RF_FORMATS_SLOG2_SHELF_H
#define RF_FORMATS_SLOG2_SHELF_H

#include "base/file.h"
#include "formats/slog2/leaves.h"

typedef struct {
    const rf_slog2_leaves *leaves;
    size_t last_leaf;

    rf_buffer *held; /* by part */
    size_t held_bytes;
    rf_buffer *pieces; /* by part: the offsets and sizes of what is in the scratch file */
    rf_file scratch;
    uint64_t scratch_bytes;
} rf_slog2_shelf;

rf_slog2_shelf rf_slog2_shelf_create(const rf_slog2_leaves *leaves);
void rf_slog2_shelf_release(rf_slog2_shelf *shelf);

rf_drawable_sink rf_slog2_shelf_sink(rf_slog2_shelf *shelf);

/* Appends the drawables that end in a part. Each part can be taken once. */
bool rf_slog2_shelf_take(rf_slog2_shelf *shelf, size_t part, rf_buffer *out, rf_error *error);

#endif
