#include "analysis/unify/common_metadata.h"

typedef struct {
    rf_strings *strings;
    rf_metadata settings;
    bool has_voted; /* until then, nothing is ruled out */
} consensus;

static const rf_metadata none = {0};

/* Searches a sorted list from `next` on, for settings that are asked for in their order. */
static bool find_next(const rf_metadata *list, size_t *next, const rf_setting *wanted)
{
    int order = 1;

    while (*next < list->count && (order = rf_setting_compare(wanted, &list->items[*next])) > 0) {
        ++*next;
    }
    *next += order == 0;
    return order == 0;
}

static void remove_common(rf_metadata *settings, const rf_metadata *common)
{
    size_t kept = 0;

    for (size_t i = 0, next = 0; i < settings->count; i++) {
        if (!find_next(common, &next, &settings->items[i])) {
            settings->items[kept++] = settings->items[i];
        }
    }
    settings->count = kept;
}

/* Keeps the settings that one of the two sorted lists has. */
static void vote(consensus *common, const rf_metadata *own, const rf_metadata *shared)
{
    rf_metadata *settings = &common->settings;
    size_t kept = 0;

    if (!common->has_voted) {
        rf_metadata_add_all(settings, own);
        rf_metadata_add_all(settings, shared);
        rf_metadata_sort(settings);
    }
    for (size_t i = 0, next_own = 0, next_shared = 0; i < settings->count; i++) {
        if (find_next(shared, &next_shared, &settings->items[i]) ||
            find_next(own, &next_own, &settings->items[i])) {
            settings->items[kept++] = settings->items[i];
        }
    }
    settings->count = kept;
    common->has_voted = true;
}

static void pack_consensus(const void *state, rf_buffer *out)
{
    const consensus *common = state;

    rf_pack_integer(out, common->has_voted);
    rf_metadata_pack(&common->settings, out);
}

static void merge_consensus(void *state, rf_span packed)
{
    consensus *common = state;
    rf_metadata theirs = {0};

    if (rf_unpack_integer(&packed)) {
        rf_metadata_unpack(&theirs, &packed, common->strings);
        vote(common, &theirs, &none);
    }
    rf_metadata_release(&theirs);
}

static void leave_own_settings(rf_profile *profile)
{
    for (rf_shared_metadata *list = profile->shared_metadata; list; list = list->earlier) {
        remove_common(&list->settings, &profile->metadata);
    }
    for (size_t i = 0; i < profile->location_count; i++) {
        rf_location *location = &profile->locations[i];

        remove_common(&location->metadata, &profile->metadata);
        rf_location_unshare_metadata(location);
        rf_metadata_sort(&location->metadata);
    }
    rf_shared_metadata_release(&profile->shared_metadata);
}

void rf_common_metadata_extract(const rf_comm *comm, rf_profile *profile)
{
    consensus common = {&profile->strings, {0}, false};
    rf_buffer packed = {0};

    for (rf_shared_metadata *list = profile->shared_metadata; list; list = list->earlier) {
        rf_metadata_sort(&list->settings);
    }
    for (size_t i = 0; i < profile->location_count; i++) {
        rf_location *location = &profile->locations[i];

        rf_metadata_sort(&location->metadata);
        if (location->facts.thread == 0 && location->facts.complete) {
            vote(&common, &location->metadata,
                 location->shared_metadata ? location->shared_metadata : &none);
        }
    }
    rf_comm_tree_reduce(comm, &common, pack_consensus, merge_consensus);
    rf_metadata_pack(&common.settings, &packed);
    rf_comm_broadcast_buffer(comm, 0, &packed);

    rf_span rest = rf_buffer_span(&packed);

    rf_metadata_unpack(&profile->metadata, &rest, &profile->strings);
    rf_metadata_sort(&profile->metadata);
    leave_own_settings(profile);
    rf_metadata_release(&common.settings);
    rf_buffer_release(&packed);
}
