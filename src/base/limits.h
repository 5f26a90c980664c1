/* What no real run comes near, and a corrupt file soon exceeds. docs/limits.md states these. */
#ifndef RF_BASE_LIMITS_H
#define RF_BASE_LIMITS_H

#include "base/memory.h"

#include <stdint.h>

enum {
    RF_MOST_RANKS = 1 << 24,
    RF_LONGEST_NAME = 1000000, /* bytes */
    RF_DEEPEST_CALL = 1000000,
};

static inline uint64_t rf_most_unpacked_bytes(uint64_t packed_bytes)
{
    /* Profiles and traces compress 5 to 50 times; zeros compress 1,000 times. */
    enum { MOST_GROWTH = 200, BYTES_ALWAYS_ALLOWED = 256000000 };

    return RF_MAX(MOST_GROWTH * packed_bytes, BYTES_ALWAYS_ALLOWED);
}

#define RF_UNPACKS_TOO_FAR \
    "it unpacks to over 200 times its size (if that is right, unpack it with gunzip)"

#endif
