/* The facts about every location of a run, which every process holds. */
#ifndef RF_MODEL_LOCATION_TABLE_H
#define RF_MODEL_LOCATION_TABLE_H

#include "model/location.h"

/* Every location of the run, in order. */
typedef struct {
    rf_location_facts *locations;
    double
        *totals; /* each one's additive exclusive sum of the first metric; NULL in stored results */
    bool *has_values; /* never of a source of metrics */
    size_t count;
    size_t rank_count; /* without ranks that are only sources of metrics */
    double elapsed;    /* of the longest thread or stream */
    rf_strings hosts;
    rf_strings names;
} rf_location_table;

void rf_location_table_release(rf_location_table *location_table);

/* How many locations have any value. */
size_t rf_location_table_population(const rf_location_table *location_table);
size_t rf_location_table_device_population(const rf_location_table *location_table,
                                           rf_device device);

/* Whether both threads and GPU streams have values. */
bool rf_location_table_has_both_devices(const rf_location_table *location_table);

/* The device that a run's totals are of: the CPU, unless only GPU streams have values. */
rf_device rf_location_table_main_device(const rf_location_table *location_table);

/* How many locations are of a kind, and how many are `main` or `thread`. */
size_t rf_location_table_count(const rf_location_table *location_table, rf_location_kind kind);
size_t rf_location_table_thread_count(const rf_location_table *location_table);

/* How many locations are threads or GPU streams. */
static inline size_t rf_location_table_measured_count(const rf_location_table *location_table)
{
    return location_table->count - rf_location_table_count(location_table, RF_LOCATION_METRICS);
}

/* The location after the last one of the rank that `location` belongs to. */
size_t rf_location_table_rank_end(const rf_location_table *location_table, size_t location);

/* How many ranks have values and run the main program. A `rank_mean` is taken over these. */
size_t rf_location_table_compared_ranks(const rf_location_table *location_table);

/* A run of one rank has only its threads to compare and to cluster. */
bool rf_location_table_compares_threads(const rf_location_table *location_table);

/* Works out `rank_count` and `elapsed` from the locations, and gives threads their rank's host. */
void rf_location_table_finish(rf_location_table *location_table);

/* The number of a location, or -1 if the run has none such. */
int64_t rf_location_table_find(const rf_location_table *location_table, int32_t rank,
                               int32_t thread);

#endif
