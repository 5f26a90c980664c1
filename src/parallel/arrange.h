/* Sorting across the processes, so that each holds one stretch of the whole. All is collective. */
#ifndef RF_PARALLEL_ARRANGE_H
#define RF_PARALLEL_ARRANGE_H

#include "base/ranges.h"
#include "model/summary.h"
#include "model/table.h"
#include "parallel/comm.h"

/*
 * Sorts the locations and joins those of one rank and thread; ids must be unified already.
 * No values move if the stretches are in order. Fails if a location has a metric twice.
 */
bool rf_arrange_locations(const rf_comm *comm, rf_profile *profile, rf_error *error);

void rf_arrange_messages(const rf_comm *comm, rf_messages *messages);

/* Drops the locations of all other ranks from a unified profile, and what they sent. */
void rf_keep_ranks(const rf_comm *comm, rf_profile *profile, const rf_ranges *ranks);

/* Tells every process about every location of a unified profile. Replaces `census`. */
void rf_take_census(const rf_comm *comm, const rf_profile *profile, rf_census *census);

/* Moves all rows to the first process. */
void rf_gather_table(const rf_comm *comm, rf_table *table);

#endif
