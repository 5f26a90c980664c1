#include "analysis/findings/finder.h"

#include "base/memory.h"

#define MIN_SECONDS 1e-3
#define MIN_SAMPLES 20

bool rf_finder_matters(const rf_finder *finder, double seconds, double min_share)
{
    return seconds >= MIN_SECONDS && seconds >= MIN_SAMPLES * finder->workload.sample_seconds &&
           seconds >= min_share * finder->workload.measured;
}

rf_draft *rf_finder_add(rf_finder *finder, const char *kind, double bound, uint32_t region,
                        int32_t rank)
{
    RF_RESERVE(finder->drafts, finder->capacity, finder->count + 1);
    finder->drafts[finder->count] = (rf_draft){kind, bound, region, rank};
    return &finder->drafts[finder->count++];
}
