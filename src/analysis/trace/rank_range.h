/* A trace's locations are sorted by rank, so those of one rank are a range. */
#ifndef RF_ANALYSIS_TRACE_RANK_RANGE_H
#define RF_ANALYSIS_TRACE_RANK_RANGE_H

#include "comm/partition.h"
#include "model/trace.h"

/* Returns all the locations of the rank that has this one. */
static inline rf_partition rf_rank_range_around(const rf_trace *trace, size_t location)
{
    int32_t rank = trace->locations[location].rank;
    rf_partition range = {location, location + 1};

    while (range.first > 0 && trace->locations[range.first - 1].rank == rank) {
        range.first--;
    }
    while (range.end < trace->location_count && trace->locations[range.end].rank == rank) {
        range.end++;
    }
    return range;
}

#endif
