#include "analysis/cluster/bisect.h"

#include "analysis/cluster/split.h"
#include "base/memory.h"

enum { MAX_REFINEMENTS = 10 };

typedef struct {
    rf_split split;
    size_t axis;
    size_t owner; /* the process that has the axis */
} proposal;

static bool is_better(const proposal *a, const proposal *b)
{
    if (a->split.kind != b->split.kind) {
        return a->split.kind > b->split.kind;
    }
    return a->split.gain > b->split.gain;
}

/* Collective. On a tie the lowest axis wins. */
static proposal propose(const rf_axes *axes, const uint32_t *labels, uint32_t cluster)
{
    double *sorted = rf_allocate(axes->point_count, sizeof *sorted);
    proposal best = {0};
    rf_buffer all = {0};

    for (size_t axis = axes->own_axes.first; axis < axes->own_axes.end; axis++) {
        const double *values = rf_axes_axis(axes, axis);
        size_t count = 0;

        for (size_t i = axes->point_count; i-- > 0;) {
            uint32_t point = axes->orders[axis][i];

            if (labels[point] == cluster) {
                sorted[count++] = values[point];
            }
        }
        proposal own = {
            rf_split_find(sorted, count, axes->items[axis].min_difference, axes->sample_weight),
            axis, rf_comm_process(axes->comm)};

        rf_buffer_append(&all, &own, sizeof own);
    }
    rf_comm_allgather(axes->comm, &all);
    for (rf_span rest = rf_buffer_span(&all); rest.length > 0;) {
        proposal next;

        rf_unpack(&rest, &next, sizeof next);
        best = is_better(&next, &best) ? next : best;
    }
    rf_buffer_release(&all);
    free(sorted);
    return best;
}

/* Collective. */
static void apply(const rf_axes *axes, const proposal *chosen, uint32_t lower, uint32_t upper,
                  uint32_t *labels)
{
    if (rf_comm_process(axes->comm) == chosen->owner) {
        const double *values = rf_axes_axis(axes, chosen->axis);

        for (size_t point = 0; point < axes->point_count; point++) {
            if (labels[point] == lower && values[point] >= chosen->split.threshold) {
                labels[point] = upper;
            }
        }
    }
    rf_comm_broadcast(axes->comm, chosen->owner, labels, axes->point_count * sizeof *labels);
}

/* Which of two clusters is nearer, with each axis measured in its own noise. */
static uint32_t nearer_of(const rf_axes *axes, const rf_centres *centres, size_t point, uint32_t a,
                          uint32_t b)
{
    const double *values = rf_axes_point(axes, point);
    size_t width = axes->axis_count;
    double lead_of_b = 0;

    for (size_t axis = 0; axis < width; axis++) {
        double from_a = values[axis] - centres->means[a * width + axis];
        double from_b = values[axis] - centres->means[b * width + axis];
        double noise = centres->squares[a * width + axis] + centres->squares[b * width + axis];

        lead_of_b += noise > 0 ? (from_a * from_a - from_b * from_b) / noise : 0;
    }
    return lead_of_b > 0 ? b : a;
}

/* Collective. One axis misplaces points where two crowds touch; all axes together do better. */
static bool refine(const rf_axes *axes, uint32_t lower, uint32_t upper, uint32_t *labels)
{
    rf_centres centres = rf_axes_find_centres(axes, labels, upper + 1);
    rf_buffer moved = {0};
    size_t in_upper = 0;

    for (size_t point = axes->own_points.first; point < axes->own_points.end; point++) {
        uint32_t label = labels[point];

        if (label == lower || label == upper) {
            label = nearer_of(axes, &centres, point, lower, upper);
        }
        rf_buffer_append(&moved, &label, sizeof label);
    }
    rf_comm_allgather(axes->comm, &moved);
    for (size_t point = 0; point < axes->point_count; point++) {
        in_upper += ((const uint32_t *)moved.data)[point] == upper;
    }
    bool improves = in_upper > 0 && in_upper < centres.sizes[lower] + centres.sizes[upper] &&
                    memcmp(labels, moved.data, moved.length) != 0;

    if (improves) {
        memcpy(labels, moved.data, moved.length);
    }
    rf_buffer_release(&moved);
    rf_axes_release_centres(&centres);
    return improves;
}

/* Real splits go first, the one that explains the most leading. */
static uint32_t choose_next(const proposal *proposals, size_t count)
{
    uint32_t next = 0;

    for (uint32_t cluster = 1; cluster < count; cluster++) {
        const proposal *a = &proposals[cluster];
        const proposal *b = &proposals[next];
        bool both_real = a->split.kind > RF_SPLIT_FORCED && b->split.kind > RF_SPLIT_FORCED;

        if (both_real ? a->split.gain > b->split.gain : is_better(a, b)) {
            next = cluster;
        }
    }
    return next;
}

size_t rf_divide(const rf_axes *axes, size_t wanted, uint32_t *labels)
{
    size_t most = RF_MIN(wanted > 0 ? wanted : RF_MAX_AUTOMATIC_CLUSTERS, axes->point_count);
    rf_split_kind weakest = wanted > 0 ? RF_SPLIT_FORCED : RF_SPLIT_AT_VALLEY;
    uint32_t count = 1;

    if (most == 0) {
        return 0;
    }
    proposal *proposals = rf_allocate(most, sizeof *proposals);

    memset(labels, 0, axes->point_count * sizeof *labels);
    proposals[0] = propose(axes, labels, 0);
    for (; count < most; count++) {
        uint32_t next = choose_next(proposals, count);
        rf_split_kind kind = proposals[next].split.kind;

        if (kind < weakest) {
            break;
        }
        apply(axes, &proposals[next], next, count, labels);
        for (int round = 0; kind == RF_SPLIT_AT_VALLEY && round < MAX_REFINEMENTS; round++) {
            if (!refine(axes, next, count, labels)) {
                break;
            }
        }
        proposals[next] = propose(axes, labels, next);
        proposals[count] = propose(axes, labels, count);
    }
    free(proposals);
    return count;
}
