#include "parallel/hoist.h"

typedef struct {
    rf_strings *strings;
    rf_metadata settings;
    bool has_voted; /* until then, nothing is ruled out */
} consensus;

/* Keeps the settings that `other` has, or those that it lacks. Both are sorted. */
static void filter(rf_metadata *settings, const rf_metadata *other, bool keep_shared)
{
    size_t kept = 0;

    for (size_t i = 0, j = 0; i < settings->count; i++) {
        int order = 1;

        while (j < other->count &&
               (order = rf_setting_compare(&settings->items[i], &other->items[j])) > 0) {
            j++;
        }
        j += order == 0;
        if ((order == 0) == keep_shared) {
            settings->items[kept++] = settings->items[i];
        }
    }
    settings->count = kept;
}

static void vote(consensus *common, const rf_metadata *settings)
{
    for (size_t i = 0; !common->has_voted && i < settings->count; i++) {
        rf_metadata_add(&common->settings, settings->items[i].key, settings->items[i].value);
    }
    filter(&common->settings, settings, true);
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
        vote(common, &theirs);
    }
    rf_metadata_release(&theirs);
}

void rf_hoist_metadata(const rf_comm *comm, rf_profile *profile)
{
    consensus common = {&profile->strings, {0}, false};
    rf_buffer packed = {0};

    for (size_t i = 0; i < profile->location_count; i++) {
        rf_location *location = &profile->locations[i];

        rf_metadata_sort(&location->metadata);
        if (location->facts.thread == 0 && location->facts.complete) {
            vote(&common, &location->metadata);
        }
    }
    rf_comm_fold(comm, &common, pack_consensus, merge_consensus);
    rf_metadata_pack(&common.settings, &packed);
    rf_comm_broadcast_buffer(comm, 0, &packed);

    rf_span rest = rf_buffer_span(&packed);

    rf_metadata_unpack(&profile->metadata, &rest, &profile->strings);
    rf_metadata_sort(&profile->metadata);
    for (size_t i = 0; i < profile->location_count; i++) {
        filter(&profile->locations[i].metadata, &profile->metadata, false);
    }
    rf_metadata_release(&common.settings);
    rf_buffer_release(&packed);
}
