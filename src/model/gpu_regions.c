#include "model/gpu_regions.h"

#include "model/process_groups.h"

static bool drives_gpu(const rf_region *region)
{
    static const char *const groups[] = {RF_GROUP_GPU_RUNTIME, RF_GROUP_GPU_DRIVER, NULL};

    return rf_text_is_among(region->group, groups);
}

static bool is_gloo(const rf_region *region)
{
    return rf_span_starts_with(rf_span_of(region->name), RF_GLOO_PREFIX);
}

bool rf_gpu_regions_hide_waits(const rf_regions *regions)
{
    for (size_t i = 0; i < regions->count; i++) {
        if (drives_gpu(&regions->items[i]) || is_gloo(&regions->items[i])) {
            return true;
        }
    }
    return false;
}

bool rf_gpu_regions_is_waiting(const rf_region *region)
{
    return is_gloo(region) || rf_process_groups_is_kernel(rf_span_of(region->name)) ||
           (drives_gpu(region) &&
            (strstr(region->name, "Synchronize") || strstr(region->name, "Memcpy")));
}
