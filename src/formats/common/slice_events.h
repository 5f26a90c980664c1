/* Turns the sorted slices of a location into enters and leaves that nest. */
#ifndef RF_FORMATS_COMMON_SLICE_EVENTS_H
#define RF_FORMATS_COMMON_SLICE_EVENTS_H

#include "formats/common/slice_sorter.h"
#include "model/trace.h"

/*
 * Streams the slices whose `track` is `location`; their times are not negative. Slices with a depth
 * nest by that. Otherwise, on a thread, a slice lies in the innermost one that ends after it
 * starts, and is cut where that ends. On a GPU stream it starts once all before it have ended,
 * which the location's `overlaps` count.
 */
bool rf_slice_events_stream(const rf_slice_sorter *sorter, rf_trace *trace, size_t location,
                            rf_event_sink sink, rf_error *error);

#endif
