/*
 * Makes a trace of slices that come in any order, from any process, in a fixed amount of memory.
 * A reader appends the slices of its files to a log, and numbers their tracks as it likes. When all
 * processes have agreed on the locations, it says where each track belongs.
 */
#ifndef RF_FORMATS_COMMON_SLICE_TRACE_H
#define RF_FORMATS_COMMON_SLICE_TRACE_H

#include "comm/comm.h"
#include "formats/common/slice.h"
#include "io/paged.h"
#include "model/trace.h"

/* What becomes of the slices of one track. Several tracks may lead to one location. */
typedef struct {
    uint32_t location;
    uint64_t time_offset;        /* is added to times, after which none may be negative */
    uint64_t correlation_offset; /* keeps apart the correlations of a rank's files */
    bool keeps_depth;            /* all calls of the location have a depth that can be trusted */
} rf_slice_route;

/* An empty log, to which rf_paged_append() adds slices. */
rf_paged rf_slice_trace_create_log(void);

/*
 * Collective. `trace` has this process's regions and counters, and all locations with their
 * `bytes`, `complete` and `unknown_records`. Unifies the definitions, shares out the locations,
 * sends each slice to its owner and makes the trace readable. `routes` is indexed by a slice's
 * `track`, and `communicators` by its `communicator`. Releases the log.
 */
bool rf_slice_trace_open(const rf_comm *comm, rf_paged *log, const rf_slice_route *routes,
                         const uint32_t *communicators, rf_trace *trace, rf_error *error);

#endif
