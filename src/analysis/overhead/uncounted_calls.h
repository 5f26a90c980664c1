/* Estimates where throttled timers were called after TAU stopped counting them. */
#ifndef RF_ANALYSIS_OVERHEAD_UNCOUNTED_CALLS_H
#define RF_ANALYSIS_OVERHEAD_UNCOUNTED_CALLS_H

#include "model/profile.h"

typedef struct {
    /*
     * By location, then by entry of its tree: the calls whose cost is in the entry's exclusive
     * time, or NaN if it calls no throttled timer. NULL for a location without such timers.
     */
    double **calls;
    size_t location_count;
    uint64_t counted; /* the calls of throttled timers that were measured on these locations */
} rf_uncounted_calls;

/* Local. Estimates the calls for this process's locations of a unified profile. */
rf_uncounted_calls rf_uncounted_calls_estimate(const rf_profile *profile);
void rf_uncounted_calls_release(rf_uncounted_calls *uncounted);

#endif
