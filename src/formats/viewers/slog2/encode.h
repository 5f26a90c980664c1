/* The values that the file's blocks are made of. All are big-endian, with no padding. */
#ifndef RF_FORMATS_VIEWERS_SLOG2_ENCODE_H
#define RF_FORMATS_VIEWERS_SLOG2_ENCODE_H

#include "base/buffer.h"
#include "formats/viewers/slog2/drawable.h"

typedef struct {
    double start;
    double end;
} rf_slog2_box;

/* Where a block lies. All zeros is an absent one. */
typedef struct {
    uint64_t offset;
    uint64_t bytes;
} rf_slog2_block;

enum { RF_SLOG2_POINTER_BYTES = 12 };

void rf_slog2_put(rf_buffer *out, uint64_t value, size_t bytes);
void rf_slog2_put_text(rf_buffer *out, const char *text);
void rf_slog2_put_ratio(rf_buffer *out, double part, double whole);
void rf_slog2_put_box(rf_buffer *out, rf_slog2_box box);
void rf_slog2_put_pointer(rf_buffer *out, rf_slog2_block block);

/* These change a pointer that was put before. */
void rf_slog2_set_pointer(char *at, rf_slog2_block block);
void rf_slog2_shift_pointer(char *at, uint64_t distance);

void rf_slog2_put_drawable(rf_buffer *out, const rf_drawable *drawable);

/* The start of a preview, which is drawn like `mean` but has a category of its own. */
void rf_slog2_put_outline(rf_buffer *out, const rf_drawable *mean);

static inline int32_t rf_slog2_preview_category(rf_slog2_shape shape)
{
    return shape == RF_SLOG2_EVENT ? -1 : shape == RF_SLOG2_ARROW ? -2 : -3;
}

/* The order of every list in the file: by start, and the longer first. */
static inline int rf_slog2_compare_boxes(rf_slog2_box a, rf_slog2_box b)
{
    return a.start != b.start ? (a.start > b.start) - (a.start < b.start)
                              : (a.end < b.end) - (a.end > b.end);
}

#endif
