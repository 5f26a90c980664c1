/* Findings on ranks or hosts that take longer than the others. */
#ifndef RF_ANALYSIS_FINDINGS_SLOW_RANKS_H
#define RF_ANALYSIS_FINDINGS_SLOW_RANKS_H

#include "analysis/findings/finder.h"
#include "analysis/findings/outliers.h"

typedef struct {
    uint32_t region; /* RF_NONE for all the time outside MPI */
    rf_outliers slow;
    bool is_threaded; /* the times are means over each rank's threads */
    double bound;     /* 0 if no ranks stand out, or the run does not wait for them */
    bool may_take_turns;

    /* If they are all the ranks of some hosts; else 0. */
    size_t host_count;
    const char *first_host;
} rf_slow_ranks;

/* From each rank's seconds in a region. The caller releases the result's `slow.numbers`. */
rf_slow_ranks rf_slow_ranks_find(const rf_finder *finder, uint32_t region, const double *seconds);

/* With one rank on each host, nothing tells a slow host from a rank with more work. */
static inline bool rf_slow_ranks_blame_hosts(const rf_slow_ranks *ranks)
{
    return ranks->host_count > 0 && ranks->slow.count > ranks->host_count;
}

/* Collective. Adds a finding about the slow ranks. */
void rf_slow_ranks_report(rf_finder *finder, const rf_slow_ranks *ranks);

#endif
