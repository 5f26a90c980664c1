/* The words for the roles of regions that the analyses use, as Cube and summaries spell them. */
#ifndef RF_MODEL_REGION_ROLE_H
#define RF_MODEL_REGION_ROLE_H

#include "model/regions.h"

/* Such as "implicit barrier". It is "" for a role that no analysis uses. */
const char *rf_region_role_name(uint8_t role);

/* RF_ROLE_UNKNOWN for any other word. */
uint8_t rf_region_role_from_name(const char *name);

#endif
