#include "analysis/overhead/cpu_time.h"

#include "base/memory.h"

static void insert_time(rf_values *values, const uint32_t *places, size_t count, uint32_t source)
{
    rf_values_place_metrics(values, places, count);
    for (size_t entry = 0; entry < values->count; entry++) {
        double *cells = rf_values_cells(values, entry);

        cells[RF_INCLUSIVE(0)] = cells[RF_INCLUSIVE(source)] / 1e6;
        cells[RF_EXCLUSIVE(0)] = cells[RF_EXCLUSIVE(source)] / 1e6;
    }
}

bool rf_cpu_time_adopt(rf_profile *profile)
{
    rf_metrics *metrics = &profile->metrics;
    uint32_t source = rf_metrics_find(metrics, "CPU_TIME");

    if (rf_metrics_have_time(metrics) || source == RF_NONE ||
        strcmp(metrics->items[source].unit, "us") != 0) {
        return false;
    }
    rf_metrics with_time = {0};
    uint32_t *places = rf_allocate_ids(metrics->count);

    rf_metrics_add_time(&with_time);
    for (size_t i = 0; i < metrics->count; i++) {
        places[i] = rf_metrics_import(&with_time, &metrics->items[i]);
    }
    for (size_t i = 0; i < profile->location_count; i++) {
        rf_location *location = &profile->locations[i];

        insert_time(&location->flat, places, with_time.count, places[source]);
        insert_time(&location->tree, places, with_time.count, places[source]);
        for (size_t metric = 0; metric < location->metric_count; metric++) {
            location->metrics[metric] = places[location->metrics[metric]];
        }
        location->facts.elapsed = rf_location_total(location, &profile->regions, RF_EXCLUSIVE(0));
        location->facts.unattributed = 0;
    }
    free(places);
    rf_metrics_release(metrics);
    *metrics = with_time;
    return true;
}
