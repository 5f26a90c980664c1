/* Takes measurement overhead out of one location's times, or puts it back. */
#ifndef RF_ANALYSIS_CORRECTION_H
#define RF_ANALYSIS_CORRECTION_H

#include "model/profile.h"

/* Seconds for each call. */
typedef struct {
    double full;
    double inside;
} rf_call_cost;

static inline double rf_cost_of(rf_call_cost cost, const double *cells)
{
    return cells[RF_CALLS] * cost.inside + cells[RF_CHILD_CALLS] * (cost.full - cost.inside);
}

typedef struct {
    double removed;
    double clamped;
} rf_corrected;

typedef struct rf_corrector rf_corrector;

/* For the locations of a unified profile that has time. */
rf_corrector *rf_corrector_create(const rf_profile *profile);
void rf_corrector_destroy(rf_corrector *corrector);

/* Applies the location's pending costs if it has any, and otherwise `cost`. */
rf_corrected rf_correct_location(rf_corrector *corrector, rf_location *location, rf_call_cost cost);

/* Gives back the measured times, and forgets any pending costs. */
void rf_restore_location(rf_location *location);

#endif
