/*
 * The limit on output that spells out every call path. Its size grows with the square of the
 * depth, so only frames below a usual depth count, and a wide tree is never refused.
 */
#ifndef RF_MODEL_DEEP_FRAMES_H
#define RF_MODEL_DEEP_FRAMES_H

#include "base/error.h"
#include "base/ranges.h"
#include "model/profile.h"

#include <stdint.h>

enum { RF_USUAL_DEPTH = 1000, RF_MAX_DEEP_FRAMES = 10000000 };

/* How many frames of a call path count towards the limit. A root has depth 0. */
static inline uint32_t rf_deep_frames(uint32_t depth)
{
    return depth < RF_USUAL_DEPTH ? 0 : depth + 1 - RF_USUAL_DEPTH;
}

/* Counts each call path on each of this process's locations of `ranks`, which may be NULL for all.
 */
uint64_t rf_deep_frames_of_locations(const rf_profile *profile, const rf_ranges *ranks);

#define RF_FOLD_OR "cut the recursion with --fold REGION, or "

/* Fails if `count` passes the limit. */
bool rf_deep_frames_check(uint64_t count, const char *output, const char *remedy, rf_error *error);

#endif
