/* The XXH3 hash. Its values never change between versions, so they may be stored. */
#ifndef RF_BASE_HASH_H
#define RF_BASE_HASH_H

#include <stddef.h>
#include <stdint.h>

uint64_t rf_hash(const void *data, size_t bytes, uint64_t seed);

#endif
