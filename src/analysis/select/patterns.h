/* How users name sets of regions. */
#ifndef RF_ANALYSIS_SELECT_PATTERNS_H
#define RF_ANALYSIS_SELECT_PATTERNS_H

#include "base/log.h"
#include "model/regions.h"

/*
 * Each is a whole name, a name without its (...), or a pattern as in the shell; after "module:" it
 * is one for the module. One that fits no region as a whole is read as a list of those, between
 * commas.
 */
typedef struct {
    const char **items;
    size_t count;
} rf_patterns;

/*
 * Returns for each region whether a pattern fits it, which the caller frees; NULL without patterns.
 * Warns of patterns that fit nothing.
 */
bool *rf_patterns_mark(rf_patterns patterns, const rf_regions *regions, rf_log *log);

/* The same for the regions that `include` lacks, unless it is empty, or that `exclude` has. */
bool *rf_patterns_mark_dropped(rf_patterns include, rf_patterns exclude, const rf_regions *regions,
                               rf_log *log);

bool rf_patterns_fit_any(rf_patterns patterns, const rf_regions *regions);

/* The name that a word which fits nothing may stand for, or NULL. */
const char *rf_patterns_nearest_name(const rf_regions *regions, const char *word);

#endif
