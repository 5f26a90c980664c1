/* Gives each location group of an archive its rank. */
#ifndef RF_FORMATS_OTF2_RANKS_H
#define RF_FORMATS_OTF2_RANKS_H

#include "formats/otf2/definitions.h"

/* The group of a location, or NULL. */
rf_otf2_process *rf_otf2_process_of(const rf_otf2_definitions *all, OTF2_LocationRef id);

/*
 * Sets each group's `rank`. Processes are in MPI's order where there is one, else by id. An
 * accelerator is no rank: it belongs to its creator, or else to a process of its system node.
 */
void rf_otf2_assign_ranks(const rf_otf2_definitions *all);

#endif
