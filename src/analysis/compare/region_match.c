#include "analysis/compare/region_match.h"

#include "analysis/compare/region_name.h"
#include "base/hash.h"
#include "base/memory.h"
#include "base/sort.h"

enum { WHOLE_PATH = 1000 };

/* One of the regions that share a stem, either known or of the run. */
typedef struct {
    const rf_region *region;
    rf_region_name parts;
    uint32_t id; /* in its own table */
    bool is_known;
    bool is_paired;
    uint64_t key; /* of what the present rule looks at */
} namesake;

typedef struct {
    namesake *items; /* those that are not paired yet */
    size_t count;
    size_t capacity;
    uint32_t *ids; /* the result */
} pairing;

/* What must be equal. Regions pair up, in order, if both sides have equally many that agree. */
typedef struct {
    int path_parts; /* how many of the last parts of the file's and the module's path */
    bool needs_line;
    bool needs_name;
} rule;

/* Lines come after order, since an edit may move one construct to the line that another had. */
static const rule rules[] = {
    {WHOLE_PATH},
    {WHOLE_PATH, true, true},
    {WHOLE_PATH, true},
    {WHOLE_PATH},
    {3},
    {3, true},
    {2},
    {2, true},
    {1},
    {1, true},
};

void rf_region_match_release(rf_region_match *match)
{
    rf_strings_release(&match->stems);
    free(match->latest);
    free(match->previous);
    *match = (rf_region_match){0};
}

static rf_span last_parts(rf_span path, int count)
{
    const char *start = rf_span_end(path);

    while (start > path.start && (start[-1] != '/' || --count > 0)) {
        start--;
    }
    return rf_span_between(start, rf_span_end(path));
}

static uint64_t key_of(const namesake *item, rule by)
{
    rf_span file = last_parts(item->parts.file, by.path_parts);
    rf_span module = last_parts(rf_span_of(item->region->module), by.path_parts);
    uint64_t key = rf_hash(file.start, file.length, by.needs_line ? (uint64_t)item->parts.line : 0);

    key = rf_hash(module.start, module.length, key);
    return by.needs_name ? rf_hash(item->region->name, strlen(item->region->name), key) : key;
}

static int compare_spans(rf_span a, rf_span b)
{
    int order = memcmp(a.start, b.start, RF_MIN(a.length, b.length));

    return order != 0 ? order : RF_COMPARE(a.length, b.length);
}

/* By key, the known ones last, and then as they stand in the program. */
static int compare_namesakes(const void *first, const void *second)
{
    const namesake *a = first;
    const namesake *b = second;
    int order = RF_COMPARE(a->key, b->key);

    order = order != 0 ? order : RF_COMPARE(a->is_known, b->is_known);
    order = order != 0 ? order : strcmp(a->region->module, b->region->module);
    order = order != 0 ? order : compare_spans(a->parts.file, b->parts.file);
    order = order != 0 ? order : RF_COMPARE(a->parts.line, b->parts.line);
    return order != 0 ? order : strcmp(a->region->name, b->region->name);
}

static void pair_by(pairing *self, rule by)
{
    namesake *items = self->items;
    size_t left = 0;

    for (size_t i = 0; i < self->count; i++) {
        items[i].key = key_of(&items[i], by);
    }
    rf_sort(items, self->count, sizeof *items, compare_namesakes);
    for (size_t first = 0, end = 0; first < self->count; first = end) {
        size_t known = 0;

        for (; end < self->count && items[end].key == items[first].key; end++) {
            known += items[end].is_known;
        }
        for (size_t i = first; 2 * known == end - first && i < first + known; i++) {
            self->ids[items[i].id] = items[i + known].id;
            items[i].is_paired = items[i + known].is_paired = true;
        }
    }
    for (size_t i = 0; i < self->count; i++) {
        if (!items[i].is_paired) {
            items[left++] = items[i];
        }
    }
    self->count = left;
}

static bool may_be_same(rf_span a, rf_span b)
{
    return a.length == 0 || b.length == 0 || compare_spans(a, b) == 0;
}

/* A library's name without its version. Empty for an executable, which builds name freely. */
static rf_span library_of(const rf_region *region)
{
    rf_span name = last_parts(rf_span_of(region->module), 1);
    const char *suffix = rf_span_find(name, ".so");

    if (suffix) {
        return rf_span_between(name.start, suffix);
    }
    /* Namesakes in traces have their source file as the module; the kernel's is in brackets. */
    return strcmp(region->module, region->file) == 0 || rf_span_starts_with(name, "[")
               ? name
               : rf_span_of("");
}

/* The last two are one function unless their places contradict that. */
static void pair_last(pairing *self)
{
    if (self->count != 2 || self->items[0].is_known == self->items[1].is_known) {
        return;
    }
    const namesake *own = &self->items[self->items[0].is_known];
    const namesake *known = &self->items[self->items[1].is_known];
    bool has_modules = *own->region->module && *known->region->module;

    if (may_be_same(last_parts(own->parts.file, 1), last_parts(known->parts.file, 1)) &&
        (!has_modules || compare_spans(library_of(own->region), library_of(known->region)) == 0)) {
        self->ids[own->id] = known->id;
    }
}

static void add_namesake(pairing *self, const rf_regions *regions, uint32_t id, bool is_known)
{
    const rf_region *region = &regions->items[id];

    RF_RESERVE(self->items, self->capacity, self->count + 1);
    self->items[self->count++] =
        (namesake){region, rf_region_name_parse(region->name), id, is_known};
}

static uint64_t *find_stems(rf_region_match *match, const rf_regions *regions)
{
    uint64_t *stems = rf_allocate(regions->count, sizeof *stems);

    for (size_t i = 0; i < regions->count; i++) {
        size_t count = match->stems.count;

        stems[i] = rf_strings_add(&match->stems, rf_region_name_parse(regions->items[i].name).stem);
        if (stems[i] == count) {
            RF_RESERVE(match->latest, match->latest_capacity, count + 1);
            match->latest[count] = RF_NONE;
        }
    }
    return stems;
}

static uint32_t *pair_all(const rf_region_match *match, const rf_regions *known,
                          const rf_regions *regions, const uint64_t *stems, bool is_sampled)
{
    uint32_t *order = rf_sort_order_ascending(stems, regions->count);
    pairing self = {.ids = rf_allocate_ids(regions->count)};

    for (size_t next = 0; next < regions->count;) {
        uint64_t stem = stems[order[next]];

        for (self.count = 0; next < regions->count && stems[order[next]] == stem; next++) {
            add_namesake(&self, regions, order[next], false);
        }
        if (match->latest[stem] == RF_NONE) {
            continue;
        }
        for (uint32_t id = match->latest[stem]; id != RF_NONE; id = match->previous[id]) {
            add_namesake(&self, known, id, true);
        }
        for (size_t i = is_sampled ? 1 : 0; self.count > 1 && i < RF_COUNT_OF(rules); i++) {
            pair_by(&self, rules[i]);
        }
        pair_last(&self);
    }
    free(self.items);
    free(order);
    return self.ids;
}

uint32_t *rf_region_match_import(rf_region_match *match, rf_regions *known,
                                 const rf_regions *regions, bool is_sampled)
{
    uint64_t *stems = find_stems(match, regions);
    uint32_t *ids = pair_all(match, known, regions, stems, is_sampled);

    for (size_t i = 0; i < regions->count; i++) {
        if (ids[i] != RF_NONE) {
            known->items[ids[i]].additive &= regions->items[i].additive;
            continue;
        }
        ids[i] = rf_regions_import(known, &regions->items[i]);
        RF_RESERVE(match->previous, match->previous_capacity, known->count);
        match->previous[ids[i]] = match->latest[stems[i]];
        match->latest[stems[i]] = ids[i];
    }
    free(stems);
    return ids;
}

uint32_t rf_region_match_find(const rf_regions *regions, const char *name)
{
    uint32_t exact = rf_regions_find(regions, name);
    rf_region_name wanted = rf_region_name_parse(name);
    uint32_t found = RF_NONE;
    size_t count = 0;

    for (uint32_t id = 0; exact == RF_NONE && id < regions->count; id++) {
        rf_region_name parts = rf_region_name_parse(regions->items[id].name);

        if (compare_spans(parts.stem, wanted.stem) == 0 &&
            may_be_same(last_parts(parts.file, 1), last_parts(wanted.file, 1))) {
            found = id;
            count++;
        }
    }
    return count == 1 ? found : exact;
}
