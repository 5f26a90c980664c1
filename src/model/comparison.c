#include "model/comparison.h"

#include <stdlib.h>

const char *rf_verdict_name(rf_verdict verdict)
{
    static const char *const names[] = {
        [RF_UNCHANGED] = "same", [RF_FASTER] = "faster",     [RF_SLOWER] = "slower",
        [RF_NEW] = "new",        [RF_VANISHED] = "vanished",
    };

    return names[verdict];
}

void rf_comparison_release(rf_comparison *comparison)
{
    rf_series_release(&comparison->series);
    free(comparison->regions);
    free(comparison->nodes);
    *comparison = (rf_comparison){0};
}
