/*
 * Turns tallies into the locations of a profile. Which event is the main one, and so what the
 * metrics are called, is known only when all processes have read their files.
 */
#ifndef RF_FORMATS_SAMPLES_COMMON_SAMPLE_STORE_H
#define RF_FORMATS_SAMPLES_COMMON_SAMPLE_STORE_H

#include "comm/comm.h"
#include "formats/samples/common/sample_tally.h"

typedef struct {
    rf_profile *profile;
    size_t first_location;
    rf_strings events;
    double *totals; /* the samples of each event */
    size_t total_capacity;
} rf_sample_store;

rf_sample_store rf_sample_store_begin(rf_profile *profile);

/* Adds a location for each thread, or one without values if there is none. */
void rf_sample_store_add(rf_sample_store *store, const rf_sample_tally *tally, int32_t rank,
                         const char *source);

/*
 * Collective. Chooses the main event over all processes, names the metrics accordingly, and
 * releases the store.
 */
void rf_sample_store_finish(const rf_comm *comm, rf_sample_store *store);

#endif
