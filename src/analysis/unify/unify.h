/*
 * Merges the definitions of all processes into one sorted table, which all of them then hold. The
 * first three functions are collective, take log P steps, and return the new id of each old one,
 * which the caller frees.
 */
#ifndef RF_ANALYSIS_UNIFY_UNIFY_H
#define RF_ANALYSIS_UNIFY_UNIFY_H

#include "comm/comm.h"
#include "model/inputs.h"
#include "model/metrics.h"
#include "model/tree.h"

uint32_t *rf_unify_metrics(const rf_comm *comm, rf_metrics *metrics);
uint32_t *rf_unify_regions(const rf_comm *comm, rf_regions *regions);

/*
 * Keeps only the nodes that are `needed`, which must include their ancestors. A node's region r
 * becomes new_regions[r].
 */
uint32_t *rf_unify_tree(const rf_comm *comm, rf_tree *tree, const bool *needed,
                        const uint32_t *new_regions);

/* Collective. Moves all inputs to the first process, sorted. */
void rf_unify_inputs(const rf_comm *comm, rf_inputs *inputs);

#endif
