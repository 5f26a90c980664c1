/* Turns what each process has read into one profile of the whole run. */
#ifndef RF_ANALYSIS_UNIFY_UNIFY_PROFILE_H
#define RF_ANALYSIS_UNIFY_UNIFY_PROFILE_H

#include "comm/comm.h"
#include "model/profile.h"

/*
 * Collective. Gives the profile the form that model/profile.h describes, dropping unused regions
 * and nodes. Fails if two inputs give one location the same metric.
 */
bool rf_unify_profile(const rf_comm *comm, rf_profile *profile, rf_error *error);

/*
 * Collective. Unifies only the regions and the tree, after they or the locations have changed. It
 * drops those that nothing refers to, and derives the flat values of locations that have none.
 */
void rf_unify_profile_tree(const rf_comm *comm, rf_profile *profile);

#endif
