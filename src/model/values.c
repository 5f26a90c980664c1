#include "model/values.h"

#include "base/memory.h"
#include "base/sort.h"

#include <math.h>

/* Up to this many ids for each entry, scanning all ids beats a comparison sort. */
enum { DENSE_IDS_PER_ENTRY = 64 };

void rf_values_release(rf_values *values)
{
    free(values->index);
    free(values->cells);
    *values = (rf_values){.metric_count = values->metric_count};
}

void rf_values_reserve(rf_values *values, size_t count)
{
    if (count > values->capacity) {
        values->capacity = count;
        values->index = rf_reallocate(values->index, count, sizeof *values->index);
        values->cells =
            rf_reallocate(values->cells, count, rf_values_width(values) * sizeof *values->cells);
    }
}

double *rf_values_add(rf_values *values, uint32_t index)
{
    double *cells = rf_values_extend(values, index);

    memset(cells, 0, rf_values_width(values) * sizeof *cells);
    return cells;
}

static int compare_ids(const void *a, const void *b)
{
    return RF_COMPARE(*(const uint32_t *)a, *(const uint32_t *)b);
}

size_t rf_values_count_below(const rf_values *values, uint32_t index)
{
    if (values->count == 0 || index > values->index[values->count - 1]) {
        return values->count;
    }
    /* Indices rise by at least 1, which leaves one place to look where none is absent. */
    size_t last = values->count - 1;
    size_t low = last - RF_MIN(last, values->index[last] - index);

    for (size_t high = RF_MIN(last, index); low < high;) {
        size_t middle = (low + high) / 2;

        if (values->index[middle] < index) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

double *rf_values_find(const rf_values *values, uint32_t index)
{
    size_t entry = rf_values_count_below(values, index);
    bool is_there = entry < values->count && values->index[entry] == index;

    return is_there ? rf_values_cells(values, entry) : NULL;
}

static void replace(rf_values *values, rf_values replacement)
{
    rf_values old = *values;

    memcpy(values, &replacement, sizeof *values);
    rf_values_release(&old);
}

void rf_values_add_overhead(rf_values *values)
{
    rf_values wider = {.metric_count = values->metric_count, .has_overhead = true};

    if (values->has_overhead) {
        return;
    }
    rf_values_reserve(&wider, values->count);
    for (size_t entry = 0; entry < values->count; entry++) {
        memcpy(rf_values_add(&wider, values->index[entry]), rf_values_cells(values, entry),
               rf_values_width(values) * sizeof(double));
    }
    replace(values, wider);
}

static double *add_unknown(rf_values *values, uint32_t index)
{
    double *cells = rf_values_add(values, index);

    for (size_t cell = RF_INCLUSIVE(0); cell < RF_INCLUSIVE(values->metric_count); cell++) {
        cells[cell] = NAN;
    }
    return cells;
}

static void copy_pair(double *to, const double *from)
{
    to[0] = from[0];
    to[1] = from[1];
}

void rf_values_place_metrics(rf_values *values, const uint32_t *places, size_t metric_count)
{
    rf_values placed = {.metric_count = metric_count, .has_overhead = values->has_overhead};
    bool is_in_place = metric_count == values->metric_count;

    for (size_t metric = 0; metric < values->metric_count; metric++) {
        is_in_place &= places[metric] == metric;
    }
    if (is_in_place) {
        return;
    }
    rf_values_reserve(&placed, values->count);
    for (size_t entry = 0; entry < values->count; entry++) {
        const double *from = rf_values_cells(values, entry);
        double *to = add_unknown(&placed, values->index[entry]);

        copy_pair(to + RF_CALLS, from + RF_CALLS);
        for (size_t metric = 0; metric < values->metric_count; metric++) {
            copy_pair(to + RF_INCLUSIVE(places[metric]), from + RF_INCLUSIVE(metric));
        }
        if (values->has_overhead) {
            copy_pair(to + RF_INCLUSIVE_OVERHEAD(&placed), from + RF_INCLUSIVE_OVERHEAD(values));
        }
    }
    replace(values, placed);
}

void rf_values_sorter_release(rf_values_sorter *sorter)
{
    free(sorter->slots);
    free(sorter->cells);
    *sorter = (rf_values_sorter){0};
}

/* Leaves each distinct index once, and its sums in the sorter's cells at slots[index]. */
static void add_up(rf_values *values, const uint32_t *new_ids, rf_values_sorter *sorter)
{
    size_t width = rf_values_width(values);
    uint32_t distinct = 0;

    RF_RESERVE(sorter->cells, sorter->cell_capacity, values->count * width);
    for (size_t entry = 0; entry < values->count; entry++) {
        uint32_t id = new_ids ? new_ids[values->index[entry]] : values->index[entry];
        const double *from = rf_values_cells(values, entry);

        if (sorter->slots[id] == RF_NONE) {
            rf_values_copy_cells(sorter->cells + distinct * width, from, width);
            sorter->slots[id] = distinct;
            values->index[distinct++] = id;
            continue;
        }
        double *to = sorter->cells + sorter->slots[id] * width;

        for (size_t cell = 0; cell < width; cell++) {
            to[cell] += from[cell];
        }
    }
    values->count = distinct;
}

void rf_values_sort(rf_values *values, const uint32_t *new_ids, size_t id_count,
                    rf_values_sorter *sorter)
{
    size_t width = rf_values_width(values);

    if (values->count == 0) {
        return;
    }
    if (!sorter->slots || sorter->slot_count < id_count) {
        free(sorter->slots);
        sorter->slot_count = RF_MAX(id_count, 2 * sorter->slot_count);
        sorter->slots = rf_allocate_ids(sorter->slot_count);
    }
    add_up(values, new_ids, sorter);
    if (id_count / DENSE_IDS_PER_ENTRY > values->count) {
        rf_sort(values->index, values->count, sizeof *values->index, compare_ids);
    } else {
        for (uint32_t id = 0, entry = 0; entry < values->count; id++) {
            values->index[entry] = id;
            entry += sorter->slots[id] != RF_NONE;
        }
    }
    for (size_t entry = 0; entry < values->count; entry++) {
        uint32_t *slot = &sorter->slots[values->index[entry]];

        rf_values_copy_cells(rf_values_cells(values, entry), sorter->cells + *slot * width, width);
        *slot = RF_NONE;
    }
    if (values->count < values->capacity / 2) {
        values->capacity = 0;
        rf_values_reserve(values, values->count);
    }
}

/* Calls are taken from the first input that counts any. */
static void fill_gaps(const rf_values *joined, double *to, const rf_values *source, size_t entry)
{
    const double *from = rf_values_cells(source, entry);

    if (to[RF_CALLS] == 0) {
        copy_pair(to + RF_CALLS, from + RF_CALLS);
    }
    for (size_t cell = RF_INCLUSIVE(0); cell < RF_INCLUSIVE(joined->metric_count); cell++) {
        if (isnan(to[cell])) {
            to[cell] = from[cell];
        }
    }
    if (source->has_overhead) {
        to[RF_INCLUSIVE_OVERHEAD(joined)] += from[RF_INCLUSIVE_OVERHEAD(source)];
        to[RF_EXCLUSIVE_OVERHEAD(joined)] += from[RF_EXCLUSIVE_OVERHEAD(source)];
    }
}

void rf_values_join(rf_values *values, const rf_values *other)
{
    rf_values joined = {.metric_count = values->metric_count,
                        .has_overhead = values->has_overhead || other->has_overhead};

    for (size_t own = 0, theirs = 0; own < values->count || theirs < other->count;) {
        uint32_t own_index = own < values->count ? values->index[own] : RF_NONE;
        uint32_t their_index = theirs < other->count ? other->index[theirs] : RF_NONE;
        double *cells = add_unknown(&joined, RF_MIN(own_index, their_index));

        if (own_index <= their_index) {
            fill_gaps(&joined, cells, values, own++);
        }
        if (their_index <= own_index) {
            fill_gaps(&joined, cells, other, theirs++);
        }
    }
    replace(values, joined);
}

void rf_values_flatten(const rf_values *tree_values, const rf_tree *tree, const bool *outermost,
                       rf_values *flat)
{
    size_t width = rf_values_width(tree_values);

    if (tree_values->has_overhead) {
        rf_values_add_overhead(flat);
    }
    rf_values_reserve(flat, flat->count + tree_values->count);
    for (size_t entry = 0; entry < tree_values->count; entry++) {
        uint32_t node = tree_values->index[entry];
        double *cells = rf_values_add(flat, tree->nodes[node].region);

        memcpy(cells, rf_values_cells(tree_values, entry), width * sizeof *cells);
        for (size_t cell = RF_INCLUSIVE(0); !outermost[node] && cell < width; cell += 2) {
            cells[cell] = 0;
        }
    }
}

void rf_values_pack(const rf_values *values, rf_buffer *out)
{
    rf_pack_size(out, values->metric_count);
    rf_pack_integer(out, values->has_overhead);
    rf_pack_size(out, values->count);
    rf_buffer_append(out, values->index, values->count * sizeof *values->index);
    rf_buffer_append(out, values->cells, values->count * rf_values_width(values) * sizeof(double));
}

rf_values rf_values_unpack(rf_span *packed)
{
    rf_values values = {0};

    values.metric_count = rf_unpack_size(packed);
    values.has_overhead = rf_unpack_integer(packed);
    values.count = rf_unpack_size(packed);
    rf_values_reserve(&values, values.count);
    rf_unpack(packed, values.index, values.count * sizeof *values.index);
    rf_unpack(packed, values.cells, values.count * rf_values_width(&values) * sizeof(double));
    return values;
}
