/*
 * Divides time into leaves with about equally many drawables, from a sample that does not depend
 * on which process saw what. Neighbouring leaves form parts: subtrees that one process builds.
 */
#ifndef RF_FORMATS_VIEWERS_SLOG2_LEAVES_H
#define RF_FORMATS_VIEWERS_SLOG2_LEAVES_H

#include "formats/viewers/slog2/draw.h"

/* All zeros may be released. */
typedef struct {
    double *bounds; /* where each leaf starts, then where the last one ends */
    size_t count;
    size_t drawables_per_leaf;
    size_t leaves_per_part; /* a power of two */
    size_t part_count;
} rf_slog2_leaves;

/*
 * Collective. Makes the first pass over the drawables, with rf_draw_first(), and chooses the leaves
 * from it.
 */
bool rf_slog2_choose_leaves(rf_drawing *drawing, rf_event_counts *event_counts,
                            rf_slog2_leaves *leaves, rf_error *error);

void rf_slog2_leaves_release(rf_slog2_leaves *leaves);

/* The leaf in which the drawable ends. It is found at once if that is `guess`. */
size_t rf_slog2_leaf_of(const rf_slog2_leaves *leaves, const rf_drawable *drawable, size_t guess);

#endif
