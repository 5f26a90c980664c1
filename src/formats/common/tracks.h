/* What the formats for Perfetto's viewer share: one file that holds location after location. */
#ifndef RF_FORMATS_COMMON_TRACKS_H
#define RF_FORMATS_COMMON_TRACKS_H

#include "formats/format.h"
#include "parallel/numbering.h"

/* The first member of an encoder's own state. */
typedef struct rf_tracks {
    rf_trace *trace;
    rf_account *account;
    const char *opening; /* of the file */
    const char *closing;

    /* These append to `out`. A location's host may be known only at its end. */
    void (*begin)(struct rf_tracks *tracks);
    void (*encode)(struct rf_tracks *tracks, const rf_event *events, size_t count);
    void (*end)(struct rf_tracks *tracks);

    /* May be NULL. Gives what to write for `out`. */
    rf_span (*pack)(struct rf_tracks *tracks);

    /* Set by rf_tracks_write(). */
    size_t location;
    rf_buffer out;
    rf_numbering *numbering;
} rf_tracks;

/* `out` is written as soon as it holds this much. */
enum { RF_TRACKS_PIECE_BYTES = 1 << 18 };

/* Collective. The bytes are the same at any process count. The caller agrees on the result. */
bool rf_tracks_write(const rf_context *context, rf_tracks *tracks, const char *path,
                     rf_error *error);

/* The rest is about the present location. */

bool rf_tracks_is_first_of_rank(const rf_tracks *tracks);

/* Viewers give 0 a meaning of its own, and take threads of equal id for one. */
uint64_t rf_tracks_process_id(const rf_tracks *tracks);
uint64_t rf_tracks_thread_id(const rf_tracks *tracks);

/* The caller frees these. */
char *rf_tracks_process_name(const rf_tracks *tracks);
char *rf_tracks_thread_name(const rf_tracks *tracks);

/* Joins a send to its receive. Must be called once for each, in order. */
uint64_t rf_tracks_flow_id(rf_tracks *tracks, const rf_event *event);

#endif
