/* What Jumpshot draws: states, arrows and events, each on the line of a location. */
#ifndef RF_FORMATS_VIEWERS_SLOG2_DRAWABLE_H
#define RF_FORMATS_VIEWERS_SLOG2_DRAWABLE_H

#include "base/memory.h"

#include <stdint.h>

/* Numbered as in the file. */
typedef enum {
    RF_SLOG2_EVENT,
    RF_SLOG2_STATE,
    RF_SLOG2_ARROW,
} rf_slog2_shape;

/* The regions follow these, and the counters follow the regions. */
enum {
    RF_SLOG2_MESSAGE,
    RF_SLOG2_LONE_SEND,
    RF_SLOG2_LONE_RECEIVE,
    RF_SLOG2_FIRST_REGION,
};

typedef struct {
    double seconds[2]; /* an arrow's may fall; an event's are equal */
    union {
        double exclusive; /* of a state */
        double value;     /* of a reading */
        uint64_t bytes;   /* of a message, or its lone end */
    };
    uint32_t lines[2];
    uint32_t category : 30;
    uint32_t shape : 2;
    uint32_t detail; /* the depth of a state, or the tag of a message */
} rf_drawable;

_Static_assert(sizeof(rf_drawable) == 40, "drawables are hashed and compared as bytes");

static inline double rf_drawable_start(const rf_drawable *drawable)
{
    return RF_MIN(drawable->seconds[0], drawable->seconds[1]);
}

static inline double rf_drawable_end(const rf_drawable *drawable)
{
    return RF_MAX(drawable->seconds[0], drawable->seconds[1]);
}

#endif
