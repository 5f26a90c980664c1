#include "base/map.h"

#include "base/memory.h"

#include <string.h>

enum { FIRST_BITS = 4, SLOTS_PER_KEY = 3 };

void rf_map_release(rf_map *map)
{
    free(map->slots);
    *map = (rf_map){0};
}

void rf_map_reserve(rf_map *map, size_t count)
{
    rf_map old = *map;

    if (old.slots && count * SLOTS_PER_KEY <= old.capacity) {
        return;
    }
    map->shift = 64 - FIRST_BITS;
    while ((size_t)1 << (64 - map->shift) < count * SLOTS_PER_KEY) {
        map->shift--;
    }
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
    rf_map_reserve(map, map->count + 1);
    rf_map_slot *slot = rf_map_probe(map, key);

    map->count += slot->id == RF_NONE;
    *slot = (rf_map_slot){key, id};
}

/* Later keys of the same run of slots move up, so that no search stops at the hole. */
uint32_t rf_map_take(rf_map *map, uint64_t key)
{
    rf_map_slot *slot = map->slots ? rf_map_probe(map, key) : NULL;

    if (!slot || slot->id == RF_NONE) {
        return RF_NONE;
    }
    uint32_t id = slot->id;
    size_t mask = map->capacity - 1;
    size_t hole = (size_t)(slot - map->slots);

    for (size_t at = (hole + 1) & mask; map->slots[at].id != RF_NONE; at = (at + 1) & mask) {
        if (((at - rf_map_home(map, map->slots[at].key)) & mask) >= ((at - hole) & mask)) {
            map->slots[hole] = map->slots[at];
            hole = at;
        }
    }
    map->slots[hole] = (rf_map_slot){UINT64_MAX, RF_NONE};
    map->count--;
    return id;
}

uint32_t *rf_allocate_ids(size_t count)
{
    uint32_t *ids = rf_allocate(count, sizeof *ids);

    memset(ids, 0xFF, count * sizeof *ids);
    return ids;
}
