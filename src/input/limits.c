#include "input/limits.h"

#include "base/limits.h"

static bool check_names(const rf_regions *regions, const char *path, rf_error *error)
{
    for (size_t i = 0; i < regions->count; i++) {
        if (strlen(regions->items[i].name) > RF_LONGEST_NAME) {
            return rf_fail(error,
                           "%s: a region's name has over %d bytes; look for a corrupt file, or "
                           "shorten the name",
                           path, RF_LONGEST_NAME);
        }
    }
    return true;
}

static bool check_rank(int32_t rank, const char *path, rf_error *error)
{
    return rank < RF_MAX_RANKS ||
           rf_fail(error, "%s: has rank %d, but ranks end at %d; look for a corrupt or stray file",
                   path, rank, RF_MAX_RANKS - 1);
}

static bool check_depth(const rf_tree *tree, const char *path, rf_error *error)
{
    if (tree->count <= RF_DEEPEST_CALL) {
        return true;
    }
    uint32_t *depths = rf_tree_depths(tree);
    uint32_t deepest = 0;

    for (size_t node = 0; node < tree->count; node++) {
        deepest = RF_MAX(deepest, depths[node]);
    }
    free(depths);
    return deepest < RF_DEEPEST_CALL ||
           rf_fail(error, "%s: calls are nested over %d deep; look for a corrupt file", path,
                   RF_DEEPEST_CALL);
}

bool rf_limits_check_profile(const rf_profile *profile, const char *path, rf_error *error)
{
    for (size_t i = 0; i < profile->location_count; i++) {
        if (!check_rank(profile->locations[i].facts.rank, profile->locations[i].source, error)) {
            return false;
        }
    }
    return check_names(&profile->regions, path, error) && check_depth(&profile->tree, path, error);
}

bool rf_limits_check_trace(const rf_trace *trace, const char *path, rf_error *error)
{
    for (size_t i = 0; i < trace->location_count; i++) {
        if (!check_rank(trace->locations[i].rank, path, error)) {
            return false;
        }
    }
    for (size_t i = 0; i < trace->communicator_count; i++) {
        const rf_communicator *each = &trace->communicators[i];

        for (size_t member = 0; each->original == i && member < each->member_count; member++) {
            if (!check_rank(each->members[member], path, error)) {
                return false;
            }
        }
    }
    return check_names(&trace->regions, path, error);
}
