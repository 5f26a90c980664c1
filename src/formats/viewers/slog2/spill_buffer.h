/*
 * Holds a process's drawables, grouped by part, until that part is built. What does not fit in
 * memory goes to $TMPDIR.
 */
#ifndef RF_FORMATS_VIEWERS_SLOG2_SPILL_BUFFER_H
#define RF_FORMATS_VIEWERS_SLOG2_SPILL_BUFFER_H

#include "formats/viewers/slog2/leaves.h"
#include "io/file.h"

typedef struct {
    const rf_slog2_leaves *leaves;
    size_t last_leaf;

    rf_buffer *held; /* by part */
    size_t held_bytes;
    rf_buffer *pieces; /* by part: the offsets and sizes of what is in the scratch file */
    rf_file scratch;
    uint64_t scratch_bytes;
} rf_slog2_spill_buffer;

rf_slog2_spill_buffer rf_slog2_spill_buffer_create(const rf_slog2_leaves *leaves);
void rf_slog2_spill_buffer_release(rf_slog2_spill_buffer *spill_buffer);

rf_drawable_sink rf_slog2_spill_buffer_sink(rf_slog2_spill_buffer *spill_buffer);

/* Appends the drawables that end in a part. Each part can be taken once. */
bool rf_slog2_spill_buffer_take(rf_slog2_spill_buffer *spill_buffer, size_t part, rf_buffer *out,
                                rf_error *error);

#endif
