/* Streams the events of one file of trace-event JSON, and goes on after those that are invalid. */
#ifndef RF_FORMATS_CHROME_PARSE_H
#define RF_FORMATS_CHROME_PARSE_H

#include "base/buffer.h"

/* The members of an event that are read, and then those of its `args`. */
typedef enum {
    RF_CHROME_PHASE,
    RF_CHROME_NAME,
    RF_CHROME_CATEGORY,
    RF_CHROME_PID,
    RF_CHROME_TID,
    RF_CHROME_TIME,
    RF_CHROME_DURATION,

    RF_CHROME_LABEL,
    RF_CHROME_TRACK_KIND,
    RF_CHROME_CORRELATION,
    RF_CHROME_COLLECTIVE,
    RF_CHROME_GROUP_NAME,
    RF_CHROME_GROUP_RANKS,
    RF_CHROME_ELEMENTS_IN,
    RF_CHROME_ELEMENTS_OUT,
    RF_CHROME_ELEMENT_TYPE,
    RF_CHROME_MEAN_OF_TOTAL, /* only on the sums that clang appends to its calls */
    RF_CHROME_INPUT_TYPE,
    RF_CHROME_FIELD_COUNT
} rf_chrome_field;

/* It is valid only during the call that gets it. */
typedef struct {
    rf_span fields[RF_CHROME_FIELD_COUNT]; /* strings and numbers as text; empty if absent */
    uint64_t input_elements;               /* of the first of its "Input Dims", or 0 */
    rf_span series; /* for a counter: the key and the text of each of `args`, packed as spans */
} rf_chrome_event;

/* What a file says beside its events, and in what state it is. All zeros is an empty one. */
typedef struct {
    bool is_kineto;
    bool has_rank;
    int32_t rank;
    int32_t world_size; /* 0 if unknown, like the base time */
    int64_t base_time;  /* in nanoseconds since the epoch */
    rf_buffer host;
    rf_buffer backend;
    rf_buffer groups; /* for each process group: its name, size and ranks, packed as spans */

    uint64_t invalid_events;
    uint64_t first_invalid_byte;
    uint64_t refused_events; /* which are valid JSON, but lack a usable time */
    const char *damage;      /* why the content ends before its time, or NULL */
} rf_chrome_header;

void rf_chrome_header_release(rf_chrome_header *header);

/* Returns false if the event lacks what its phase needs, so that it is counted as refused. */
typedef bool rf_chrome_event_taker(void *state, const rf_chrome_event *event);

/*
 * Fills an empty header as it goes, and gives each event to `take`, which may be NULL. Fails only
 * if the file cannot be opened, or with RF_STOPPED.
 */
bool rf_chrome_parse(const char *path, rf_chrome_header *header, rf_chrome_event_taker *take,
                     void *state, rf_error *error);

#endif
