/* Builds the timeline by rank, without knowing the run's length beforehand. */
#ifndef RF_ANALYSIS_TIMELINE_TIMELINE_SAMPLER_H
#define RF_ANALYSIS_TIMELINE_TIMELINE_SAMPLER_H

#include "analysis/replay/replay.h"
#include "analysis/waits/comm_log.h"
#include "base/ranges.h"
#include "model/rank_timeline.h"

typedef struct rf_timeline_sampler rf_timeline_sampler;

/* The timeline will be of `ranks`, or of all ranks if that is NULL. */
rf_timeline_sampler *rf_timeline_sampler_create(const rf_trace *trace, const rf_ranges *ranks);
void rf_timeline_sampler_destroy(rf_timeline_sampler *sampler);

/* Takes the next intervals of a location of those ranks. Locations come in ascending order. */
void rf_timeline_sampler_take(rf_timeline_sampler *sampler, size_t location,
                              const rf_intervals *intervals);

/*
 * Collective. Returns the timeline on the root, with the waits of the matched log. It returns NULL
 * on the other processes, and if no time passed. The trace's region r becomes new_regions[r].
 */
rf_rank_timeline *rf_timeline_sampler_finish(rf_timeline_sampler *sampler, rf_comm_log *comm_log,
                                             const uint32_t *new_regions);

#endif
