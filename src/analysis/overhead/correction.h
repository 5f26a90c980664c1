/* Takes measurement overhead out of one location's times, or puts it back. */
#ifndef RF_ANALYSIS_OVERHEAD_CORRECTION_H
#define RF_ANALYSIS_OVERHEAD_CORRECTION_H

#include "model/profile.h"

/* The cost of measuring one call, in seconds. */
typedef struct {
    double full;
    double inside;
    double throttled; /* of a call that is not counted, all of it in the caller */
} rf_call_cost;

static inline double rf_correction_cost_of(rf_call_cost cost, const double *cells)
{
    return cells[RF_CALLS] * cost.inside + cells[RF_CHILD_CALLS] * (cost.full - cost.inside);
}

/* A call of a throttled timer costs at most this part of a measured one. */
#define RF_MAX_THROTTLED_SHARE 0.5

typedef struct {
    double removed;
    double clamped;
    double throttled; /* the part of `removed` that is for calls which were not counted */
} rf_corrected;

/*
 * Returns what the correction takes from one entry. `uncounted` is the entry's item in
 * rf_uncounted_calls.
 */
rf_corrected rf_correction_of(rf_call_cost cost, const double *cells, double uncounted);

typedef struct rf_corrector rf_corrector;

/* Creates a corrector for the locations of a unified profile, which must have the time metric. */
rf_corrector *rf_correction_create(const rf_profile *profile);
void rf_correction_destroy(rf_corrector *corrector);

/* Applies the location's pending costs if it has any, and otherwise `cost`. `uncounted` is its list
 * in rf_uncounted_calls, or NULL. */
rf_corrected rf_correction_apply(rf_corrector *corrector, rf_location *location, rf_call_cost cost,
                                 const double *uncounted);

/* Restores the measured times, and drops any recorded costs that were not yet applied. */
void rf_correction_undo(rf_location *location);

#endif
