#include "model/series.h"

#include "base/memory.h"
#include "model/derived.h"

static void release_values(rf_series_values *values)
{
    free(values->items);
    free(values->starts);
}

void rf_series_release(rf_series *series)
{
    release_values(&series->region_values);
    release_values(&series->node_values);
    free(series->runs);
    rf_regions_release(&series->regions);
    rf_tree_release(&series->tree);
    rf_strings_release(&series->strings);
    *series = (rf_series){0};
}

void rf_series_add_value(rf_series_values *values, rf_series_value value)
{
    RF_RESERVE(values->items, values->capacity, values->count + 1);
    values->items[values->count++] = value;
}

/* A counting sort, which keeps the order of the runs. */
static void sort_by_row(rf_series_values *values, const uint32_t *new_ids, size_t row_count)
{
    rf_series_value *sorted = rf_allocate(values->count, sizeof *sorted);
    size_t *starts = rf_allocate_zeroed(row_count + 1, sizeof *starts);

    for (size_t i = 0; i < values->count; i++) {
        values->items[i].row = new_ids[values->items[i].row];
        starts[values->items[i].row]++;
    }
    for (size_t row = 0; row < row_count; row++) {
        starts[row + 1] += starts[row];
    }
    for (size_t i = values->count; i-- > 0;) {
        sorted[--starts[values->items[i].row]] = values->items[i];
    }
    free(values->items);
    *values = (rf_series_values){sorted, values->count, values->count, starts};
}

void rf_series_finish(rf_series *series)
{
    uint32_t *region_ids = rf_regions_sort(&series->regions, NULL);
    uint32_t *node_ids = rf_allocate_ids(series->tree.count);
    rf_tree sorted = rf_tree_select(&series->tree, NULL, region_ids, node_ids);

    sort_by_row(&series->region_values, region_ids, series->regions.count);
    sort_by_row(&series->node_values, node_ids, sorted.count);
    rf_tree_release(&series->tree);
    series->tree = sorted;
    free(region_ids);
    free(node_ids);
}

bool rf_series_is_apart(const rf_series *series, size_t region)
{
    rf_series_row row = rf_series_row_of(&series->region_values, region);
    bool is_apart = false;

    for (size_t i = 0; i < row.count; i++) {
        is_apart |= row.items[i].is_apart;
    }
    return is_apart;
}

bool rf_series_is_in_total(const rf_series *series, size_t region)
{
    return series->aggregation == RF_AGGREGATION_SUM && series->regions.items[region].additive &&
           !rf_series_is_apart(series, region);
}

bool rf_series_has_threads(const rf_series *series)
{
    bool has_threads = false;

    for (size_t run = 0; run < series->run_count; run++) {
        has_threads |= series->runs[run].threads > 1;
    }
    return has_threads;
}

const char *rf_series_noun(const rf_series *series)
{
    if (series->aggregation == RF_AGGREGATION_RATIO && series->expression && *series->expression) {
        return RF_DERIVED_NOUN;
    }
    return series->aggregation == RF_AGGREGATION_SUM ? "mean"
                                                     : rf_aggregation_noun(series->aggregation);
}
