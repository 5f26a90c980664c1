/*
 * What the order of events says about the clocks: a system of difference constraints, with a node
 * for each clock and for each sampled collective. Nothing here communicates.
 */
#ifndef RF_ANALYSIS_CLOCKS_BOUNDS_H
#define RF_ANALYSIS_CLOCKS_BOUNDS_H

#include "analysis/waits/clock_evidence.h"

typedef struct rf_bounds rf_bounds;

/*
 * Builds the constraints from the arguments and the result of rf_estimate_leads(). `clocks` must
 * outlive them.
 */
rf_bounds *rf_bounds_create(const rf_clock_evidence *evidence, const rf_map *clocks, size_t count,
                            const uint64_t *leads);
void rf_bounds_destroy(rf_bounds *bounds);

/*
 * Sets the ticks to add to each estimated lead, so that no violation exceeds `tolerance`. They are
 * 0 if the estimate does that already. Returns false, and sets nothing, if it finds no such leads.
 */
bool rf_bounds_solve(const rf_bounds *bounds, int64_t tolerance, int64_t *changes);

/*
 * Returns the width in ticks of the range that the constraints leave for the offset between a
 * link's two ranks. It is infinite if one side is unbounded.
 */
double rf_bounds_width(const rf_bounds *bounds, int64_t tolerance, const rf_link *link);

#endif
