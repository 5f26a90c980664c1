/* Sums of values over groups of locations, the same at any process count. */
#ifndef RF_REPORT_HTML_GROUP_SUMS_H
#define RF_REPORT_HTML_GROUP_SUMS_H

#include "comm/comm.h"
#include "model/summary.h"

/* The same on every process. */
typedef struct {
    bool is_tree;
    const uint32_t *slots; /* by region or node: where it is added, or RF_NONE */
    size_t slot_count;
    const uint32_t *groups; /* by location of the whole run; RF_NONE leaves one out */
    size_t group_count;
    const rf_device *devices; /* by slot: whose locations count in it; NULL for all */
} rf_grouping;

/*
 * Collective. The sums by group, then by item of `cells`, then by slot; the caller frees them.
 * Values that are absent or not finite count as 0. A metric that is no sum gets its least, greatest
 * or mean value instead, or its formula of the sums, or NaN if it has none.
 */
double *rf_group_sums_compute(const rf_comm *comm, const rf_summary *summary,
                              const rf_grouping *grouping, const size_t *cells, size_t cell_count);

#endif
