/* Converts between a region's group and name, and OTF2's paradigms and roles. */
#ifndef RF_FORMATS_OTF2_PARADIGMS_H
#define RF_FORMATS_OTF2_PARADIGMS_H

#include "model/regions.h"

#include <otf2/otf2.h>

/* Returns the group of the paradigm's regions, or "" if it has none. */
const char *rf_otf2_paradigm_name(OTF2_Paradigm paradigm);

/*
 * Finds the class of a paradigm that is a kind of parallelism, which an archive must define. It
 * returns false for other paradigms.
 */
bool rf_otf2_find_paradigm_class(OTF2_Paradigm paradigm, OTF2_ParadigmClass *class);

OTF2_Paradigm rf_otf2_paradigm_of(const rf_region *region);
OTF2_RegionRole rf_otf2_role_of(const rf_region *region);

#endif
