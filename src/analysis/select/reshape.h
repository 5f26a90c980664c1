/*
 * Changes the call tree of a profile, with its values and waits. Each function returns whether the
 * regions still tell what each piece of time was: work, MPI or OpenMP.
 */
#ifndef RF_ANALYSIS_SELECT_RESHAPE_H
#define RF_ANALYSIS_SELECT_RESHAPE_H

#include "model/profile.h"

/* The root that holds the values of dropped regions that have no caller left. */
#define RF_EXCLUDED_REGION "[excluded]"

/* Each is by region, and may be NULL. */
typedef struct {
    const bool *roots;   /* only what runs in their outermost calls is kept */
    const bool *folded;  /* all below them becomes their exclusive value */
    const bool *dropped; /* their exclusive values go to their callers, and their callees move up */
} rf_reshape_marks;

/* Local, for a unified profile. It has no flat values until rf_unify_profile_tree() is called. */
bool rf_reshape_prune(rf_profile *profile, rf_reshape_marks marks);

/*
 * Local. Takes over `renamed`, in which region r is new_ids[r]. The tree is then no longer unified,
 * if it was.
 */
bool rf_reshape_rename(rf_profile *profile, bool is_unified, rf_regions *renamed,
                       const uint32_t *new_ids);

#endif
