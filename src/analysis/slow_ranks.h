/* Which ranks take clearly longer than the rest, and who waits for them. */
#ifndef RF_ANALYSIS_SLOW_RANKS_H
#define RF_ANALYSIS_SLOW_RANKS_H

#include "analysis/efficiency.h"

typedef struct {
    rf_ranges ranks;
    size_t count;   /* 0 if all take about as long */
    size_t slowest; /* a worker */
    double mean;
    double others_mean;
    double excess; /* of the slowest over the mean of all */

    /* If they are all the ranks of some hosts; else 0. */
    size_t host_count;
    const char *first_host;
} rf_slow_ranks;

/* From each worker's seconds. The caller releases the result's `ranks`. */
rf_slow_ranks rf_find_slow_ranks(const rf_census *census, const rf_workers *workers,
                                 const double *seconds);

/* The kind of wait and the MPI function in which others lose most to some ranks. */
typedef struct {
    double seconds; /* 0 if nobody waits for them */
    rf_wait_kind kind;
    uint32_t region;
    rf_ranges ranks; /* that have a real share in it */
} rf_victims;

/* Collective. The caller releases the result's `ranks`. */
rf_victims rf_find_victims(const rf_comm *comm, const rf_summary *summary,
                           const rf_ranges *culprits);

#endif
