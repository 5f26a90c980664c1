#include "analysis/diagnose/programs.h"

#include "base/memory.h"
#include "base/ranges.h"
#include "io/path.h"

#include <math.h>

#define EXECUTABLE_KEY "Executable"
#define COMMAND_KEY "command"

enum { PROGRAMS_SHOWN = 4, RANGES_SHOWN = 6 };

typedef struct {
    rf_ranges ranks;
    double total;
} program;

typedef struct {
    rf_strings names; /* numbered like the items, in the order of their first ranks */
    program *items;
    size_t capacity;
} program_list;

/*
 * TAU notes the executable, and `record` the command line. Only under a launcher are the latter's
 * numbers ranks of one run; elsewhere they may count the calls of several compilers.
 */
static const char *key_of(const rf_profile *profile, const rf_location *location)
{
    bool is_tau = *rf_metadata_get(&location->metadata, EXECUTABLE_KEY) ||
                  *rf_metadata_get(&profile->metadata, EXECUTABLE_KEY);

    return !is_tau && *rf_metadata_get(&profile->metadata, RF_WORLD_SIZE_KEY) ? COMMAND_KEY
                                                                              : EXECUTABLE_KEY;
}

/* Launchers copy a program to a directory on each host, and Linux marks one that was rebuilt. */
static void pack_name(const char *key, const char *value, rf_buffer *packed)
{
    rf_span path = rf_span_of(value);

    if (strcmp(key, COMMAND_KEY) == 0) {
        bool is_quoted = rf_span_skip(&path, "'");

        path.length = strcspn(path.start, is_quoted ? "'" : " ");
    }
    rf_span_drop_suffix(&path, " (deleted)");
    char *copy = rf_span_copy(path);

    rf_pack_text(packed, rf_path_base(copy));
    free(copy);
}

/* Collective. What all ranks have in common is kept with the run, not with the locations. */
static bool may_differ(const rf_comm *comm, const rf_profile *profile)
{
    bool has_own = false;

    for (size_t i = 0; !has_own && i < profile->location_count; i++) {
        const rf_metadata *own = &profile->locations[i].metadata;

        has_own = *rf_metadata_get(own, EXECUTABLE_KEY) || *rf_metadata_get(own, COMMAND_KEY);
    }
    return rf_comm_any(comm, has_own);
}

static void pack_own_ranks(const rf_profile *profile, rf_buffer *packed)
{
    for (size_t i = 0; i < profile->location_count; i++) {
        const rf_location *location = &profile->locations[i];
        const char *key = key_of(profile, location);
        const char *common = rf_metadata_get(&profile->metadata, key);
        const char *own = rf_metadata_get(&location->metadata, key);

        if (location->facts.thread == 0 && (*own || *common)) {
            rf_pack_integer(packed, location->facts.rank);
            rf_pack_real(packed, rf_location_total(location, &profile->regions, RF_EXCLUSIVE(0)));
            pack_name(key, *own ? own : common, packed);
        }
    }
}

/* Collective. */
static program_list list_programs(const rf_comm *comm, const rf_profile *profile)
{
    program_list list = {0};
    rf_buffer packed = {0};

    pack_own_ranks(profile, &packed);
    rf_comm_allgather(comm, &packed);
    for (rf_span rest = rf_buffer_span(&packed); rest.length > 0;) {
        int32_t rank = (int32_t)rf_unpack_integer(&rest);
        double total = rf_unpack_real(&rest);
        size_t known = list.names.count;
        uint32_t id = rf_strings_add(&list.names, rf_span_of(rf_unpack_text(&rest)));

        if (id == known) {
            RF_RESERVE(list.items, list.capacity, known + 1);
            list.items[id] = (program){0};
        }
        rf_ranges_add(&list.items[id].ranks, rank, rank);
        list.items[id].total += isfinite(total) ? total : 0;
    }
    rf_buffer_release(&packed);
    return list;
}

static size_t find_main_program(const program_list *list)
{
    size_t best = 0;

    for (size_t i = 1; i < list->names.count; i++) {
        best = list->items[i].total > list->items[best].total ? i : best;
    }
    return best;
}

static void mark_locations(const program_list *list, size_t main_program, rf_profile *profile)
{
    rf_map others = {0};

    for (size_t i = 0; i < list->names.count; i++) {
        const rf_ranges *ranks = &list->items[i].ranks;

        for (size_t j = 0; i != main_program && j < ranks->count; j++) {
            for (int64_t rank = ranks->items[j].first; rank <= ranks->items[j].last; rank++) {
                rf_map_put(&others, (uint64_t)rank, 0);
            }
        }
    }
    for (size_t i = 0; i < profile->location_count; i++) {
        rf_location_facts *facts = &profile->locations[i].facts;

        facts->other_program = rf_map_get(&others, (uint64_t)facts->rank) != RF_NONE;
    }
    rf_map_release(&others);
}

static void print_others(const program_list *list, size_t main_program, rf_buffer *out)
{
    size_t shown = 0;

    for (size_t i = 0; i < list->names.count && shown < PROGRAMS_SHOWN; i++) {
        const rf_ranges *ranks = &list->items[i].ranks;

        if (i != main_program) {
            rf_buffer_print(out, "%s%s (rank%s ", shown++ > 0 ? ", " : "",
                            list->names.items[i].start, rf_plural(rf_ranges_size(ranks)));
            rf_ranges_print(ranks, RANGES_SHOWN, out);
            rf_buffer_append_text(out, ")");
        }
    }
    if (shown + 1 < list->names.count) {
        rf_buffer_print(out, " and %zu more", list->names.count - shown - 1);
    }
}

void rf_programs_mark_others(const rf_context *context, rf_profile *profile)
{
    /* A stored run has the key, but fewer of its ranks may be selected this time. */
    rf_metadata_take(&profile->metadata, RF_OTHER_PROGRAMS_KEY);
    if (!may_differ(context->comm, profile)) {
        return;
    }
    program_list list = list_programs(context->comm, profile);

    if (list.names.count > 1) {
        size_t main_program = find_main_program(&list);
        rf_buffer others = {0};

        mark_locations(&list, main_program, profile);
        print_others(&list, main_program, &others);
        rf_profile_set_metadata(profile, rf_span_of(RF_OTHER_PROGRAMS_KEY),
                                rf_buffer_span(&others));
        rf_note(context->log, "only the ranks of %s are compared, not those of %s",
                list.names.items[main_program].start, rf_buffer_text(&others));
        rf_buffer_release(&others);
    }
    for (size_t i = 0; i < list.names.count; i++) {
        rf_ranges_release(&list.items[i].ranks);
    }
    free(list.items);
    rf_strings_release(&list.names);
}
