/* The time that the members of a process group wait for the last of them. */
#ifndef RF_ANALYSIS_GPU_GROUP_WAITS_H
#define RF_ANALYSIS_GPU_GROUP_WAITS_H

#include "analysis/gpu/group_match.h"

/*
 * Collective. Adds wait states to `locations`, which are the trace's own ones, and a row of
 * RF_TABLE_STRAGGLERS for each rank that is at home here and has collectives.
 */
void rf_group_waits_add(rf_gpu_log *log, const rf_group_match *match, const rf_node_ids *nodes,
                        rf_location *locations, rf_rank_tables *tables);

#endif
