#include "base/hash.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

uint64_t rf_hash(const void *data, size_t bytes, uint64_t seed)
{
    return bytes > 0 ? XXH3_64bits_withSeed(data, bytes, seed) : XXH3_64bits_withSeed("", 0, seed);
}
