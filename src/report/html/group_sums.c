/*
 * Sums of reals depend on their order, and sums of integers do not. So each sum is taken in fixed
 * point, with the finest step that cannot overflow.
 */
#include "report/html/group_sums.h"

#include "base/memory.h"
#include "model/batches.h"
#include "model/derived.h"

#include <float.h>
#include <math.h>

typedef struct {
    const rf_grouping *grouping;
    const size_t *cells;
    size_t cell_count;
    size_t *needed_cells; /* the same and then the calls, which only `extremes` need */
    size_t group_size;
    double *scales;   /* by cell, then slot; the largest magnitudes until they are known */
    uint64_t *counts; /* likewise */
    uint64_t *sums;

    /* These are by group too, and only there if some cell is no sum. */
    rf_aggregation *aggregations; /* by cell */
    double *extremes;             /* the greatest value, or the least one negated */
    uint64_t *group_counts;
} adder;

static rf_aggregation aggregation_of(const rf_metrics *metrics, size_t cell)
{
    return cell >= RF_INCLUSIVE(0) && cell < RF_INCLUSIVE(metrics->count)
               ? metrics->items[(cell - RF_INCLUSIVE(0)) / 2].aggregation
               : RF_AGGREGATION_SUM;
}

static void measure(adder *self, size_t group, size_t place, double value)
{
    (void)group;
    self->scales[place] = RF_MAX(self->scales[place], fabs(value));
    self->counts[place]++;
}

static void add(adder *self, size_t group, size_t place, double value)
{
    size_t at = group * self->group_size + place;

    self->sums[at] += (uint64_t)(int64_t)(value * self->scales[place]);
    if (self->extremes) {
        bool is_min = self->aggregations[place / self->grouping->slot_count] == RF_AGGREGATION_MIN;

        self->extremes[at] = fmax(self->extremes[at], is_min ? -value : value);
        self->group_counts[at]++;
    }
}

static inline void visit_batch(adder *self, const rf_profile *profile,
                               void (*visit)(adder *, size_t group, size_t place, double value))
{
    const rf_grouping *grouping = self->grouping;

    for (size_t i = 0; i < profile->location_count; i++) {
        const rf_location *location = &profile->locations[i];
        const rf_values *values = grouping->is_tree ? &location->tree : &location->flat;
        uint32_t group = grouping->groups[profile->first_location + i];
        rf_device device = rf_location_kind_device(location->facts.kind);

        for (size_t entry = 0; group != RF_NONE && entry < values->count; entry++) {
            uint32_t slot = grouping->slots[values->index[entry]];
            const double *cells = rf_values_cells(values, entry);

            if (slot == RF_NONE || (grouping->devices && grouping->devices[slot] != device)) {
                continue;
            }
            for (size_t k = 0; k < self->cell_count; k++) {
                double value =
                    self->cells[k] < rf_values_width(values) ? cells[self->cells[k]] : NAN;

                if (isfinite(value) &&
                    !rf_location_lacks_reading(self->aggregations[k], cells[RF_CALLS], value)) {
                    visit(self, group, k * grouping->slot_count + slot, value);
                }
            }
        }
    }
}

static inline void visit_values(adder *self, const rf_summary *summary,
                                void (*visit)(adder *, size_t group, size_t place, double value))
{
    rf_batches batches = {summary,
                          self->grouping->is_tree ? RF_PART_TREE_VALUES : RF_PART_FLAT_VALUES,
                          self->needed_cells, self->cell_count + (self->extremes != NULL)};

    for (const rf_profile *batch; (batch = rf_batches_next(&batches));) {
        visit_batch(self, batch, visit);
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

static void prepare_aggregations(adder *self, const rf_metrics *metrics, size_t count)
{
    bool are_sums = true;

    self->aggregations = rf_allocate(self->cell_count, sizeof *self->aggregations);
    for (size_t k = 0; k < self->cell_count; k++) {
        self->aggregations[k] = aggregation_of(metrics, self->cells[k]);
        are_sums &= self->aggregations[k] == RF_AGGREGATION_SUM;
    }
    if (are_sums) {
        return;
    }
    self->extremes = rf_allocate(count, sizeof *self->extremes);
    self->group_counts = rf_allocate_zeroed(count, sizeof *self->group_counts);
    for (size_t i = 0; i < count; i++) {
        self->extremes[i] = -INFINITY;
    }
}

/* Collective. Replaces the sums of what must not be added. */
static void aggregate(const rf_comm *comm, const adder *self, double *results, size_t count)
{
    rf_comm_max_real(comm, self->extremes, count);
    rf_comm_sum(comm, self->group_counts, count);
    for (size_t i = 0; i < count; i++) {
        rf_aggregation how = self->aggregations[i % self->group_size / self->grouping->slot_count];
        rf_aggregate all = {results[i], self->group_counts[i]};

        if (how == RF_AGGREGATION_MIN || how == RF_AGGREGATION_MAX) {
            all.value = how == RF_AGGREGATION_MIN ? -self->extremes[i] : self->extremes[i];
        }
        results[i] = rf_aggregate_value(all, how);
    }
}

/* Collective. */
static double *combine(const rf_comm *comm, const rf_summary *summary, const rf_grouping *grouping,
                       const size_t *cells, size_t cell_count)
{
    size_t group_size = cell_count * grouping->slot_count;
    size_t count = grouping->group_count * group_size;
    double *results = rf_allocate(count, sizeof *results);
    adder self = {
        .grouping = grouping,
        .cells = cells,
        .cell_count = cell_count,
        .needed_cells = rf_allocate(cell_count + 1, sizeof *cells),
        .group_size = group_size,
        .scales = rf_allocate_zeroed(group_size, sizeof *self.scales),
        .counts = rf_allocate_zeroed(group_size, sizeof *self.counts),
        .sums = rf_allocate_zeroed(count, sizeof *self.sums),
    };

    memcpy(self.needed_cells, cells, cell_count * sizeof *cells);
    self.needed_cells[cell_count] = RF_CALLS;
    prepare_aggregations(&self, &summary->profile.metrics, count);
    visit_values(&self, summary, measure);
    rf_comm_max_real(comm, self.scales, group_size);
    rf_comm_sum(comm, self.counts, group_size);
    for (size_t i = 0; i < group_size; i++) {
        self.scales[i] = scale_for(self.scales[i], self.counts[i]);
    }
    visit_values(&self, summary, add);
    rf_comm_sum(comm, self.sums, count);
    for (size_t i = 0; i < count; i++) {
        results[i] = (double)(int64_t)self.sums[i] / self.scales[i % group_size];
    }
    if (self.extremes) {
        aggregate(comm, &self, results, count);
    }
    free(self.needed_cells);
    free(self.aggregations);
    free(self.extremes);
    free(self.group_counts);
    free(self.scales);
    free(self.counts);
    free(self.sums);
    return results;
}

/* Collective. Puts a formula's results at `results`, for groups that lie `stride` apart. */
static void evaluate(const rf_comm *comm, const rf_summary *summary, const rf_grouping *grouping,
                     const rf_formula *formula, bool is_inclusive, double *results, size_t stride)
{
    size_t slots = grouping->slot_count;
    size_t count = formula->operand_count;
    size_t cells[RF_FORMULA_MAX_OPERANDS];

    for (size_t k = 0; k < count; k++) {
        cells[k] = rf_formula_cell(formula->operands[k], is_inclusive);
    }
    double *sums = combine(comm, summary, grouping, cells, count);

    for (size_t group = 0; group < grouping->group_count; group++) {
        for (size_t slot = 0; slot < slots; slot++) {
            double operands[RF_FORMULA_MAX_OPERANDS];
            double *result = &results[group * stride + slot];

            for (size_t k = 0; k < count; k++) {
                operands[k] = sums[(group * count + k) * slots + slot];
            }
            /* It stays unknown if no location has a value. */
            *result = isnan(*result) ? NAN : rf_formula_value(formula, operands);
        }
    }
    free(sums);
}

double *rf_group_sums_compute(const rf_comm *comm, const rf_summary *summary,
                              const rf_grouping *grouping, const size_t *cells, size_t cell_count)
{
    double *results = combine(comm, summary, grouping, cells, cell_count);

    for (size_t k = 0; k < cell_count; k++) {
        size_t metric = (cells[k] - RF_INCLUSIVE(0)) / 2;
        rf_formula formula;

        if (aggregation_of(&summary->profile.metrics, cells[k]) == RF_AGGREGATION_RATIO &&
            rf_derived_formula(&summary->profile, metric, &formula)) {
            evaluate(comm, summary, grouping, &formula, cells[k] == RF_INCLUSIVE(metric),
                     results + k * grouping->slot_count, cell_count * grouping->slot_count);
        }
    }
    return results;
}
