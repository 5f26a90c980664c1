#include "model/deep_frames.h"

#include "base/units.h"

uint64_t rf_deep_frames_of_locations(const rf_profile *profile, const rf_ranges *ranks)
{
    uint32_t *depths = rf_tree_depths(&profile->tree);
    uint64_t count = 0;

    for (size_t i = 0; i < profile->location_count; i++) {
        const rf_location *location = &profile->locations[i];
        bool is_listed = !ranks || rf_ranges_contain(ranks, location->facts.rank);

        for (size_t entry = 0; is_listed && entry < location->tree.count; entry++) {
            count += rf_deep_frames(depths[location->tree.index[entry]]);
        }
    }
    free(depths);
    return count;
}

bool rf_deep_frames_check(uint64_t count, const char *output, const char *remedy, rf_error *error)
{
    return count <= RF_MAX_DEEP_FRAMES ||
           rf_fail(
               error,
               "%s repeats each call path whole, which here makes %s frames below depth %s, and "
               "the limit is %s; %s",
               output, rf_units_label_count((double)count).text,
               rf_units_label_count(RF_USUAL_DEPTH).text,
               rf_units_label_count(RF_MAX_DEEP_FRAMES).text, remedy);
}
