/* A run's records as tab-separated text, for `dump`. Neither function communicates. */
#ifndef RF_REPORT_TEXT_LISTING_H
#define RF_REPORT_TEXT_LISTING_H

#include "base/ranges.h"
#include "model/profile.h"
#include "model/trace.h"

#include <stdio.h>

/* These print this process's locations of the given ranks. `ranks` may be NULL for all. */
bool rf_listing_events(rf_trace *trace, const rf_ranges *ranks, FILE *out, rf_error *error);
bool rf_listing_values(const rf_profile *profile, const rf_ranges *ranks, FILE *out,
                       rf_error *error);

#endif
