/* What a profile's metadata says about the selections that were applied to it. */
#ifndef RF_MODEL_SELECTION_RECORD_H
#define RF_MODEL_SELECTION_RECORD_H

#include "model/profile.h"

/* Its value is the options, as they would be typed. */
#define RF_SELECTION_KEY "rankfold selection"

/* What a selection took away, so that no later analysis of the result relies on it. */
typedef enum {
    RF_LACKS_REST = 1 << 0,       /* the profile is a part of the run */
    RF_LACKS_CALLS = 1 << 1,      /* some calls are in the values of their callers, uncounted */
    RF_LACKS_ACTIVITIES = 1 << 2, /* the regions do not tell all time in MPI or OpenMP from work */
    RF_LACKS_WORKERS = 1 << 3,    /* threads are missing that shared the work of their rank */
    RF_LACKS_PATHS = 1 << 4, /* call paths were cut, and the flat values are sums of what is left */
} rf_lack;

/* Adds the options, and the rf_lack bits, to what earlier selections have recorded. */
void rf_selection_record_add(rf_profile *profile, const char *options, unsigned lacks);

/* The same for the metadata of one location. The texts are kept in `strings`. */
void rf_selection_record_add_to(rf_metadata *metadata, rf_strings *strings, const char *options,
                                unsigned lacks);

/* The options of all selections, or "". */
const char *rf_selection_record_options(const rf_profile *profile);

/* Whether the profile has any of the rf_lack bits. */
bool rf_selection_record_lacks(const rf_profile *profile, unsigned lacks);

#endif
