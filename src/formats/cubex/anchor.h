/* The definitions in a cubex file's anchor.xml. */
#ifndef RF_FORMATS_CUBEX_ANCHOR_H
#define RF_FORMATS_CUBEX_ANCHOR_H

#include "model/profile.h"

typedef struct {
    int32_t id;
    const char *name;
    const char *unit;
    const char *type;      /* INCLUSIVE, EXCLUSIVE, or a kind of formula */
    const char *data_type; /* such as UINT64 */
} rf_cube_metric;

typedef struct {
    int32_t column;
    int32_t rank;
    int32_t thread;
    const char *host;
    const char *name;
    const char *type; /* such as "thread" */
    const char
        *creator; /* the name of the process that a GPU's group of streams works for, or "" */
} rf_cube_location;

rf_location_kind rf_cubex_location_kind(const rf_cube_location *location);

/* All zeros is an empty anchor. The strings and regions belong to the profile. */
typedef struct {
    rf_metadata attributes;
    rf_cube_metric *metrics;
    size_t metric_count;
    size_t metric_capacity;
    rf_node *nodes; /* in pre-order; unlike in a tree, siblings may have one region */
    size_t node_count;
    size_t node_capacity;
    rf_cube_location *locations; /* by column; no two have one rank and thread */
    size_t location_count;
    size_t location_capacity;
} rf_cube_anchor;

/* Release the anchor even on failure. */
bool rf_cubex_anchor_parse(rf_cube_anchor *anchor, rf_span xml, rf_profile *profile,
                           rf_error *error);
void rf_cubex_anchor_release(rf_cube_anchor *anchor);

/* Cube's name for the first of these region groups that is a programming model, or "unknown". */
const char *rf_cubex_paradigm_of(const char *groups);

#endif
