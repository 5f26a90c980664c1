/* One measured thread or GPU stream of a profile, with all its values. */
#ifndef RF_MODEL_LOCATION_H
#define RF_MODEL_LOCATION_H

#include "model/metadata.h"
#include "model/values.h"
#include "model/waits.h"

#define RF_NO_CLUSTER (-1)

/* The part that is small enough for every process to know about every location. */
typedef struct {
    int32_t rank;
    int32_t thread;
    const char *host;
    int32_t cluster;
    bool complete;       /* false if its data was cut */
    bool compensated;    /* the measuring tool has taken its overhead out already */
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
    const char *source; /* the file it came from */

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
    rf_counter *counters;
    size_t counter_count;
    size_t counter_capacity;
} rf_location;

void rf_location_release(rf_location *location);
void rf_location_add_counter(rf_location *location, rf_counter counter);

/* Sorts by rank, then thread. */
static inline uint64_t rf_location_key(int32_t rank, int32_t thread)
{
    return rf_map_pair((uint32_t)rank, (uint32_t)thread);
}

/* The sum of one cell over the additive regions, skipping NaN. */
double rf_location_total(const rf_location *location, const rf_regions *regions, size_t cell);

/* Takes over what `other`, which holds further metrics of the same location, knows. */
void rf_location_join(rf_location *location, const rf_location *other);

void rf_location_pack(const rf_location *location, rf_buffer *out);
rf_location rf_location_unpack(rf_span *packed, rf_strings *strings);

#endif
