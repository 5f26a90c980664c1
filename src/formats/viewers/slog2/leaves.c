#include "formats/viewers/slog2/leaves.h"

#include "base/hash.h"
#include "base/sort.h"

#include <math.h>

/* Counts of drawables. A leaf grows with the lines, or its previews would be as large as itself. */
enum {
    SMALLEST_LEAF = 2048,
    LARGEST_LEAF = 32768,
    PER_LINE = 32,
    PER_PART = 131072,
    SAMPLES_PER_LEAF = 16,
};

enum { BEFORE, AFTER }; /* how far the drawables reach from time 0 */

typedef struct {
    uint64_t mask; /* a drawable is sampled if its hash has none of these bits */
    rf_buffer ends;
    double reach[2];
} sampler;

void rf_slog2_leaves_release(rf_slog2_leaves *leaves)
{
    free(leaves->bounds);
    *leaves = (rf_slog2_leaves){0};
}

static bool sample(void *state, const rf_drawable *drawables, size_t count, rf_error *error)
{
    sampler *self = state;

    (void)error;
    for (size_t i = 0; i < count; i++) {
        double end = rf_drawable_end(&drawables[i]);

        self->reach[BEFORE] = RF_MAX(self->reach[BEFORE], -rf_drawable_start(&drawables[i]));
        self->reach[AFTER] = RF_MAX(self->reach[AFTER], end);
        if ((rf_hash(&drawables[i], sizeof *drawables, 0) & self->mask) == 0) {
            rf_pack_real(&self->ends, end);
        }
    }
    return true;
}

static int compare_reals(const void *a, const void *b)
{
    return RF_COMPARE(*(const double *)a, *(const double *)b);
}

static rf_buffer choose_bounds(sampler *self, double tick)
{
    double *ends = (double *)self->ends.data;
    size_t count = self->ends.length / sizeof *ends;
    double last = self->reach[BEFORE] > 0 ? -self->reach[BEFORE] : 0;
    rf_buffer bounds = {0};

    rf_sort(ends, count, sizeof *ends, compare_reals);
    rf_pack_real(&bounds, last);
    for (size_t i = SAMPLES_PER_LEAF; i < count; i += SAMPLES_PER_LEAF) {
        if (ends[i] > last) {
            last = ends[i];
            rf_pack_real(&bounds, last);
        }
    }
    /* Readers skip what starts at the very end. */
    rf_pack_real(&bounds, fmax(self->reach[AFTER] + tick, nextafter(self->reach[AFTER], INFINITY)));
    return bounds;
}

bool rf_slog2_choose_leaves(rf_drawing *drawing, rf_event_counts *event_counts,
                            rf_slog2_leaves *leaves, rf_error *error)
{
    const rf_comm *comm = drawing->context->comm;
    size_t per_leaf = SMALLEST_LEAF;

    while (per_leaf < LARGEST_LEAF && per_leaf < PER_LINE * drawing->trace->location_count) {
        per_leaf *= 2;
    }
    sampler self = {.mask = per_leaf / SAMPLES_PER_LEAF - 1};
    bool ok = rf_draw_first(drawing, (rf_drawable_sink){sample, &self}, event_counts, error);

    *leaves = (rf_slog2_leaves){.drawables_per_leaf = per_leaf};
    if (ok) {
        rf_comm_max_real(comm, self.reach, RF_COUNT_OF(self.reach));
        rf_comm_gather(comm, &self.ends);
        rf_buffer bounds = choose_bounds(&self, 1 / (double)drawing->trace->ticks_per_second);

        rf_comm_broadcast_buffer(comm, 0, &bounds);
        leaves->bounds = (double *)bounds.data;
        leaves->count = bounds.length / sizeof(double) - 1;
        leaves->leaves_per_part = PER_PART / per_leaf;
        leaves->part_count = (leaves->count - 1) / leaves->leaves_per_part + 1;
    }
    rf_buffer_release(&self.ends);
    return ok;
}

size_t rf_slog2_leaf_of(const rf_slog2_leaves *leaves, const rf_drawable *drawable, size_t guess)
{
    double end = rf_drawable_end(drawable);
    size_t low = 0;
    size_t high = leaves->count;

    if (leaves->bounds[guess] <= end && end < leaves->bounds[guess + 1]) {
        return guess;
    }
    while (high - low > 1) {
        size_t middle = low + (high - low) / 2;

        if (leaves->bounds[middle] <= end) {
            low = middle;
        } else {
            high = middle;
        }
    }
    return low;
}
