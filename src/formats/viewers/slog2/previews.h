/* What the viewer shows of a subtree that it has not loaded: totals by line and category. */
#ifndef RF_FORMATS_VIEWERS_SLOG2_PREVIEWS_H
#define RF_FORMATS_VIEWERS_SLOG2_PREVIEWS_H

#include "formats/viewers/slog2/encode.h"

/* The drawables of one category on one line, or for arrows between two. */
typedef struct {
    uint64_t key;
    uint64_t count;
    double summed_seconds[2];
    rf_slog2_box box;
    double inclusive;
    double exclusive;
} rf_slog2_total;

/* Sorted by key. All zeros is an empty list. */
typedef struct {
    rf_slog2_total *items;
    size_t count;
} rf_slog2_totals;

void rf_slog2_totals_release(rf_slog2_totals *totals);

void rf_slog2_totals_add(rf_slog2_totals *totals, const rf_drawable *drawables, size_t count);
void rf_slog2_totals_join(rf_slog2_totals *totals, const rf_slog2_totals *more);

uint32_t rf_slog2_total_category(const rf_slog2_total *total);

/* The two lists of a preview buffer. */
void rf_slog2_put_previews(rf_buffer *out, const rf_slog2_totals *totals);

#endif
