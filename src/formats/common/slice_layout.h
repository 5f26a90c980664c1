/* Decides which rank and thread each track is. Every process does this alike, for all files. */
#ifndef RF_FORMATS_COMMON_SLICE_LAYOUT_H
#define RF_FORMATS_COMMON_SLICE_LAYOUT_H

#include "formats/common/slice_scan.h"
#include "formats/common/slice_trace.h"
#include "formats/format.h"

/*
 * Collective. Sets the locations of the scan's trace, its start and its first communicator, the
 * world. Returns a route for each own track, which the caller frees. If two files claim a rank and
 * are not of one process, it returns NULL on all processes.
 */
rf_slice_route *rf_slice_layout_make(const rf_context *context, rf_sources sources,
                                     const rf_slice_scan *scan, rf_error *error);

#endif
