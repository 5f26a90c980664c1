#include "model/throttling.h"

#include "base/memory.h"

bool rf_throttling_stopped(const rf_region *region)
{
    return rf_span_ends_with(rf_span_of(region->name), RF_THROTTLED_SUFFIX);
}

uint32_t *rf_throttling_path_names(const rf_regions *regions)
{
    uint32_t *names = rf_allocate_ids(regions->count);

    for (uint32_t region = 0; region < regions->count; region++) {
        rf_span name = rf_span_of(regions->items[region].name);

        if (rf_throttling_stopped(&regions->items[region])) {
            char *old =
                rf_span_copy((rf_span){name.start, name.length - strlen(RF_THROTTLED_SUFFIX)});

            names[region] = rf_regions_find(regions, old);
            free(old);
        }
        if (names[region] == RF_NONE) {
            names[region] = region;
        }
    }
    return names;
}
