/* The functions and timers of a run, each known by its name and module. */
#ifndef RF_MODEL_REGIONS_H
#define RF_MODEL_REGIONS_H

#include "base/buffer.h"
#include "base/strings.h"

/* Ends the name of a region that was measured only until it proved too short and frequent. */
#define RF_THROTTLED_SUFFIX " [THROTTLED]"

typedef struct {
    const char *name;
    const char *module; /* the binary, in sampled inputs */
    const char *group;  /* such as MPI; several are joined by | */
    const char *file;
    int32_t line;  /* -1 if unknown */
    bool additive; /* false if its time repeats time that other regions hold */
} rf_region;

/* All zeros is an empty table. It owns all the strings. */
typedef struct {
    rf_region *items;
    size_t count;
    size_t capacity;
    rf_strings strings;
    rf_map by_name; /* of the first regions; the rest are added when one is sought */
} rf_regions;

void rf_regions_release(rf_regions *regions);

/* The region's id, new or not. Outer blanks are trimmed. */
uint32_t rf_regions_add(rf_regions *regions, rf_span name);
uint32_t rf_regions_add_in_module(rf_regions *regions, rf_span name, rf_span module);

/* Inputs may disagree about a region. What these keep does not depend on the order of the calls. */
void rf_regions_set_group(rf_regions *regions, uint32_t id, rf_span group);
void rf_regions_set_source(rf_regions *regions, uint32_t id, rf_span file, int32_t line);

/* Adds a region of another table, with all that is known about it. */
uint32_t rf_regions_import(rf_regions *regions, const rf_region *region);

/* Returns the id that each of the `others` has got, which the caller frees. */
uint32_t *rf_regions_import_all(rf_regions *regions, const rf_regions *others);

/* The first region of that name in any module, or RF_NONE. Takes linear time. */
uint32_t rf_regions_find(const rf_regions *regions, const char *name);

/*
 * Sorts bytewise by name, then module, dropping those whose `uses` is 0; `uses` may be NULL.
 * Returns the new id of each old one, which the caller frees.
 */
uint32_t *rf_regions_sort(rf_regions *regions, const uint64_t *uses);

/* Of a sorted table, for formats that have no modules: NAME, or NAME [MODULE] among namesakes. */
void rf_regions_print_unique_name(const rf_regions *regions, uint32_t id, rf_buffer *out);

void rf_regions_pack(const rf_regions *regions, rf_buffer *out);

/* Takes a packed table into this one; both are sorted. Returns new ids, as sorting does. */
uint32_t *rf_regions_join(rf_regions *regions, rf_span packed);

#endif
