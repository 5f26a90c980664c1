/* What a process finds in its files of slices, before it knows which location each track is. */
#ifndef RF_FORMATS_COMMON_SLICE_SCAN_H
#define RF_FORMATS_COMMON_SLICE_SCAN_H

#include "comm/comm.h"
#include "formats/common/slice.h"
#include "io/paged.h"
#include "model/trace.h"

/* A file, or the part of it that is of one process. */
typedef struct {
    uint32_t source; /* a place among the sources of the run */
    uint64_t bytes;
    bool is_one_process; /* in which a GPU has a pid of its own; otherwise each pid is a process */
    bool is_complete;
    int32_t rank;       /* -1 if the file does not say */
    int32_t world_size; /* 0 if unknown, like the base time */
    int64_t base_time;
    uint64_t skipped_events; /* of kinds that the model has no event for */
    uint64_t open_calls;     /* that no event ended */
    uint64_t stray_ends;     /* that had no call to end */
    const char *host;
    const char *backend;
} rf_slice_file;

/* The events of one file that have the same pid and tid, and are all of the host or of a GPU. */
typedef struct {
    uint32_t file;
    bool is_gpu;
    bool is_nested;   /* it has only begins and ends, in the order of their times */
    int32_t own_rank; /* as rankfold's own output names its process, or -1 */
    uint64_t call_count;
    uint64_t reading_count;
    int64_t first_time; /* in nanoseconds after the file's base time */
    int64_t last_time;
    const char *pid; /* of a stream: its device */
    const char *tid;
    const char *name;
    const char *host; /* with `own_rank` */
} rf_slice_track;

/* The strings belong to the trace. All zeros is empty. */
typedef struct {
    rf_slice_file *files;
    size_t file_count;
    size_t file_capacity;
    rf_slice_track *tracks;
    size_t track_count;
    size_t track_capacity;
} rf_slice_contents;

typedef struct {
    rf_trace *trace; /* gets the regions, counters and inputs */
    rf_paged log;    /* of slices, whose `track` is a place among the tracks of `contents` */
    rf_slice_contents contents;
} rf_slice_scan;

/* Its slices are timed in nanoseconds. */
rf_slice_scan rf_slice_scan_create(rf_trace *trace);
void rf_slice_scan_release(rf_slice_scan *scan);

/* Adds a track without slices or a name. The result is valid until the next one is added. */
rf_slice_track *rf_slice_scan_add_track(rf_slice_scan *scan, bool is_gpu, rf_span pid, rf_span tid);

void rf_slice_scan_add_file(rf_slice_scan *scan, const rf_slice_file *file);

/* Logs the slice, and counts it for its track. */
void rf_slice_scan_store(rf_slice_scan *scan, const rf_slice *slice);

/*
 * Collective. Adds the contents of all processes to `all`, whose arrays the caller frees, and
 * returns where the own tracks start.
 */
size_t rf_slice_scan_gather(const rf_comm *comm, const rf_slice_scan *scan, rf_slice_contents *all);

#endif
