/* Dividing a list among processes. Each gets one stretch, so that the order survives. */
#ifndef RF_PARALLEL_SHARE_H
#define RF_PARALLEL_SHARE_H

#include "parallel/comm.h"

/* Items `first` to `end` - 1. */
typedef struct {
    size_t first;
    size_t end;
} rf_share;

/* Nothing here communicates. */

/* Where each of `parts` stretches starts, then `count`; the heaviest is as light as can be. */
uint64_t *rf_share_bounds(const uint64_t *weights, size_t count, size_t parts);

/* This process's stretch of rf_share_bounds(). */
rf_share rf_share_by_weight(const rf_comm *comm, const uint64_t *weights, size_t count);

/* Stretches of equal length: that of any part, and that of this process. */
rf_share rf_share_of_part(size_t count, size_t part, size_t parts);
rf_share rf_share_evenly(const rf_comm *comm, size_t count);

/* The part whose stretch holds `item`. */
size_t rf_share_owner(const uint64_t *bounds, size_t parts, uint64_t item);

#endif
