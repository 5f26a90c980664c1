/*
 * The part that the formats for Perfetto's viewer share. They write one file that holds one
 * location after the other.
 */
#ifndef RF_FORMATS_COMMON_TRACKS_H
#define RF_FORMATS_COMMON_TRACKS_H

#include "formats/format.h"

/* Each encoder's own state has one of these as its first member. */
typedef struct rf_tracks {
    rf_trace *trace;
    rf_event_counts *event_counts;
    const char *opening; /* of the file */
    const char *closing;

    /* These append to `out`. A location's host may be known only at its end. */
    void (*begin)(struct rf_tracks *tracks);
    void (*encode)(struct rf_tracks *tracks, const rf_event *events, size_t count);
    void (*end)(struct rf_tracks *tracks);

    /*
     * This may be NULL. It returns the bytes to write in place of `out`, such as a compressed copy.
     */
    rf_span (*pack)(struct rf_tracks *tracks);

    /* Set by rf_tracks_write(). */
    size_t location;
    rf_buffer out;
} rf_tracks;

/* `out` is written as soon as it holds this much. */
enum { RF_TRACKS_PIECE_BYTES = 1 << 18 };

/*
 * Collective. Encodes and writes all locations. The bytes are the same at any process count. The
 * caller agrees on the result.
 */
bool rf_tracks_write(const rf_context *context, rf_tracks *tracks, const char *path,
                     rf_error *error);

/* The remaining functions describe the location that is being encoded. */

bool rf_tracks_is_first_of_rank(const rf_tracks *tracks);

/*
 * These ids are never 0, which has a special meaning to viewers. Thread ids are unique, since
 * viewers merge threads of equal id.
 */
uint64_t rf_tracks_process_id(const rf_tracks *tracks);
uint64_t rf_tracks_thread_id(const rf_tracks *tracks);

/* The id of the arrow from a launch to its work, given the event of either. No message has it. */
uint64_t rf_tracks_launch_id(const rf_tracks *tracks, const rf_event *event);

/* The caller frees these. */
char *rf_tracks_process_name(const rf_tracks *tracks);
char *rf_tracks_thread_name(const rf_tracks *tracks);

#endif
