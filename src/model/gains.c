#include "model/gains.h"

#include "base/memory.h"

#include <string.h>

static const char *const names[] = {
    [RF_REMEDY_NONE] = "none",
    [RF_REMEDY_BALANCE] = "balance",
    [RF_REMEDY_HALVE] = "halve",
    [RF_REMEDY_BALANCE_ALL] = "balance_all",
    [RF_REMEDY_PARALLELIZE] = "parallelize",
    [RF_REMEDY_NO_LOCKS] = "no_locks",
    [RF_REMEDY_IDEAL_NETWORK] = "ideal_network",
};

const rf_gain *rf_gains_find(const rf_gains *gains, rf_remedy remedy)
{
    for (const rf_gain *gain = gains->items; gain < gains->items + gains->count; gain++) {
        if (gain->remedy.kind == remedy.kind && gain->remedy.region == remedy.region &&
            gain->remedy.is_inclusive == remedy.is_inclusive) {
            return gain;
        }
    }
    return NULL;
}

const char *rf_gains_remedy_name(rf_remedy_kind kind)
{
    return names[kind];
}

rf_remedy_kind rf_gains_remedy_from_name(const char *name)
{
    for (size_t i = 0; i < RF_COUNT_OF(names); i++) {
        if (strcmp(name, names[i]) == 0) {
            return (rf_remedy_kind)i;
        }
    }
    return RF_REMEDY_NONE;
}
