/*
 * Checksums of what a trace or a profile holds, to compare an output with its input. They depend
 * neither on the format, nor on ids, nor on which process has which location.
 */
#ifndef RF_OUTPUT_CHECKSUMS_H
#define RF_OUTPUT_CHECKSUMS_H

#include "comm/comm.h"
#include "model/profile.h"
#include "model/trace.h"

/* Each has its own checksum, so that a message can name what differs. */
typedef enum {
    RF_CHECKSUM_LOCATIONS,
    RF_CHECKSUM_METRICS,
    RF_CHECKSUM_REGIONS,
    RF_CHECKSUM_EVENTS,
    RF_CHECKSUM_VALUES,
    RF_CHECKSUM_PATHS,
    RF_CHECKSUM_CORRECTION,
    RF_CHECKSUM_USER_EVENTS,
    RF_CHECKSUM_METADATA,
    RF_CHECKSUM_MESSAGES,
    RF_CHECKSUM_WAITS,
    RF_CHECKSUM_TIMELINE,
    RF_CHECKSUM_SAMPLES,
    RF_CHECKSUM_COUNT,
} rf_checksum_part;

/* All zeros is ready for use. */
typedef struct rf_checksums {
    uint64_t parts[RF_CHECKSUM_COUNT];
    uint64_t event_counts[RF_EVENT_KIND_COUNT];
    uint64_t uncompared_events; /* of kinds whose content no checksum covers */
    rf_map keys;                /* the hashes of all keys of metadata */
    rf_buffer own_keys;         /* those that this process found, until they are shared */

    /*
     * For an output, this points to the checksums of its input. Metadata with keys that the input
     * lacks is left out.
     */
    const struct rf_checksums *input;
} rf_checksums;

/*
 * Collective. Both give every process the checksums of the whole run. The first streams the events
 * once more.
 */
bool rf_checksums_of_trace(const rf_comm *comm, rf_trace *trace, rf_checksums *sums,
                           rf_error *error);
void rf_checksums_of_profile(const rf_comm *comm, const rf_profile *profile, rf_checksums *sums);

/* Appends to a list the parts in which an output differs from its input. */
void rf_checksums_list_differences(const rf_checksums *output, rf_buffer *list);

void rf_checksums_release(rf_checksums *sums);

#endif
