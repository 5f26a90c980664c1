#include "formats/tau/profile/columns.h"

#include "base/memory.h"
#include "formats/tau/profile/rows.h"

/* Time and the first metric change places. */
static size_t place_of(const rf_tau_columns *columns, size_t column)
{
    if (column == columns->time) {
        return 0;
    }
    return column == 0 && columns->time < columns->count ? columns->time : column;
}

bool rf_tau_columns_define(rf_tau_columns *columns, rf_profile *profile, const char *const *names,
                           size_t count)
{
    rf_map seen = {0};

    rf_tau_columns_release(columns);
    *columns = (rf_tau_columns){rf_allocate_ids(count), count, rf_tau_choose_time(names, count)};
    for (size_t i = 0; i < count; i++) {
        uint32_t id = i == columns->time
                          ? rf_metrics_add_time(&profile->metrics)
                          : rf_metrics_add(&profile->metrics, rf_span_of(names[i]),
                                           rf_tau_metric_unit(names[i]), RF_METRIC_TOTAL);

        columns->ids[place_of(columns, i)] = id;
        rf_map_put(&seen, id, 0);
    }
    bool all_differ = seen.count == count;

    rf_map_release(&seen);
    return all_differ;
}

void rf_tau_columns_release(rf_tau_columns *columns)
{
    free(columns->ids);
    *columns = (rf_tau_columns){0};
}

void rf_tau_columns_store(const rf_tau_columns *columns, const double *numbers, double *cells)
{
    cells[RF_CALLS] += numbers[0];
    cells[RF_CHILD_CALLS] += numbers[1];
    for (size_t column = 0; column < columns->count; column++) {
        const double *pair = numbers + RF_TAU_ROW_WIDTH(column);
        double divisor = column == columns->time ? RF_TAU_TICKS_PER_SECOND : 1;

        cells[RF_EXCLUSIVE(place_of(columns, column))] += pair[0] / divisor;
        cells[RF_INCLUSIVE(place_of(columns, column))] += pair[1] / divisor;
    }
}
