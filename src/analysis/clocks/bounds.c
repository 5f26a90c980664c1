/* The constraints are solved as shortest paths, by the method of Bellman and Ford. */
#include "analysis/clocks/bounds.h"

#include "base/memory.h"
#include "base/sort.h"

#include <math.h>

/* From a good estimate a few sweeps suffice. Constraints that contradict each other never settle.
 */
enum { MAX_SWEEPS = 100 };

/* The lead of `to` may grow by at most `slack` ticks more than that of `from`. */
typedef struct {
    uint32_t from;
    uint32_t to;
    double slack;
} constraint;

struct rf_bounds {
    const rf_map *clocks;
    size_t clock_count;
    size_t node_count; /* the clocks, then the collectives */
    constraint *constraints;
    size_t count;
};

static uint32_t clock_of(const rf_bounds *self, int64_t rank)
{
    return rf_map_get(self->clocks, (uint64_t)rank);
}

/* The difference is small where it matters, though the times themselves may have wrapped round. */
static void add(rf_bounds *self, uint32_t from, uint64_t earlier, uint32_t to, uint64_t later)
{
    self->constraints[self->count++] = (constraint){from, to, (double)(int64_t)(later - earlier)};
}

/* A collective's node is a moment at which all members are inside, so N members need 2N edges. */
static void add_collectives(rf_bounds *self, const rf_clock_evidence *all, const uint64_t *leads)
{
    uint64_t moment = 0;

    for (size_t i = 0; i < all->sample_count; i++) {
        const rf_clock_sample *sample = &all->samples[i];
        uint32_t clock = clock_of(self, sample->rank);

        if (i == 0 || sample->instance != all->samples[i - 1].instance) {
            moment = sample->leave - leads[clock];
            self->node_count++;
        }
        uint32_t node = (uint32_t)self->node_count - 1;

        add(self, clock, sample->enter - leads[clock], node, moment);
        add(self, node, moment, clock, sample->leave - leads[clock]);
    }
}

static int compare_constraints(const void *first, const void *second)
{
    const constraint *a = first;
    const constraint *b = second;

    return a->from != b->from ? RF_COMPARE(a->from, b->from) : RF_COMPARE(a->to, b->to);
}

rf_bounds *rf_bounds_create(const rf_clock_evidence *evidence, const rf_map *clocks, size_t count,
                            const uint64_t *leads)
{
    rf_bounds *self = rf_allocate(1, sizeof *self);
    size_t most = evidence->link_count + 2 * evidence->sample_count;

    *self = (rf_bounds){clocks, count, count, rf_allocate(most, sizeof(constraint))};
    for (size_t i = 0; i < evidence->link_count; i++) {
        const rf_link *link = &evidence->links[i];
        uint32_t from = clock_of(self, link->sender);
        uint32_t to = clock_of(self, link->receiver);

        add(self, from, 0 - leads[from], to, (uint64_t)link->min_delay - leads[to]);
    }
    add_collectives(self, evidence, leads);
    rf_sort(self->constraints, self->count, sizeof(constraint), compare_constraints);
    return self;
}

void rf_bounds_destroy(rf_bounds *bounds)
{
    free(bounds->constraints);
    free(bounds);
}

/* Lowers `values` until they keep all constraints, or their mirror images. False if it gives up. */
static bool relax(const rf_bounds *self, int64_t tolerance, bool is_mirrored, double *values)
{
    bool has_changed = true;

    for (size_t sweep = 0; has_changed && sweep < MAX_SWEEPS; sweep++) {
        has_changed = false;
        for (size_t i = 0; i < self->count; i++) {
            /* Going back and forth settles a chain of ranks in either direction at once. */
            const constraint *edge = &self->constraints[sweep % 2 ? self->count - 1 - i : i];
            double slack = edge->slack + (edge->to < self->clock_count ? (double)tolerance : 0);
            double limit = values[is_mirrored ? edge->to : edge->from] + slack;
            double *value = &values[is_mirrored ? edge->from : edge->to];

            has_changed |= limit < *value;
            *value = RF_MIN(*value, limit);
        }
    }
    return !has_changed;
}

/* A value for each node: 0 from `first` up to `end`, and unbounded elsewhere. */
static double *start_values(const rf_bounds *self, size_t first, size_t end)
{
    double *values = rf_allocate(self->node_count, sizeof *values);

    for (size_t i = 0; i < self->node_count; i++) {
        values[i] = i >= first && i < end ? 0 : INFINITY;
    }
    return values;
}

/* One solution only lowers leads, and one only raises them. Their mean is a solution too. */
bool rf_bounds_solve(const rf_bounds *bounds, int64_t tolerance, int64_t *changes)
{
    double *lowered = start_values(bounds, 0, bounds->clock_count);
    double *raised = start_values(bounds, 0, bounds->clock_count);
    bool ok = relax(bounds, tolerance, false, lowered) && relax(bounds, tolerance, true, raised);

    for (size_t i = 0; ok && i < bounds->clock_count; i++) {
        changes[i] = (int64_t)fmax(fmin(floor((lowered[i] - raised[i]) / 2), 0x1p62), -0x1p62);
    }
    free(lowered);
    free(raised);
    return ok;
}

static double distance(const rf_bounds *self, int64_t tolerance, uint32_t from, uint32_t to)
{
    double *values = start_values(self, from, (size_t)from + 1);

    relax(self, tolerance, false, values);
    double found = values[to];

    free(values);
    return found;
}

double rf_bounds_width(const rf_bounds *bounds, int64_t tolerance, const rf_link *link)
{
    uint32_t one = clock_of(bounds, link->sender);
    uint32_t other = clock_of(bounds, link->receiver);

    return distance(bounds, tolerance, one, other) + distance(bounds, tolerance, other, one);
}
