/* TAU stops measuring a timer that proves short and frequent. Its later calls are not counted. */
#ifndef RF_MODEL_THROTTLING_H
#define RF_MODEL_THROTTLING_H

#include "model/regions.h"

bool rf_throttling_stopped(const rf_region *region);

/*
 * For each region, the one that stands for it in call paths, where a throttled timer keeps its old
 * name. The caller frees them.
 */
uint32_t *rf_throttling_path_names(const rf_regions *regions);

#endif
