/*
 * Makes the processes' own definitions into one sorted table that all of them hold. All these are
 * collective, take log P steps, and return the new id of each old one, which the caller frees.
 */
#ifndef RF_PARALLEL_UNIFY_H
#define RF_PARALLEL_UNIFY_H

#include "model/inputs.h"
#include "model/metrics.h"
#include "model/tree.h"
#include "parallel/comm.h"

uint32_t *rf_unify_metrics(const rf_comm *comm, rf_metrics *metrics);
uint32_t *rf_unify_regions(const rf_comm *comm, rf_regions *regions);

/* Keeps the nodes that are `needed`, which must include their ancestors, and renumbers regions. */
uint32_t *rf_unify_tree(const rf_comm *comm, rf_tree *tree, const bool *needed,
                        const uint32_t *new_regions);

/* Collective. Moves all inputs to the first process, sorted. */
void rf_gather_inputs(const rf_comm *comm, rf_inputs *inputs);

#endif
