#include "model/comparison.h"

#include <stdlib.h>

#define MAX_UNMATCHED_SHARE 0.10

const char *rf_comparison_verdict_name(rf_verdict verdict)
{
    static const char *const names[] = {
        [RF_UNCHANGED] = "same", [RF_FASTER] = "faster",     [RF_SLOWER] = "slower",
        [RF_NEW] = "new",        [RF_VANISHED] = "vanished", [RF_LOWER] = "lower",
        [RF_HIGHER] = "higher",
    };

    return names[verdict];
}

const char *rf_comparison_reason_text(rf_reason reason)
{
    static const char *const texts[] = {
        [RF_REASON_NONE] = "",
        [RF_REASON_THRESHOLD] = "within the threshold",
        [RF_REASON_SMALL_SHARE] = "too small a share",
        [RF_REASON_NOT_ADDITIVE] = "repeats other rows",
        [RF_REASON_FEW_SAMPLES] = "too few samples",
        [RF_REASON_SAMPLING_NOISE] = "within sampling noise",
        [RF_REASON_RUN_NOISE] = "within the runs' noise",
        [RF_REASON_UNSAMPLED] = "mostly without samples",
        [RF_REASON_NO_LONGER] = "not felt in the total",
        [RF_REASON_SLOWEST_RANK] = "on the slowest rank",
    };

    return texts[reason];
}

bool rf_comparison_is_poorly_matched(const rf_comparison *comparison)
{
    return comparison->vanished_share >= MAX_UNMATCHED_SHARE &&
           comparison->new_share >= MAX_UNMATCHED_SHARE;
}

void rf_comparison_release(rf_comparison *comparison)
{
    rf_series_release(&comparison->series);
    free(comparison->regions);
    free(comparison->nodes);
    *comparison = (rf_comparison){0};
}
