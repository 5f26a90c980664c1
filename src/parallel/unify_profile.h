/* From what each process has read to one profile of the whole run. */
#ifndef RF_PARALLEL_UNIFY_PROFILE_H
#define RF_PARALLEL_UNIFY_PROFILE_H

#include "model/profile.h"
#include "parallel/comm.h"

/*
 * Collective. Gives the profile the form that model/profile.h describes, dropping unused regions
 * and nodes. Fails if two inputs give one location the same metric.
 */
bool rf_profile_unify(const rf_comm *comm, rf_profile *profile, rf_error *error);

#endif
