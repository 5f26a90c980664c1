#include "input/lost_files.h"

#include "base/memory.h"
#include "base/number.h"
#include "formats/common/sources.h"
#include "io/path.h"

/* Without it, another thread would be taken for the rank's first, and the rank for a whole one. */
static void add_lost_first_threads(const rf_source_list *sources, rf_profile *profile)
{
    for (rf_sources files = {0}; rf_source_list_next_format(sources, &files);) {
        for (size_t i = 0; files.items->format->read_profile && i < files.count; i++) {
            if (rf_sources_lack_first_thread(files, i)) {
                const rf_source *source = &files.items[i];

                rf_profile_add_location(profile, source->claim.rank, 0, source->path, NULL, 0)
                    ->facts.complete = false;
            }
        }
    }
}

/* Where most ranks have no file, only some were meant to be measured or kept. */
static void report_last_ranks(const rf_source *beside, int64_t found, int64_t expected,
                              const char *evidence, rf_inputs *inputs)
{
    if (expected <= found || expected > 2 * found) {
        return;
    }
    for (int64_t rank = found; rank < expected; rank++) {
        char *name = rf_text_format("(rank %lld)", (long long)rank);
        char *path = rf_path_beside(beside->path, name);

        rf_inputs_add(inputs,
                      (rf_input){path, beside->format->name, -1, RF_INPUT_MISSING, evidence});
        free(name);
        free(path);
    }
}

/* Returns 0 if the location does not say. */
static int32_t recorded_size(const rf_location *location)
{
    const char *text = rf_location_setting(location, RF_WORLD_SIZE_KEY);
    int32_t size;

    return rf_number_parse_index(rf_span_of(text), &size) ? size : 0;
}

static int64_t count_named_ranks(const rf_source_list *sources)
{
    int64_t count = 0;

    for (size_t i = 0; i < sources->count; i++) {
        count = RF_MAX(count, (int64_t)sources->items[i].claim.rank + 1);
    }
    return count;
}

void rf_lost_files_report_receivers(const rf_comm *comm, const rf_source_list *sources,
                                    int64_t addressed, rf_inputs *inputs)
{
    rf_comm_max(comm, &addressed, 1);
    if (rf_comm_is_root(comm) && sources->items->was_listed && sources->items->claim.rank >= 0) {
        report_last_ranks(sources->items, count_named_ranks(sources), addressed,
                          "messages go to this rank or a higher one, but it has no file", inputs);
    }
}

void rf_lost_files_report(const rf_comm *comm, const rf_source_list *sources,
                          const rf_source_list *configurations, rf_profile *profile)
{
    enum { MEASURED, RECORDED };
    int64_t ranks[] = {0, 0};
    int64_t addressed = 0;

    for (size_t i = 0; i < profile->location_count; i++) {
        const rf_location *location = &profile->locations[i];

        ranks[MEASURED] = RF_MAX(ranks[MEASURED], (int64_t)location->facts.rank + 1);
        /* A converted file has the key too, but may hold a selection of the ranks. */
        if (configurations->count > 0 && configurations->items->was_listed) {
            ranks[RECORDED] = RF_MAX(ranks[RECORDED], recorded_size(location));
        }
    }
    rf_comm_max(comm, ranks, RF_COUNT_OF(ranks));
    if (rf_comm_is_root(comm)) {
        add_lost_first_threads(sources, profile);
        report_last_ranks(sources->items, ranks[MEASURED], ranks[RECORDED],
                          "the run was launched with this rank, but it has no file",
                          &profile->inputs);
    }
    for (size_t i = 0; i < profile->messages.count; i++) {
        int64_t receiver = profile->messages.items[i].receiver;

        /* A file's records may give it a higher rank than its name does. */
        addressed = receiver >= ranks[MEASURED] ? RF_MAX(addressed, receiver + 1) : addressed;
    }
    rf_lost_files_report_receivers(comm, sources, addressed, &profile->inputs);
}
