/*
 * A filter for the events of a GPU stream, where a kernel may be stamped as starting a little
 * before the one before it ends. Read as nested, it would end with that one. The filter starts it
 * at that end instead, if that takes less of its time.
 */
#ifndef RF_FORMATS_COMMON_OVERLAPS_H
#define RF_FORMATS_COMMON_OVERLAPS_H

#include "model/trace.h"

typedef struct rf_overlap_filter rf_overlap_filter;

/* The filter of one location, which delivers to `next`. */
rf_overlap_filter *rf_overlap_filter_create(const rf_trace *trace, rf_event_sink next);

rf_event_sink rf_overlap_filter_sink(rf_overlap_filter *filter);

/*
 * Delivers the remaining events if `is_wanted`, sets the location's `overlaps` and frees the
 * filter. It returns whether everything was delivered.
 */
bool rf_overlap_filter_finish(rf_overlap_filter *filter, bool is_wanted,
                              rf_trace_location *location, rf_error *error);

#endif
