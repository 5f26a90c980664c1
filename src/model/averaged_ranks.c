#include "model/averaged_ranks.h"

#include "base/number.h"

size_t rf_averaged_ranks_of(const rf_profile *profile)
{
    const char *text = rf_metadata_get(&profile->metadata, RF_AVERAGED_RANKS_KEY);
    int32_t count;

    return rf_number_parse_index(rf_span_of(text), &count) && count > 1 ? (size_t)count : 0;
}

size_t rf_averaged_ranks_run_size(const rf_summary *summary)
{
    size_t averaged = rf_averaged_ranks_of(&summary->profile);

    return averaged > 0 ? averaged : summary->location_table.rank_count;
}
