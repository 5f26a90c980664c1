/* A call with its start and end, as formats give it that keep no order of events. */
#ifndef RF_FORMATS_COMMON_SLICE_H
#define RF_FORMATS_COMMON_SLICE_H

#include <stdint.h>

/* The kind decides which event follows the slice's enter. */
typedef enum {
    RF_SLICE_CALL,
    RF_SLICE_STEP,
    RF_SLICE_LAUNCH,
    RF_SLICE_KERNEL,
    RF_SLICE_MEMORY_COPY,
    RF_SLICE_MEMORY_SET,
    RF_SLICE_READING, /* no call, but the value of a counter at `start` */
} rf_slice_kind;

typedef struct {
    int64_t start; /* in ticks, like `end`, which is not before it */
    int64_t end;
    union {
        uint64_t correlation; /* of a launch or of a GPU's work */
        uint64_t step;
        double reading;
    };
    uint32_t track; /* the reader's number for its thread or stream; later on, the location */
    uint32_t id;    /* the region, or the counter of a reading */
    uint32_t order; /* of slices with equal times, the lower one is the outer */
    uint32_t depth; /* from 1, where the input states the nesting; otherwise 0 */
    uint8_t kind;

    /* It is only a second record of the call around it, if that has its kind and correlation. */
    uint8_t may_repeat;

    /* The rest describes a collective of a process group. */
    uint8_t is_collective;
    uint8_t operation;
    uint32_t communicator;
    uint64_t bytes_sent;
    uint64_t bytes_received;
} rf_slice;

_Static_assert(sizeof(rf_slice) == 64, "every slice of a run is stored");

#endif
