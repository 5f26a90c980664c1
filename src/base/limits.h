/*
 * Limits that no real run comes near, and that a corrupt file soon exceeds. docs/limits.md states
 * them.
 */
#ifndef RF_BASE_LIMITS_H
#define RF_BASE_LIMITS_H

#include "base/memory.h"

#include <stdint.h>

enum {
    RF_MAX_RANKS = 1 << 24,
    RF_LONGEST_NAME = 1000000, /* bytes */
    RF_DEEPEST_CALL = 1000000,
};

static inline uint64_t rf_limits_max_unpacked_bytes(uint64_t packed_bytes)
{
    /* Profiles and traces compress 5 to 50 times; zeros compress 1,000 times. */
    enum { MAX_GROWTH = 200, BYTES_ALWAYS_ALLOWED = 256000000 };

    return RF_MAX(MAX_GROWTH * packed_bytes, BYTES_ALWAYS_ALLOWED);
}

#define RF_UNPACKS_TOO_FAR \
    "it unpacks to over 200 times its size (if that is right, unpack it with gunzip)"

#endif
