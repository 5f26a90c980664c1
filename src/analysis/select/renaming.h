/* The rules of --rename, and what they make of a table of regions. */
#ifndef RF_ANALYSIS_SELECT_RENAMING_H
#define RF_ANALYSIS_SELECT_RENAMING_H

#include "comm/context.h"
#include "model/regions.h"

/* The first rule whose expression is found in a name replaces all of it. All zeros has no rule. */
typedef struct {
    struct rf_rename_rule *rules;
    size_t count;
} rf_renaming;

/* Adds the rule REGEX=NAME, whose text must outlive it. A bad one is a usage error. */
bool rf_renaming_add(rf_renaming *renaming, const char *text, rf_error *error);
void rf_renaming_release(rf_renaming *renaming);

/*
 * Fills the empty table `renamed`, sorted. Regions with a name that a rule gave are one, whatever
 * their modules. Returns the new id of each old one, which the caller frees.
 */
uint32_t *rf_renaming_apply(const rf_renaming *renaming, const rf_regions *regions,
                            rf_regions *renamed);

/*
 * Whether the analyses take each region for the same kind of thing under its new name. Over the
 * tables of all processes, the answer does not depend on which has which region.
 */
bool rf_renaming_keeps_meanings(const rf_renaming *renaming, const rf_regions *regions);

/* Collective. Warns of the rules that fit no region of any process. */
void rf_renaming_warn_of_unused(const rf_context *context, const rf_renaming *renaming,
                                const rf_regions *regions);

#endif
