/* Divides a list among processes. Each gets one contiguous range, which preserves the order. */
#ifndef RF_COMM_PARTITION_H
#define RF_COMM_PARTITION_H

#include "comm/comm.h"

/* Items `first` to `end` - 1. */
typedef struct {
    size_t first;
    size_t end;
} rf_partition;

/* Nothing here communicates. */

/*
 * Divides the items into `parts` ranges so that the heaviest range is as light as possible. It
 * returns where each range starts, followed by `count`. The caller frees the array.
 */
uint64_t *rf_partition_bounds(const uint64_t *weights, size_t count, size_t parts);

/* This process's range of rf_partition_bounds(). */
rf_partition rf_partition_by_weight(const rf_comm *comm, const uint64_t *weights, size_t count);

/*
 * These divide the items into ranges of nearly equal length, and return the range of a given part
 * or of this process.
 */
rf_partition rf_partition_of_part(size_t count, size_t part, size_t parts);
rf_partition rf_partition_evenly(const rf_comm *comm, size_t count);

/* The part whose range holds `item`. */
size_t rf_partition_owner(const uint64_t *bounds, size_t parts, uint64_t item);

#endif
