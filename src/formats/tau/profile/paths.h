/* Makes a location's call tree from TAU's path rows, which have no roots and may be cut short. */
#ifndef RF_FORMATS_TAU_PROFILE_PATHS_H
#define RF_FORMATS_TAU_PROFILE_PATHS_H

#include "model/profile.h"

typedef struct {
    uint32_t region;       /* of a path: its last */
    uint32_t first_region; /* of a flat row: the region by which paths name it */
    uint32_t node;         /* the path as written, in the profile's tree; RF_NONE if flat */
    uint32_t length;       /* 0 for a row to ignore */
    bool additive;
} rf_tau_row;

/* Scratch space, kept from one location to the next. */
typedef struct rf_tau_paths rf_tau_paths;

rf_tau_paths *rf_tau_paths_create(rf_profile *profile);
void rf_tau_paths_destroy(rf_tau_paths *paths);

/* `rows` has an item for each entry of `measured`. `depth` is TAU_CALLPATH_DEPTH, or 0. */
void rf_tau_paths_build(rf_tau_paths *paths, const rf_tau_row *rows, const rf_values *measured,
                        size_t depth, rf_location *location);

/*
 * Like rf_tau_paths_build(), for rows that rankfold wrote from a tree of that kind, whose paths are
 * all whole.
 */
void rf_tau_paths_restore(rf_tau_paths *paths, const rf_tau_row *rows, const rf_values *measured,
                          rf_tree_kind kind, rf_location *location);

#endif
