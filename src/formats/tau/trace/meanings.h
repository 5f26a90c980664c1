/* What each id of an .edf file is in the event model. */
#ifndef RF_FORMATS_TAU_TRACE_MEANINGS_H
#define RF_FORMATS_TAU_TRACE_MEANINGS_H

#include "formats/tau/trace/edf.h"
#include "model/trace.h"

/* The region that TAU enters while it writes its buffer. */
#define RF_TAU_FLUSH "FLUSH"

/* Starts the names of the user events that are written as one record. */
#define RF_TAU_CLOCK_OFFSET "TauTraceClockOffset"

/* The comment on each kind gives, in brackets, what `id` stands for. */
typedef enum {
    RF_TAU_UNDEFINED,
    RF_TAU_TIMER,        /* [region] */
    RF_TAU_COUNTER,      /* [counter] */
    RF_TAU_USER_EVENT,   /* [counter] written as three records: 0, the value, 0 */
    RF_TAU_SINGLE_EVENT, /* [counter] written as one */
    RF_TAU_METADATA,     /* [setting] */
    RF_TAU_FULL_FIELD,   /* [rf_tau_full_field] of the next message */
    RF_TAU_SEND,
    RF_TAU_RECEIVE,
    RF_TAU_MARKER, /* [rf_marker] */
} rf_tau_meaning_kind;

typedef struct {
    rf_tau_meaning_kind kind;
    uint32_t id;
} rf_tau_meaning;

typedef struct {
    int32_t record_id;
    rf_tau_meaning meaning;
} rf_tau_definition;

/* Of one .edf file. */
typedef struct {
    rf_tau_definition *items;
    size_t count;
    rf_metadata settings;
    bool is_whole;
} rf_tau_meanings;

void rf_tau_meanings_release(rf_tau_meanings *meanings);

/* Adds the file's regions and counters to the trace. */
rf_tau_meanings rf_tau_meanings_define(const rf_edf *edf, bool is_merged, rf_trace *trace);

void rf_tau_meanings_renumber(rf_tau_meanings *meanings, const uint32_t *new_regions,
                              const uint32_t *new_counters);

#endif
