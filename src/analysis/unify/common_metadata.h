/* Stores the metadata that all ranks have in common once, for the whole run. */
#ifndef RF_ANALYSIS_UNIFY_COMMON_METADATA_H
#define RF_ANALYSIS_UNIFY_COMMON_METADATA_H

#include "comm/comm.h"
#include "model/profile.h"

/*
 * Collective. Sorts all metadata, and moves to the profile each setting that the first thread of
 * every complete rank has. Other threads and killed ranks often record none.
 */
void rf_common_metadata_extract(const rf_comm *comm, rf_profile *profile);

#endif
