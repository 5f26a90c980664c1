/*
 * Sums of reals depend on their order, and sums of integers do not. So each sum is taken in fixed
 * point, with the finest step that cannot overflow.
 */
#include "report/html/group_sums.h"

#include "base/memory.h"

#include <float.h>
#include <math.h>

typedef struct {
    const rf_grouping *grouping;
    const size_t *cells;
    size_t cell_count;
    size_t group_size;
    double *scales;   /* by cell, then slot; the largest magnitudes until they are known */
    uint64_t *counts; /* likewise */
    uint64_t *sums;
} adder;

static void measure(adder *self, size_t group, size_t place, double value)
{
    (void)group;
    self->scales[place] = RF_MAX(self->scales[place], fabs(value));
    self->counts[place]++;
}

static void add(adder *self, size_t group, size_t place, double value)
{
    self->sums[group * self->group_size + place] +=
        (uint64_t)(int64_t)(value * self->scales[place]);
}

static inline void visit_values(adder *self, const rf_profile *profile,
                                void (*visit)(adder *, size_t group, size_t place, double value))
{
    const rf_grouping *grouping = self->grouping;

    for (size_t i = 0; i < profile->location_count; i++) {
        const rf_location *location = &profile->locations[i];
        const rf_values *values = grouping->is_tree ? &location->tree : &location->flat;
        size_t group = grouping->groups[profile->first_location + i];

        for (size_t entry = 0; entry < values->count; entry++) {
            uint32_t slot = grouping->slots[values->index[entry]];
            const double *cells = rf_values_cells(values, entry);

            for (size_t k = 0; slot != RF_NONE && k < self->cell_count; k++) {
                if (self->cells[k] < rf_values_width(values) && isfinite(cells[self->cells[k]])) {
                    visit(self, group, k * grouping->slot_count + slot, cells[self->cells[k]]);
                }
            }
        }
    }
}

/* A power of two, so that whole numbers stay exact. */
static double scale_for(double largest, uint64_t count)
{
    int value_bits;
    int count_bits;

    frexp(largest, &value_bits);
    frexp((double)count, &count_bits);
    return ldexp(1, RF_MIN(62 - value_bits - count_bits, DBL_MAX_EXP - 1));
}

double *rf_sum_groups(const rf_comm *comm, const rf_profile *profile, const rf_grouping *grouping,
                      const size_t *cells, size_t cell_count)
{
    size_t group_size = cell_count * grouping->slot_count;
    size_t count = grouping->group_count * group_size;
    double *results = rf_allocate(count, sizeof *results);
    adder self = {
        .grouping = grouping,
        .cells = cells,
        .cell_count = cell_count,
        .group_size = group_size,
        .scales = rf_allocate_zeroed(group_size, sizeof *self.scales),
        .counts = rf_allocate_zeroed(group_size, sizeof *self.counts),
        .sums = rf_allocate_zeroed(count, sizeof *self.sums),
    };

    visit_values(&self, profile, measure);
    rf_comm_max_real(comm, self.scales, group_size);
    rf_comm_sum(comm, self.counts, group_size);
    for (size_t i = 0; i < group_size; i++) {
        self.scales[i] = scale_for(self.scales[i], self.counts[i]);
    }
    visit_values(&self, profile, add);
    rf_comm_sum(comm, self.sums, count);
    for (size_t i = 0; i < count; i++) {
        results[i] = (double)(int64_t)self.sums[i] / self.scales[i % group_size];
    }
    free(self.scales);
    free(self.counts);
    free(self.sums);
    return results;
}
