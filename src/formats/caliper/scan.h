/* The first pass over a file of a trace, which finds its rank, its threads and its regions. */
#ifndef RF_FORMATS_CALIPER_SCAN_H
#define RF_FORMATS_CALIPER_SCAN_H

#include "formats/caliper/stream.h"

/* The lines of a file that hold consecutive snapshots of one thread. */
typedef struct {
    int32_t rank;
    int32_t thread;
    size_t file;
    uint64_t offset;
    uint64_t end;
    uint64_t first_time; /* of the thread, in nanoseconds since its process started */

    /* These are of the whole file. */
    uint64_t start_time; /* of the process, in nanoseconds since 1970; 0 if it is unknown */
    int64_t world_size;  /* 0 if it is unknown */
    bool is_whole;
} rf_caliper_segment;

/* Appends the segments of the source numbered `file`, and adds to the regions and the inputs. */
void rf_caliper_scan(rf_sources sources, size_t file, rf_trace *trace, rf_buffer *segments);

/* The time of the stream's snapshot, in nanoseconds since its process started. Negative if none. */
int64_t rf_caliper_scan_time(const rf_caliper_stream *stream);

/* If the node begins or ends a region, gives the name of the region's attribute. Otherwise NULL. */
const char *rf_caliper_scan_region_attribute(const rf_caliper_stream *stream, size_t node);

#endif
