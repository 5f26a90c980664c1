/* SplitMix64. Unlike the C library's generators, it gives the same numbers on every system. */
#ifndef GENERATE_RANDOM_H
#define GENERATE_RANDOM_H

#include <stdint.h>

struct random {
    uint64_t state;
};

/* Each use has a stream of its own, so that changing one leaves the others as they were. */
enum random_use { RANDOM_TREE, RANDOM_WALK, RANDOM_NOISE, RANDOM_IDS };

static inline uint64_t random_next(struct random *random)
{
    random->state += 0x9e3779b97f4a7c15U;
    uint64_t bits = random->state;
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111ebU;
    return bits ^ (bits >> 31);
}

static inline struct random random_stream(uint64_t seed, enum random_use use, uint32_t rank)
{
    struct random mixer = {seed};
    mixer.state = random_next(&mixer) ^ ((uint64_t)use << 32 | rank);
    return (struct random){random_next(&mixer)};
}

/* A number from 0 to limit - 1. */
static inline uint32_t random_below(struct random *random, uint32_t limit)
{
    return (uint32_t)(((random_next(random) >> 32) * limit) >> 32);
}

/* The value, moved up or down by at most `percent`. */
static inline uint64_t random_near(struct random *random, uint64_t value, uint32_t percent)
{
    uint64_t ten_thousandths = 10000 - 100 * percent + random_below(random, 200 * percent + 1);
    return value * ten_thousandths / 10000;
}

#endif
