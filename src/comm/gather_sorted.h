/* Merges the sorted lists of all processes. */
#ifndef RF_COMM_GATHER_SORTED_H
#define RF_COMM_GATHER_SORTED_H

#include "comm/comm.h"

/* Collective. Leaves all items on the first process, in order, and none on the others. */
void rf_gather_sorted(const rf_comm *comm, rf_buffer *items, size_t item_bytes,
                      int (*compare)(const void *, const void *));

#endif
