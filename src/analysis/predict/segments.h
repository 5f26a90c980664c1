/*
 * The work between a location's steps, by class. There is a segment before each step, and one
 * after the last. Finding them takes a reading of the trace.
 */
#ifndef RF_ANALYSIS_PREDICT_SEGMENTS_H
#define RF_ANALYSIS_PREDICT_SEGMENTS_H

#include "analysis/predict/lanes.h"
#include "analysis/predict/visits.h"
#include "analysis/replay/fork_paths.h"

typedef struct {
    uint64_t first_line;
    uint64_t untimed_ticks; /* in MPI_Init and MPI_Finalize */
} rf_segment_index;

typedef struct {
    const rf_lanes *lanes;
    rf_paged lines;
    rf_segment_index *indexes; /* by own location */
    rf_visits visits[RF_MAX_CHANGED_REGIONS];
} rf_segments;

/* Collective. The lanes must outlive the segments, which the caller releases even on failure. */
bool rf_segments_read(rf_segments *segments, const rf_lanes *lanes, rf_graph *graph,
                      rf_trace *trace, rf_error *error);
void rf_segments_release(rf_segments *segments);

/* False if a scratch file has failed. */
bool rf_segments_check(const rf_segments *segments, rf_error *error);

/* Starts `forks`, which may be NULL, on a location. Sets `begun` to NULL unless it is a worker. */
bool rf_segments_begin_worker(rf_fork_paths *forks, size_t location, rf_fork_paths **begun,
                              rf_error *error);

typedef struct {
    size_t own; /* the location, counted from this process's first */
    uint64_t line;
    rf_visit_cursor visits[RF_MAX_CHANGED_REGIONS];
} rf_segment_cursor;

static inline rf_segment_cursor rf_segments_start(const rf_segments *segments, size_t own)
{
    return (rf_segment_cursor){own, segments->indexes[own].first_line};
}

/*
 * Goes past the next segment. Adds the ticks by which it grows to `shifts`, by lane, and
 * sets `ratios` for the balanced regions that it has time in.
 */
void rf_segments_apply(rf_segments *segments, rf_segment_cursor *cursor, double *ratios,
                       double *shifts);

#endif
