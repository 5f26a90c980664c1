/* Follows yajl's tokens through a trace-event document, and collects its events and its header. */
#ifndef RF_FORMATS_CHROME_DOCUMENT_H
#define RF_FORMATS_CHROME_DOCUMENT_H

#include "formats/chrome/parse.h"

#include <yajl/yajl_parse.h>

/* What an object or array is, or what the value after a key will be. */
typedef enum {
    RF_CHROME_IN_NOTHING,
    RF_CHROME_IN_OTHER,
    RF_CHROME_IN_TOP,
    RF_CHROME_IN_EVENTS,
    RF_CHROME_IN_EVENT,
    RF_CHROME_IN_ARGS,
    RF_CHROME_IN_INPUT_TYPES,
    RF_CHROME_IN_INPUT_SHAPES,
    RF_CHROME_IN_INPUT_SHAPE,
    RF_CHROME_IN_DISTRIBUTED,
    RF_CHROME_IN_GROUPS,
    RF_CHROME_IN_GROUP,
    RF_CHROME_IN_GROUP_RANKS,
} rf_chrome_place;

enum { RF_CHROME_KNOWN_DEPTH = 8 };

/* The caller sets the first three members, and zeroes the others. */
typedef struct {
    rf_chrome_header *header;
    rf_chrome_event_taker *take;
    void *state;

    size_t depth;
    rf_chrome_place places[RF_CHROME_KNOWN_DEPTH]; /* by depth; anything deeper is of no interest */
    const struct rf_chrome_key *key;               /* whose value comes next, or NULL */
    uint64_t key_count;
    bool is_in_events; /* somewhere within their array */
    bool has_seen_events;
    bool is_bare_array;

    /* Of the event that is being read. Its fields lie in `text`, which may move. */
    rf_buffer text;
    size_t starts[RF_CHROME_FIELD_COUNT];
    rf_chrome_event event;
    rf_buffer series;
    rf_buffer series_key;
    size_t input_count;
    bool may_be_counter;

    /* Of the process group that is being read. */
    rf_buffer group_name;
    rf_buffer group_size;
    rf_buffer group_ranks;

    uint64_t refused_events; /* by `take` */
} rf_chrome_document;

/* Their context is a document. */
extern const yajl_callbacks rf_chrome_document_callbacks;

/* Forgets what is open, for a parser that starts anew. */
void rf_chrome_document_restart(rf_chrome_document *document);
void rf_chrome_document_release(rf_chrome_document *document);

/* Whether `key` is one that is read at the top of a document, or else in an event. */
bool rf_chrome_document_is_top_key(rf_span key);
bool rf_chrome_document_is_event_key(rf_span key);

#endif
