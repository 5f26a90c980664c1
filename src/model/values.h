/* One location's sparse values: an entry for each region, or each tree node, that it has. */
#ifndef RF_MODEL_VALUES_H
#define RF_MODEL_VALUES_H

#include "model/tree.h"

/* An entry's cells: these two, a pair for each metric, and perhaps a pair for overhead. */
enum { RF_CALLS, RF_CHILD_CALLS, RF_FIRST_METRIC_CELL };

#define RF_INCLUSIVE(metric) (RF_FIRST_METRIC_CELL + 2 * (size_t)(metric))
#define RF_EXCLUSIVE(metric) (RF_INCLUSIVE(metric) + 1)
#define RF_INCLUSIVE_OVERHEAD(values) RF_INCLUSIVE((values)->metric_count)
#define RF_EXCLUSIVE_OVERHEAD(values) RF_EXCLUSIVE((values)->metric_count)

typedef struct {
    uint32_t *index; /* each entry's region or node */
    double *cells;   /* NaN where the entry lacks a metric */
    size_t count;
    size_t capacity;
    size_t metric_count;
    bool has_overhead;
} rf_values;

static inline size_t rf_values_width(const rf_values *values)
{
    return RF_INCLUSIVE(values->metric_count + values->has_overhead);
}

static inline double *rf_values_cells(const rf_values *values, size_t entry)
{
    return values->cells + entry * rf_values_width(values);
}

/* Frees the entries, but keeps the number of metrics. */
void rf_values_release(rf_values *values);

void rf_values_reserve(rf_values *values, size_t count);

/* Copies an entry's cells. They come in pairs, and are too few to be worth a call of memcpy(). */
static inline void rf_values_copy_cells(double *to, const double *from, size_t width)
{
    for (size_t cell = 0; cell < width; cell += 2) {
        double first = from[cell];
        double second = from[cell + 1];

        to[cell] = first;
        to[cell + 1] = second;
    }
}

/* Appends an entry whose cells are not set. They stay in place until the next one is added. */
static inline double *rf_values_extend(rf_values *values, uint32_t index)
{
    if (values->count == values->capacity) {
        rf_values_reserve(values, 2 * values->count + 4);
    }
    values->index[values->count] = index;
    return rf_values_cells(values, values->count++);
}

/* Like rf_values_extend(), but the cells are zeros. */
double *rf_values_add(rf_values *values, uint32_t index);

/* Returns how many entries have a lower index. The values must be sorted. */
size_t rf_values_count_below(const rf_values *values, uint32_t index);

/* Returns the cells of that region or node, or NULL. The values must be sorted. */
double *rf_values_find(const rf_values *values, uint32_t index);

/* Adds the overhead pair, as zeros, if it is not there. */
void rf_values_add_overhead(rf_values *values);

/* Moves metric m to places[m] of `metric_count`. The other metrics become NaN. */
void rf_values_place_metrics(rf_values *values, const uint32_t *places, size_t metric_count);

/* Scratch space for rf_values_sort(), worth reusing. All zeros is ready for use. */
typedef struct {
    uint32_t *slots;
    size_t slot_count;
    double *cells;
    size_t cell_capacity;
} rf_values_sorter;

void rf_values_sorter_release(rf_values_sorter *sorter);

/*
 * Replaces each index i by new_ids[i], unless `new_ids` is NULL; sorts; and adds up entries of
 * equal index. All new indices are below `id_count`.
 */
void rf_values_sort(rf_values *values, const uint32_t *new_ids, size_t id_count,
                    rf_values_sorter *sorter);

/* Takes the metrics that `values` lacks from `other`. Both are sorted, with the same metrics. */
void rf_values_join(rf_values *values, const rf_values *other);

/* Appends an entry by region for each entry of `tree_values`. Sorting then adds them up. */
void rf_values_flatten(const rf_values *tree_values, const rf_tree *tree, const bool *outermost,
                       rf_values *flat);

void rf_values_pack(const rf_values *values, rf_buffer *out);
rf_values rf_values_unpack(rf_span *packed);

#endif
