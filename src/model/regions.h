/* The functions and timers of a run, each known by its name and module. */
#ifndef RF_MODEL_REGIONS_H
#define RF_MODEL_REGIONS_H

#include "base/buffer.h"
#include "base/strings.h"

/* Ends the name of a region that was measured only until it proved too short and frequent. */
#define RF_THROTTLED_SUFFIX " [THROTTLED]"

/* Numbered as OTF2_RegionRole, whose other values also occur. MPI_Barrier is a barrier too. */
enum {
    RF_ROLE_UNKNOWN = 0,
    RF_ROLE_FUNCTION = 1,
    RF_ROLE_PARALLEL = 5,
    RF_ROLE_CRITICAL = 12,
    RF_ROLE_BARRIER = 15,
    RF_ROLE_IMPLICIT_BARRIER = 16,
};

typedef struct {
    const char *name;
    const char *module; /* the binary, in sampled inputs */
    const char *group;  /* such as MPI; several are joined by | */
    const char *file;
    int32_t line;  /* -1 if unknown */
    bool additive; /* false if its time repeats time that other regions hold */
    uint8_t role;  /* which construct it is, where the input says so */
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

/* These return the region's id, adding the region if it is new. Outer blanks are trimmed. */
uint32_t rf_regions_add(rf_regions *regions, rf_span name);
uint32_t rf_regions_add_in_module(rf_regions *regions, rf_span name, rf_span module);

/*
 * These record facts about a region. If inputs disagree, the value that is kept does not depend on
 * the order of the calls.
 */
void rf_regions_set_group(rf_regions *regions, uint32_t id, rf_span group);
void rf_regions_set_source(rf_regions *regions, uint32_t id, rf_span file, int32_t line);
void rf_regions_set_role(rf_regions *regions, uint32_t id, uint8_t role);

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

/*
 * Appends NAME, or NAME [MODULE] if several regions have that name. It is for formats without
 * modules, and needs a sorted table.
 */
void rf_regions_print_unique_name(const rf_regions *regions, uint32_t id, rf_buffer *out);

void rf_regions_pack(const rf_regions *regions, rf_buffer *out);

/*
 * Merges a packed table into this one; both must be sorted. It returns the new id of each old one,
 * as rf_regions_sort() does.
 */
uint32_t *rf_regions_join(rf_regions *regions, rf_span packed);

#endif
