/* Cuts a profile down to some threads, and to what runs in some regions. */
#ifndef RF_ANALYSIS_SELECT_PART_H
#define RF_ANALYSIS_SELECT_PART_H

#include "analysis/select/selection.h"
#include "comm/comm.h"
#include "model/profile.h"

/*
 * Collective, for a unified profile, which stays so. `roots` marks the regions of --under, or is
 * NULL. Locations that these or a time window leave empty are dropped, and so are the tables that
 * cannot be split. Returns the rf_lack bits of the result.
 */
unsigned rf_part_keep(const rf_comm *comm, rf_profile *profile, const rf_selection *selection,
                      const bool *roots);

/* Collective. The values that are left tell what was removed from them, but not what was clamped.
 */
void rf_part_recount_overhead(const rf_comm *comm, rf_profile *profile);

#endif
