#include "base/map.h"

#include "base/memory.h"

#include <string.h>

enum { FIRST_BITS = 4, SLOTS_PER_KEY = 3 };

void rf_map_release(rf_map *map)
{
    free(map->slots);
    *map = (rf_map){0};
}

static void grow(rf_map *map)
{
    rf_map old = *map;

    map->shift = old.slots ? old.shift - 1 : 64 - FIRST_BITS;
    map->capacity = (size_t)1 << (64 - map->shift);
    map->slots = rf_allocate(map->capacity, sizeof *map->slots);
    memset(map->slots, 0xFF, map->capacity * sizeof *map->slots);
    for (size_t i = 0; old.slots && i < old.capacity; i++) {
        if (old.slots[i].id != RF_NONE) {
            *rf_map_probe(map, old.slots[i].key) = old.slots[i];
        }
    }
    free(old.slots);
}

void rf_map_put(rf_map *map, uint64_t key, uint32_t id)
{
    if (!map->slots || (map->count + 1) * SLOTS_PER_KEY > map->capacity) {
        grow(map);
    }
    rf_map_slot *slot = rf_map_probe(map, key);

    map->count += slot->id == RF_NONE;
    *slot = (rf_map_slot){key, id};
}

uint32_t *rf_allocate_ids(size_t count)
{
    uint32_t *ids = rf_allocate(count, sizeof *ids);

    memset(ids, 0xFF, count * sizeof *ids);
    return ids;
}
