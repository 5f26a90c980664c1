/* Finds the regions of a run among those of earlier runs, which may be of other builds or tools. */
#ifndef RF_ANALYSIS_COMPARE_REGION_MATCH_H
#define RF_ANALYSIS_COMPARE_REGION_MATCH_H

#include "model/regions.h"

/* An index of the known regions by the stems of their names. All zeros is one of no regions. */
typedef struct {
    rf_strings stems;
    uint32_t *latest; /* by stem: the last known region that has it */
    size_t latest_capacity;
    uint32_t *previous; /* by known region: the one before it with the same stem, or RF_NONE */
    size_t previous_capacity;
} rf_region_match;

void rf_region_match_release(rf_region_match *match);

/*
 * Returns the id in `known` of each of a run's regions, which the caller frees. No two get the same
 * id, and those without a counterpart are added. Only this function may add to `known`.
 * A run that `is_sampled` may lack any region by chance, so its lines say more than its counts.
 */
uint32_t *rf_region_match_import(rf_region_match *match, rf_regions *known,
                                 const rf_regions *regions, bool is_sampled);

/* The region of that name, or else the only one with its stem, or RF_NONE. Takes linear time. */
uint32_t rf_region_match_find(const rf_regions *regions, const char *name);

#endif
