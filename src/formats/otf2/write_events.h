/* Turns the model's events into OTF2 records, and notes what the definitions must then cover. */
#ifndef RF_FORMATS_OTF2_WRITE_EVENTS_H
#define RF_FORMATS_OTF2_WRITE_EVENTS_H

#include "formats/otf2/archive.h"
#include "model/event_counts.h"
#include "model/trace.h"

/* The first string that is defined. Events can refer to no other, as they are written first. */
enum { RF_OTF2_EMPTY_STRING = 0 };

/* Each of these types can hold the values of those before it. */
enum { RF_OTF2_UNSIGNED, RF_OTF2_SIGNED, RF_OTF2_REAL };

static inline OTF2_Type rf_otf2_value_type(int64_t counter_type)
{
    static const OTF2_Type types[] = {OTF2_TYPE_UINT64, OTF2_TYPE_INT64, OTF2_TYPE_DOUBLE};

    return types[counter_type];
}

/* What the events refer to. */
typedef struct {
    int64_t world_size;
    uint64_t earliest;
    uint64_t latest;
    int64_t *uses_communicator; /* the trace's, then one more for those that it does not know */
    int64_t *counter_types;
} rf_otf2_usage;

typedef struct {
    rf_otf2_archive *archive;
    rf_trace *trace;
    rf_event_counts *event_counts;
    rf_otf2_usage usage;
    uint64_t strayed; /* messages and collectives that left their communicator */

    int64_t known_world_size; /* before any event was seen */
    bool *spans_world;        /* by communicator */
    bool *is_indexed;
    rf_map members; /* from a communicator and a world rank to a place among its members */

    /* Of the present location. */
    OTF2_EvtWriter *records;
    int32_t rank;
    bool may_begin_program;
    bool has_begun_program;
    bool has_ended_program;
    uint64_t last_time;
} rf_otf2_event_writer;

/* Numbers a location as Score-P does. */
static inline OTF2_LocationRef rf_otf2_location_id(int32_t rank, int32_t thread)
{
    return rf_map_pair((uint32_t)thread, (uint32_t)rank);
}

/*
 * Returns whether the communicator's peers are world ranks, whatever the size of the world turns
 * out to be.
 */
bool rf_otf2_spans_world(const rf_communicator *communicator);

rf_otf2_event_writer rf_otf2_event_writer_create(rf_otf2_archive *archive, rf_trace *trace,
                                                 rf_event_counts *event_counts);
void rf_otf2_event_writer_release(rf_otf2_event_writer *writer);

/* Writes the file of an own location, and sets `count` to the number of its records. */
bool rf_otf2_write_events(rf_otf2_event_writer *writer, size_t location, uint64_t *count,
                          rf_error *error);

#endif
