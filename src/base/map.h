/*
 * A hash table from 64-bit keys to 32-bit ids. Lookups are inline because replay does one for every
 * call.
 */
#ifndef RF_BASE_MAP_H
#define RF_BASE_MAP_H

#include <stddef.h>
#include <stdint.h>

/* The id that stands for "none". It cannot be stored in a map. */
#define RF_NONE UINT32_MAX

typedef struct {
    uint64_t key;
    uint32_t id;
} rf_map_slot;

/* All zeros is an empty map. */
typedef struct {
    rf_map_slot *slots;
    size_t capacity; /* a power of two */
    size_t count;
    unsigned shift;
} rf_map;

void rf_map_release(rf_map *map);
void rf_map_reserve(rf_map *map, size_t count);
void rf_map_put(rf_map *map, uint64_t key, uint32_t id);

/* Removes `key`. Returns its id, or RF_NONE if it was absent. */
uint32_t rf_map_take(rf_map *map, uint64_t key);

static inline uint64_t rf_map_pair(uint32_t high, uint32_t low)
{
    return (uint64_t)high << 32 | low;
}

/* Where the search for `key` starts. */
static inline size_t rf_map_home(const rf_map *map, uint64_t key)
{
    return (size_t)(((key ^ key >> 23) * UINT64_C(0x9E3779B97F4A7C15)) >> map->shift);
}

/* The slot that holds `key`, or the empty one where it belongs. */
static inline rf_map_slot *rf_map_probe(const rf_map *map, uint64_t key)
{
    size_t at = rf_map_home(map, key);

    while (map->slots[at].key != key && map->slots[at].id != RF_NONE) {
        at = (at + 1) & (map->capacity - 1);
    }
    return &map->slots[at];
}

/* RF_NONE if `key` is absent. */
static inline uint32_t rf_map_get(const rf_map *map, uint64_t key)
{
    return map->slots ? rf_map_probe(map, key)->id : RF_NONE;
}

/* Returns the id of `key`. A new key gets the next number, counting from 0. */
static inline uint32_t rf_map_number(rf_map *map, uint64_t key)
{
    uint32_t id = rf_map_get(map, key);

    if (id == RF_NONE) {
        id = (uint32_t)map->count;
        rf_map_put(map, key, id);
    }
    return id;
}

/* An array of `count` ids, all RF_NONE. The caller frees it. */
uint32_t *rf_allocate_ids(size_t count);

#endif
