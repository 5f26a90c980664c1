#include "model/region_role.h"

#include "base/memory.h"

static const char *const names[] = {
    [RF_ROLE_PARALLEL] = "parallel",
    [RF_ROLE_CRITICAL] = "critical",
    [RF_ROLE_BARRIER] = "barrier",
    [RF_ROLE_IMPLICIT_BARRIER] = "implicit barrier",
};

const char *rf_region_role_name(uint8_t role)
{
    return role < RF_COUNT_OF(names) && names[role] ? names[role] : "";
}

uint8_t rf_region_role_from_name(const char *name)
{
    for (size_t role = 0; *name && role < RF_COUNT_OF(names); role++) {
        if (names[role] && strcmp(name, names[role]) == 0) {
            return (uint8_t)role;
        }
    }
    return RF_ROLE_UNKNOWN;
}
