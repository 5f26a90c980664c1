/*
 * Moves data between the processes so that each holds one range of the sorted whole. Every function
 * here is collective.
 */
#ifndef RF_ANALYSIS_UNIFY_REDISTRIBUTE_H
#define RF_ANALYSIS_UNIFY_REDISTRIBUTE_H

#include "base/ranges.h"
#include "comm/comm.h"
#include "model/summary.h"
#include "model/table.h"

/*
 * Sorts the locations and joins those of one rank and thread; ids must be unified already.
 * No values move if the ranges are in order. Fails if a location has a metric twice.
 */
bool rf_redistribute_locations(const rf_comm *comm, rf_profile *profile, rf_error *error);

/* Sorts the rows by sender and receiver across all processes, and adds up the rows of one pair. */
void rf_redistribute_messages(const rf_comm *comm, rf_messages *messages);

/* Drops from a unified profile each own location that is not marked in `keeps`. */
void rf_redistribute_keep_locations(const rf_comm *comm, rf_profile *profile, const bool *keeps);

/* Drops the locations of all other ranks from a unified profile, and what they sent. */
void rf_redistribute_keep_ranks(const rf_comm *comm, rf_profile *profile, const rf_ranges *ranks);

/* Tells every process about every location of a unified profile. Replaces `location_table`. */
void rf_location_table_gather(const rf_comm *comm, const rf_profile *profile,
                              rf_location_table *location_table);

/* Moves all rows to the first process. */
void rf_redistribute_gather_table(const rf_comm *comm, rf_table *table);

#endif
