#include "input/stale_profiles.h"

#include "base/memory.h"
#include "base/number.h"
#include "base/sort.h"
#include "formats/common/sources.h"
#include "formats/common/stale.h"
#include "formats/source_kind.h"
#include "formats/summary/summary_format.h"

#include <math.h>

/* A trace's reader has judged its files already, and a summary opens as it was stored. */
static bool may_hold_stale(const rf_source_list *sources)
{
    for (rf_sources files = {0}; rf_source_list_next_format(sources, &files);) {
        if (rf_source_is_trace(files.items) || files.items->format == &rf_format_summary) {
            return false;
        }
    }
    return true;
}

/* Returns 0 if the location has no such time. */
static double timestamp_of(const rf_location *location, const char *key)
{
    int64_t time;

    return rf_number_parse_integer(rf_span_of(rf_location_setting(location, key)), &time)
               ? (double)time
               : 0;
}

static double measured_seconds(const rf_profile *profile, const rf_location *location)
{
    bool has_time = location->metric_count > 0 &&
                    strcmp(profile->metrics.items[location->metrics[0]].name, RF_TIME) == 0;
    double seconds = has_time ? rf_location_total(location, &profile->regions, RF_EXCLUSIVE(0)) : 0;

    return isfinite(seconds) ? seconds : 0;
}

/* These are TAU's keys. Its older versions have no ending, and some set "Timestamp" at exit. */
static rf_lifetime lifetime_of(const rf_profile *profile, const rf_location *location)
{
    rf_lifetime life = {location->facts.rank, location->facts.thread,
                        timestamp_of(location, "Starting Timestamp")};

    if (life.start > 0) {
        life.host = rf_stale_host_id(location->facts.host);
        life.end = timestamp_of(location, "Ending Timestamp");
        life.is_end_sure = life.end > 0;
    }
    if (life.start > 0 && !life.is_end_sure) {
        life.end = fmax(life.start + 1e6 * measured_seconds(profile, location),
                        timestamp_of(location, "Timestamp"));
    }
    return life;
}

static uint64_t key_of(const void *item)
{
    const rf_lifetime *life = item;

    return rf_location_key(life->rank, life->thread);
}

static int compare_lifetimes(const void *a, const void *b)
{
    return RF_COMPARE(key_of(a), key_of(b));
}

rf_stale_profiles rf_stale_profiles_find(const rf_context *context, const rf_source_list *sources,
                                         const rf_profile *profile)
{
    rf_stale_profiles stale = {0};
    rf_buffer packed = {0};

    if (!may_hold_stale(sources)) {
        return stale;
    }
    for (size_t i = 0; i < profile->location_count; i++) {
        rf_lifetime life = lifetime_of(profile, &profile->locations[i]);

        rf_buffer_append(&packed, &life, sizeof life);
    }
    rf_comm_allgather(context->comm, &packed);
    rf_lifetime *all = (rf_lifetime *)packed.data;
    size_t count = packed.length / sizeof *all;

    rf_sort_by_key(all, count, sizeof *all, key_of, compare_lifetimes);
    stale.reason = rf_stale_mark(context->log, all, count);
    for (size_t i = 0; i < count; i++) {
        if (all[i].is_stale) {
            rf_map_put(&stale.locations, key_of(&all[i]), 0);
        }
    }
    rf_buffer_release(&packed);
    return stale;
}

void rf_stale_profiles_release(rf_stale_profiles *stale)
{
    rf_map_release(&stale->locations);
    free(stale->reason);
    stale->reason = NULL;
}

static bool is_stale(const rf_stale_profiles *stale, int32_t rank, int32_t thread)
{
    return rf_map_get(&stale->locations, rf_location_key(rank, thread)) != RF_NONE;
}

static bool is_stale_file(const rf_stale_profiles *stale, const rf_source *source)
{
    return is_stale(stale, source->claim.rank, source->claim.thread);
}

rf_source_list rf_stale_profiles_filter(const rf_stale_profiles *stale,
                                        const rf_source_list *sources)
{
    rf_source_list current = {0};

    for (size_t i = 0; i < sources->count; i++) {
        if (!is_stale_file(stale, &sources->items[i])) {
            rf_source_list_add(&current, sources->items[i]);
        }
    }
    return current;
}

static void drop_messages(const rf_stale_profiles *stale, rf_messages *messages)
{
    rf_messages kept = {0};

    for (size_t i = 0; i < messages->count; i++) {
        if (!is_stale(stale, messages->items[i].sender, 0)) {
            rf_messages_add(&kept, messages->items[i]);
        }
    }
    rf_messages_release(messages);
    *messages = kept;
}

/* Fills `files` with the paths that the dropped locations came from. */
static void drop_locations(const rf_stale_profiles *stale, rf_profile *profile, rf_strings *files)
{
    size_t kept = 0;

    for (size_t i = 0; i < profile->location_count; i++) {
        rf_location *location = &profile->locations[i];

        if (is_stale(stale, location->facts.rank, location->facts.thread)) {
            rf_strings_add(files, rf_span_of(location->source));
            rf_location_release(location);
        } else {
            profile->locations[kept++] = *location;
        }
    }
    profile->location_count = kept;
}

void rf_stale_profiles_drop(const rf_comm *comm, const rf_stale_profiles *stale,
                            const rf_source_list *sources, rf_profile *profile)
{
    rf_strings files = {0};

    if (!stale->reason) {
        return;
    }
    drop_locations(stale, profile, &files);
    drop_messages(stale, &profile->messages);
    for (const rf_source *source = sources->items; source < sources->items + sources->count;
         source++) {
        bool held_some =
            source->claim.rank < 0 && rf_strings_find(&files, rf_span_of(source->path)) != RF_NONE;

        if (held_some || (rf_comm_is_root(comm) && is_stale_file(stale, source))) {
            rf_source_report(source, RF_INPUT_STALE, stale->reason, &profile->inputs);
        }
    }
    rf_strings_release(&files);
}
