/* What the time in a region or on a call path is: the program's work, MPI, OpenMP, or nothing. */
#ifndef RF_ANALYSIS_ACTIVITY_ACTIVITY_H
#define RF_ANALYSIS_ACTIVITY_ACTIVITY_H

#include "analysis/activity/region_class.h"
#include "model/profile.h"

/*
 * The activity of each region and call path. It depends only on the regions, the tree and the
 * metrics, so it can also be worked out for stored results.
 */
typedef struct {
    rf_region_class *regions; /* what each is by itself */
    rf_region_class *nodes;   /* what each call path is, given its callers */
    bool is_sampled;          /* the values are counts of samples, or made from those */
    bool has_mpi;
    bool has_openmp;
} rf_activities;

/* Local. The caller releases the result. */
rf_activities rf_activities_of(const rf_profile *profile);
void rf_activities_release(rf_activities *activities);

/* By region: whether it also runs outside start-up and shutdown. The caller frees the marks. */
bool *rf_activities_mark_later_regions(const rf_activities *activities, const rf_profile *profile);

/*
 * Returns the activity of a class on one kind of location. A timer that spans a worker's whole life
 * counts as idle there.
 */
static inline rf_activity rf_activity_on(rf_region_class class, rf_location_kind kind)
{
    return class.spans_thread && kind == RF_LOCATION_THREAD ? RF_ACTIVITY_IDLE
                                                            : (rf_activity) class.activity;
}

#endif
