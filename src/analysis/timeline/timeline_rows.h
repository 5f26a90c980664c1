/* Chooses the locations that get a row in the timeline by rank. Nothing here communicates. */
#ifndef RF_ANALYSIS_TIMELINE_TIMELINE_ROWS_H
#define RF_ANALYSIS_TIMELINE_TIMELINE_ROWS_H

#include "base/ranges.h"
#include "model/rank_timeline.h"
#include "model/trace.h"

typedef struct {
    size_t locations[RF_RANK_TIMELINE_MAX_ROWS]; /* ascending */
    size_t count;
} rf_timeline_rows;

/*
 * Chooses among the threads and streams of `ranks`, or of all ranks if that is NULL. If they are
 * too many, each rank keeps its first few threads and streams. If one of each is still too much,
 * the ranks are cut into equal blocks, and one rank of each block is kept.
 */
rf_timeline_rows rf_timeline_rows_choose(const rf_trace *trace, const rf_ranges *ranks);

#endif
