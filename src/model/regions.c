#include "model/regions.h"

#include "base/hash.h"
#include "base/memory.h"
#include "base/sort.h"
#include "base/utf8.h"

void rf_regions_release(rf_regions *regions)
{
    free(regions->items);
    rf_strings_release(&regions->strings);
    rf_map_release(&regions->by_name);
    *regions = (rf_regions){0};
}

uint32_t rf_regions_add(rf_regions *regions, rf_span name)
{
    return rf_regions_add_in_module(regions, name, rf_span_of(""));
}

/* Most regions have no module and no file, which is not worth a search. */
static const char *keep(rf_regions *regions, rf_span text)
{
    return text.length > 0 ? rf_strings_keep(&regions->strings, text) : "";
}

/* Regions whose hashes collide take the following keys. `key` ends at the first free one. */
static uint32_t look_up(const rf_regions *regions, rf_span name, const char *module, uint64_t *key)
{
    uint64_t seed = *module ? rf_hash(module, strlen(module), 0) : 0;

    for (*key = rf_hash(name.start, name.length, seed);; ++*key) {
        uint32_t id = rf_map_get(&regions->by_name, *key);

        if (id == RF_NONE || (rf_span_is(name, regions->items[id].name) &&
                              strcmp(module, regions->items[id].module) == 0)) {
            return id;
        }
    }
}

/* For a region whose strings the table holds. */
static uint32_t append(rf_regions *regions, rf_region region)
{
    RF_RESERVE(regions->items, regions->capacity, regions->count + 1);
    regions->items[regions->count] = region;
    return (uint32_t)regions->count++;
}

/* For a name that is trimmed, valid and new. */
static uint32_t add_new(rf_regions *regions, rf_span name, const char *kept_module)
{
    rf_region region = {
        .name = rf_strings_store(&regions->strings, name).start,
        .module = kept_module,
        .group = "",
        .file = "",
        .line = -1,
        .additive = true,
    };

    return append(regions, region);
}

static void complete_index(rf_regions *regions)
{
    rf_map_reserve(&regions->by_name, regions->count);
    for (uint32_t id = (uint32_t)regions->by_name.count; id < regions->count; id++) {
        uint64_t key;

        look_up(regions, rf_span_of(regions->items[id].name), regions->items[id].module, &key);
        rf_map_put(&regions->by_name, key, id);
    }
}

/* For a name that is trimmed and valid. */
static uint32_t add(rf_regions *regions, rf_span name, rf_span module)
{
    const char *kept_module = keep(regions, module);
    uint64_t key;

    complete_index(regions);
    uint32_t id = look_up(regions, name, kept_module, &key);

    if (id == RF_NONE) {
        id = add_new(regions, name, kept_module);
        rf_map_put(&regions->by_name, key, id);
    }
    return id;
}

uint32_t rf_regions_add_in_module(rf_regions *regions, rf_span name, rf_span module)
{
    name = rf_span_trim(name);
    if (!rf_utf8_is_valid(name)) {
        name = rf_span_of(keep(regions, name));
    }
    return add(regions, name, module);
}

/* Known before unknown, then bytewise. */
static int compare_known(const char *a, const char *b)
{
    return *a && *b ? strcmp(a, b) : RF_COMPARE(*a == '\0', *b == '\0');
}

void rf_regions_set_group(rf_regions *regions, uint32_t id, rf_span group)
{
    const char *kept = keep(regions, group);

    if (compare_known(kept, regions->items[id].group) < 0) {
        regions->items[id].group = kept;
    }
}

void rf_regions_set_source(rf_regions *regions, uint32_t id, rf_span file, int32_t line)
{
    rf_region *region = &regions->items[id];
    const char *kept = keep(regions, file);
    int order = compare_known(kept, region->file);

    /* As unsigned, an unknown line comes last. */
    if (order < 0 || (order == 0 && (uint32_t)line < (uint32_t)region->line)) {
        region->file = kept;
        region->line = line;
    }
}

void rf_regions_set_role(rf_regions *regions, uint32_t id, uint8_t role)
{
    regions->items[id].role = RF_MAX(regions->items[id].role, role);
}

static void take_facts(rf_regions *regions, uint32_t id, const rf_region *other)
{
    if (strcmp(other->group, regions->items[id].group) != 0) {
        rf_regions_set_group(regions, id, rf_span_of(other->group));
    }
    rf_regions_set_source(regions, id, rf_span_of(other->file), other->line);
    rf_regions_set_role(regions, id, other->role);
    regions->items[id].additive &= other->additive;
}

uint32_t rf_regions_import(rf_regions *regions, const rf_region *region)
{
    uint32_t id = add(regions, rf_span_of(region->name), rf_span_of(region->module));

    take_facts(regions, id, region);
    return id;
}

static uint32_t import_new(rf_regions *regions, const rf_region *region)
{
    uint32_t id =
        add_new(regions, rf_span_of(region->name), keep(regions, rf_span_of(region->module)));

    take_facts(regions, id, region);
    return id;
}

uint32_t *rf_regions_import_all(rf_regions *regions, const rf_regions *others)
{
    uint32_t *ids = rf_allocate_ids(others->count);
    bool are_new = regions->count == 0;

    for (size_t i = 0; i < others->count; i++) {
        ids[i] = are_new ? import_new(regions, &others->items[i])
                         : rf_regions_import(regions, &others->items[i]);
    }
    return ids;
}

uint32_t rf_regions_find(const rf_regions *regions, const char *name)
{
    for (uint32_t id = 0; id < regions->count; id++) {
        if (strcmp(regions->items[id].name, name) == 0) {
            return id;
        }
    }
    return RF_NONE;
}

static int compare_regions(const rf_region *a, const rf_region *b)
{
    int order = strcmp(a->name, b->name);

    return order != 0 ? order : strcmp(a->module, b->module);
}

static int compare_ids(const void *context, uint32_t a, uint32_t b)
{
    const rf_region *items = context;

    return compare_regions(&items[a], &items[b]);
}

uint32_t *rf_regions_sort(rf_regions *regions, const uint64_t *uses)
{
    uint32_t *order = rf_sort_order(regions->count, compare_ids, regions->items);
    uint32_t *new_ids = rf_allocate_ids(regions->count);
    rf_region *sorted = rf_allocate(regions->count, sizeof *sorted);
    uint32_t kept = 0;
    bool has_changed = false;

    for (size_t i = 0; i < regions->count; i++) {
        if (!uses || uses[order[i]] > 0) {
            new_ids[order[i]] = kept;
            sorted[kept++] = regions->items[order[i]];
        }
        has_changed |= new_ids[order[i]] != order[i];
    }
    free(order);
    free(regions->items);
    regions->items = sorted;
    regions->capacity = regions->count;
    regions->count = kept;
    if (has_changed) {
        rf_map_release(&regions->by_name);
    }
    return new_ids;
}

void rf_regions_print_unique_name(const rf_regions *regions, uint32_t id, rf_buffer *out)
{
    const rf_region *region = &regions->items[id];
    bool has_namesake = (id > 0 && strcmp(region[-1].name, region->name) == 0) ||
                        (id + 1 < regions->count && strcmp(region[1].name, region->name) == 0);

    rf_buffer_append_text(out, region->name);
    if (has_namesake && *region->module) {
        rf_buffer_print(out, " [%s]", region->module);
    }
}

void rf_regions_pack(const rf_regions *regions, rf_buffer *out)
{
    for (size_t id = 0; id < regions->count; id++) {
        const rf_region *region = &regions->items[id];

        rf_pack_text(out, region->name);
        rf_pack_text(out, region->module);
        rf_pack_text(out, region->group);
        rf_pack_text(out, region->file);
        rf_pack_integer(out, region->line);
        rf_pack_integer(out, region->additive);
        rf_pack_integer(out, region->role);
    }
}

static rf_region unpack_region(rf_span *packed)
{
    rf_region region;

    region.name = rf_unpack_text(packed);
    region.module = rf_unpack_text(packed);
    region.group = rf_unpack_text(packed);
    region.file = rf_unpack_text(packed);
    region.line = (int32_t)rf_unpack_integer(packed);
    region.additive = rf_unpack_integer(packed);
    region.role = (uint8_t)rf_unpack_integer(packed);
    return region;
}

uint32_t *rf_regions_join(rf_regions *regions, rf_span packed)
{
    rf_region *own = regions->items;
    size_t own_count = regions->count;
    uint32_t *new_ids = rf_allocate_ids(own_count);
    size_t next = 0;

    *regions = (rf_regions){.strings = regions->strings, .by_name = regions->by_name};
    RF_RESERVE(regions->items, regions->capacity, own_count);
    while (packed.length > 0) {
        rf_region other = unpack_region(&packed);
        int order = 1;

        for (; next < own_count && (order = compare_regions(&own[next], &other)) < 0; next++) {
            new_ids[next] = append(regions, own[next]);
        }
        if (order == 0) {
            new_ids[next] = append(regions, own[next]);
            take_facts(regions, new_ids[next++], &other);
        } else {
            import_new(regions, &other);
        }
    }
    for (; next < own_count; next++) {
        new_ids[next] = append(regions, own[next]);
    }
    if (regions->count > own_count) {
        rf_map_release(&regions->by_name);
    }
    free(own);
    return new_ids;
}
