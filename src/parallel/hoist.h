/* Keeps what all ranks have in common once, not once for each. */
#ifndef RF_PARALLEL_HOIST_H
#define RF_PARALLEL_HOIST_H

#include "model/profile.h"
#include "parallel/comm.h"

/*
 * Collective. Sorts all metadata, and moves to the profile each setting that the first thread of
 * every complete rank has. Other threads and killed ranks often record none.
 */
void rf_hoist_metadata(const rf_comm *comm, rf_profile *profile);

#endif
