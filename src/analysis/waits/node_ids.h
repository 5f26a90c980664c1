/*
 * Waits and delays name call paths of other processes, so each process adds the others' paths to
 * its tree.
 */
#ifndef RF_ANALYSIS_WAITS_NODE_IDS_H
#define RF_ANALYSIS_WAITS_NODE_IDS_H

#include "comm/comm.h"
#include "model/profile.h"
#include "model/trace.h"

typedef struct {
    uint32_t *shared; /* by own node: its id in the tree that all processes share */
    uint32_t *own;    /* the reverse */
    size_t count;     /* of own nodes */
} rf_node_ids;

/* Collective. Grows the profile's tree. `regions` has the profile's id for each of the trace's. */
rf_node_ids rf_node_ids_share(const rf_comm *comm, const rf_trace *trace, const uint32_t *regions,
                              rf_profile *profile);

/* Leaves them all zeros. */
void rf_node_ids_release(rf_node_ids *nodes);

#endif
