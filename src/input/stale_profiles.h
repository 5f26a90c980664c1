/* Finds what an earlier run left among profiles that have been read, and takes it out. */
#ifndef RF_INPUT_STALE_PROFILES_H
#define RF_INPUT_STALE_PROFILES_H

#include "input/source_list.h"

/* All zeros means that nothing is stale. It is the same on every process. */
typedef struct {
    rf_map locations; /* by rf_location_key() */
    char *reason;
} rf_stale_profiles;

/*
 * Collective. Finds the locations that an earlier run left. `profile` holds what was read from
 * `sources`, and is not yet unified.
 */
rf_stale_profiles rf_stale_profiles_find(const rf_context *context, const rf_source_list *sources,
                                         const rf_profile *profile);

void rf_stale_profiles_release(rf_stale_profiles *stale);

/* Returns the sources without the files of stale locations. The caller frees the items. */
rf_source_list rf_stale_profiles_filter(const rf_stale_profiles *stale,
                                        const rf_source_list *sources);

/* Drops the stale locations that `profile` has, and lists all their files among its inputs. */
void rf_stale_profiles_drop(const rf_comm *comm, const rf_stale_profiles *stale,
                            const rf_source_list *sources, rf_profile *profile);

#endif
