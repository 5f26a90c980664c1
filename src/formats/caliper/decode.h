/* Turns the snapshots of a trace into events. */
#ifndef RF_FORMATS_CALIPER_DECODE_H
#define RF_FORMATS_CALIPER_DECODE_H

#include "formats/caliper/stream.h"
#include "formats/common/batch.h"

typedef struct {
    rf_batch batch;
    const rf_trace *trace;   /* its first communicator is the world */
    const uint32_t *regions; /* by node: the region that it begins or ends, or RF_NONE */
    int32_t rank;
    uint64_t start_time;   /* of the process */
    uint64_t last_time;    /* of the last event */
    uint32_t last_entered; /* RF_NONE once it was left */
} rf_caliper_decoder;

/* Adds the events of the stream's snapshot to the batch. */
void rf_caliper_decode(rf_caliper_decoder *decoder, const rf_caliper_stream *stream);

#endif
