/* Makes the tables of model/rank_tables.h from a GPU log. */
#ifndef RF_ANALYSIS_GPU_GPU_TABLES_H
#define RF_ANALYSIS_GPU_GPU_TABLES_H

#include "analysis/gpu/group_match.h"

/* Fails if an RF_STEP_OPTION or RF_COLLECTIVE_OPTION among `options` fits none of the regions. */
bool rf_gpu_tables_check_options(const rf_regions *regions, const rf_metadata *options,
                                 rf_error *error);

/*
 * Collective; the caller agrees on the result. Adds rows to `tables` on the first process, and
 * the waits in collectives to `locations`, which are the trace's own ones.
 */
bool rf_gpu_tables_make(rf_gpu_log *log, const rf_group_match *match, const rf_node_ids *nodes,
                        rf_location *locations, rf_rank_tables *tables, rf_error *error);

#endif
