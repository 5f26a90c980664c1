#include "model/location_kind.h"

#include <string.h>

static const struct {
    const char *name;
    const char *title;
} kinds[RF_LOCATION_KIND_COUNT] = {
    [RF_LOCATION_MAIN] = {"main", "Thread"},
    [RF_LOCATION_THREAD] = {"thread", "Thread"},
    [RF_LOCATION_GPU] = {"gpu", "GPU stream"},
    [RF_LOCATION_METRICS] = {"metrics", "Metrics"},
};

const char *rf_location_kind_name(rf_location_kind kind)
{
    return kinds[kind].name;
}

bool rf_location_kind_from_name(const char *name, rf_location_kind *kind)
{
    for (size_t i = 0; i < RF_LOCATION_KIND_COUNT; i++) {
        if (strcmp(name, kinds[i].name) == 0) {
            *kind = (rf_location_kind)i;
            return true;
        }
    }
    return false;
}

const char *rf_location_kind_title(rf_location_kind kind)
{
    return kinds[kind].title;
}

const char *rf_device_name(rf_device device)
{
    return device == RF_DEVICE_GPU ? "gpu" : "cpu";
}
