/* One measured thread or GPU stream of a profile, with all its values. */
#ifndef RF_MODEL_LOCATION_H
#define RF_MODEL_LOCATION_H

#include "model/aggregation.h"
#include "model/location_kind.h"
#include "model/metadata.h"
#include "model/values.h"
#include "model/waits.h"

#define RF_NO_CLUSTER (-1)

/* The facts about a location that are small enough for every process to hold for every location. */
typedef struct {
    int32_t rank;
    int32_t thread;
    const char *host;
    const char *name; /* "" if the input gives none */
    rf_location_kind kind;
    int32_t cluster;
    bool complete;       /* false if its data was cut */
    bool compensated;    /* the measuring tool has taken its overhead out already */
    bool other_program;  /* its rank ran another executable than most, and is compared with none */
    double elapsed;      /* seconds; a reader may leave NaN for "as long as its regions" */
    double unattributed; /* seconds in no region; a reader may leave NaN */
} rf_location_facts;

/* The readings of one user event. */
typedef struct {
    const char *name;
    double count;
    double min;
    double max;
    double mean;
    double std;
} rf_counter;

/* The strings belong to the profile. */
typedef struct {
    rf_location_facts facts;
    const char *source; /* the path of the file it came from, byte for byte */

    /* The profile's ids of the metrics that the input gave, in the order of its cells. */
    uint32_t *metrics;
    size_t metric_count;

    /* A reader may leave one of these empty; it is then derived from the other. */
    rf_values flat;
    rf_values tree;

    /* The tree's exclusive overhead cells hold recorded costs that are still in the values. */
    bool overhead_is_pending;

    rf_waits waits; /* once unified: sorted */

    rf_metadata metadata;
    const rf_metadata *shared_metadata; /* further settings, or NULL; always NULL once unified */
    rf_counter *counters;
    size_t counter_count;
    size_t counter_capacity;
} rf_location;

void rf_location_release(rf_location *location);
void rf_location_add_counter(rf_location *location, rf_counter counter);

/* Returns a value of `key` from the location's own or shared metadata, or "". */
const char *rf_location_setting(const rf_location *location, const char *key);

/* Copies the shared metadata into the location's own. */
void rf_location_unshare_metadata(rf_location *location);

/* Returns a key that sorts locations by rank and then by thread. */
static inline uint64_t rf_location_key(int32_t rank, int32_t thread)
{
    return rf_map_pair((uint32_t)rank, (uint32_t)thread);
}

/*
 * Returns whether a value only stands for "no reading". Cube gives a minimum and a maximum of 0 to
 * a call path that a thread never entered.
 */
static inline bool rf_location_lacks_reading(rf_aggregation aggregation, double calls, double value)
{
    return (aggregation == RF_AGGREGATION_MIN || aggregation == RF_AGGREGATION_MAX) && calls == 0 &&
           value == 0;
}

/* The sum of one cell over the additive regions, skipping NaN. */
double rf_location_total(const rf_location *location, const rf_regions *regions, size_t cell);

/* One metric's exclusive value over the additive regions, combined by its aggregation. */
double rf_location_aggregate(const rf_location *location, const rf_regions *regions, size_t metric,
                             rf_aggregation aggregation);

/* Merges `other`, which holds further metrics of the same location, into `location`. */
void rf_location_join(rf_location *location, const rf_location *other);

void rf_location_facts_pack(const rf_location_facts *facts, rf_buffer *out);
rf_location_facts rf_location_facts_unpack(rf_span *packed, rf_strings *hosts, rf_strings *names);

/* The location must not share its metadata. */
void rf_location_pack(const rf_location *location, rf_buffer *out);
rf_location rf_location_unpack(rf_span *packed, rf_strings *strings);

#endif
