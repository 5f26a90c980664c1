/* Turns one location's records into events. */
#ifndef RF_FORMATS_TAU_TRACE_DECODE_H
#define RF_FORMATS_TAU_TRACE_DECODE_H

#include "formats/common/batch.h"
#include "formats/tau/trace/meanings.h"
#include "formats/tau/trace/records.h"
#include "formats/tau/trace/unwrap.h"

/* The caller creates the `unwrapper` and zeroes the rest. One is reused for many locations. */
typedef struct {
    rf_batch batch;
    rf_trace_location *location;
    rf_tau_unwrapper unwrapper;

    const rf_tau_meanings *meanings;
    rf_tau_meaning *by_id;
    size_t id_count;

    /* These track the progress through the three records of a user event. */
    rf_tau_record opening;
    int records_seen;

    uint64_t last_record_time;
    uint64_t undefined_records;
    int64_t addressed_ranks;    /* of all locations so far, as in rf_trace */
    uint64_t foreign_records;   /* of another location, and not messages */
    uint64_t ownerless_records; /* one-sided messages whose rank is not known */
    bool has_closed;
    bool has_ended; /* as a run that was not killed does */
} rf_tau_decoder;

void rf_tau_decoder_release(rf_tau_decoder *decoder);

/* The caller has started the batch. `meanings` must outlive the decoder. */
void rf_tau_decoder_start(rf_tau_decoder *decoder, const rf_tau_meanings *meanings,
                          rf_trace_location *location);

void rf_tau_decode(rf_tau_decoder *decoder, const rf_tau_record *records, size_t count);

/* False if the sink failed. */
bool rf_tau_decoder_finish(rf_tau_decoder *decoder);

#endif
