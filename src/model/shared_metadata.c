#include "model/shared_metadata.h"

#include "base/memory.h"

void rf_shared_metadata_release(rf_shared_metadata **latest)
{
    while (*latest) {
        rf_shared_metadata *list = *latest;

        *latest = list->earlier;
        rf_metadata_release(&list->settings);
        free(list);
    }
}

static void add_list(rf_shared_metadata **latest, rf_metadata settings)
{
    *latest = rf_duplicate(&(rf_shared_metadata){settings, *latest}, 1, sizeof **latest);
}

/* Tools write their keys in one order, so it is enough to walk both lists once. */
static void split(const rf_metadata *all, const rf_metadata *known, rf_metadata *repeated,
                  rf_metadata *rest)
{
    RF_RESERVE(repeated->items, repeated->capacity, known->count);
    for (size_t i = 0, next = 0; i < all->count; i++) {
        rf_setting setting = all->items[i];
        const rf_setting *expected = next < known->count ? &known->items[next] : NULL;
        bool is_repeated = expected && rf_setting_compare(&setting, expected) == 0;

        rf_metadata_add(is_repeated ? repeated : rest, setting.key, setting.value);
        next += is_repeated || (expected && strcmp(setting.key, expected->key) == 0);
    }
}

/* The first value of a key counts, and which is first would be lost between two lists. */
static bool have_common_key(const rf_metadata *repeated, const rf_metadata *rest)
{
    rf_map keys = {0};
    bool is_found = false;

    for (size_t i = 0; i < rest->count; i++) {
        rf_map_put(&keys, (uintptr_t)rest->items[i].key, 0);
    }
    for (size_t i = 0; i < repeated->count; i++) {
        is_found |= rf_map_get(&keys, (uintptr_t)repeated->items[i].key) != RF_NONE;
    }
    rf_map_release(&keys);
    return is_found;
}

const rf_metadata *rf_shared_metadata_take(rf_shared_metadata **latest, rf_metadata *own)
{
    static const rf_metadata none = {0};
    const rf_metadata *known = *latest ? &(*latest)->settings : &none;
    rf_metadata repeated = {0};
    rf_metadata rest = {0};

    /* A worker thread records little, and must not displace the list of the main threads. */
    if (2 * own->count <= known->count) {
        return NULL;
    }
    split(own, known, &repeated, &rest);
    if (2 * repeated.count < own->count || have_common_key(&repeated, &rest)) {
        add_list(latest, *own);
        *own = none;
        rf_metadata_release(&repeated);
        rf_metadata_release(&rest);
        return &(*latest)->settings;
    }
    if (repeated.count < known->count) {
        add_list(latest, repeated);
    } else {
        rf_metadata_release(&repeated);
    }
    rf_metadata_release(own);
    *own = (rf_metadata){rf_reallocate(rest.items, rest.count, sizeof *rest.items), rest.count,
                         rest.count};
    return &(*latest)->settings;
}
