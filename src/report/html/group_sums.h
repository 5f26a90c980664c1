/* Sums of values over groups of locations, the same at any process count. */
#ifndef RF_REPORT_HTML_GROUP_SUMS_H
#define RF_REPORT_HTML_GROUP_SUMS_H

#include "model/profile.h"
#include "parallel/comm.h"

/* The same on every process. */
typedef struct {
    bool is_tree;
    const uint32_t *slots; /* by region or node: where it is added, or RF_NONE */
    size_t slot_count;
    const uint32_t *groups; /* by location of the whole run */
    size_t group_count;
} rf_grouping;

/*
 * Collective. The sums by group, then by item of `cells`, then by slot; the caller frees them.
 * Values that are absent or not finite count as 0.
 */
double *rf_sum_groups(const rf_comm *comm, const rf_profile *profile, const rf_grouping *grouping,
                      const size_t *cells, size_t cell_count);

#endif
