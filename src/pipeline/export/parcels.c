#include "pipeline/export/parcels.h"

#include "base/memory.h"
#include "base/path.h"
#include "formats/otf2/otf2_format.h"
#include "formats/record/configuration.h"
#include "formats/tau_profile/tau_profile.h"
#include "formats/tau_xml/tau_xml.h"
#include "pipeline/export/outbox.h"

#include <sys/stat.h>

void rf_parcels_release(rf_parcels *parcels)
{
    for (size_t i = 0; i < parcels->count; i++) {
        free(parcels->items[i].members);
    }
    free(parcels->items);
    rf_strings_release(&parcels->names);
    rf_strings_release(&parcels->paths);
    *parcels = (rf_parcels){0};
}

/* The parcel of that name, new or not. It stays in place until the next is added. */
static rf_parcel *parcel_named(rf_parcels *parcels, const char *name, rf_parcel_kind kind)
{
    uint32_t id = rf_strings_add(&parcels->names, rf_span_of(name));

    if (id == parcels->count) {
        RF_RESERVE(parcels->items, parcels->capacity, parcels->count + 1);
        parcels->items[parcels->count++] = (rf_parcel){parcels->names.items[id].start, kind};
    }
    return &parcels->items[id];
}

/* The member's name is the last `name_length` bytes of its path. */
static void append_member(rf_parcels *parcels, rf_parcel *parcel, rf_member member,
                          size_t name_length)
{
    uint32_t id = rf_strings_add(&parcels->paths, rf_span_of(member.source.path));

    member.source.path = parcels->paths.items[id].start;
    member.name = rf_span_end(parcels->paths.items[id]) - name_length;
    RF_RESERVE(parcel->members, parcel->member_capacity, parcel->member_count + 1);
    parcel->members[parcel->member_count++] = member;
}

static bool add_member(rf_parcels *parcels, rf_parcel *parcel, rf_source source, bool keeps_folder,
                       rf_error *error)
{
    char *folder = rf_path_directory(source.path);
    size_t name_length =
        strlen(rf_path_base(source.path)) + (keeps_folder ? strlen(rf_path_base(folder)) + 1 : 0);
    struct stat status = {0};

    free(folder);
    /* A profile's reader salvages what is missing. */
    if (stat(source.path, &status) != 0 && parcel->kind != RF_PARCEL_PPK) {
        return rf_fail_system(error, source.path, "open");
    }
    source.bytes = (uint64_t)status.st_size;
    append_member(parcels, parcel, (rf_member){source, .modified = status.st_mtime}, name_length);
    return true;
}

static bool fail_same_name(const char *first, const char *second, const char *name, rf_error *error)
{
    return rf_fail(error, "%s and %s: both would be exported as %s; export them one at a time",
                   first, second, name);
}

static bool add_folder(rf_parcels *parcels, rf_parcel *parcel, const char *folder, rf_error *error)
{
    rf_listing listing = {0};
    bool ok = !rf_path_is_directory(folder) || rf_listing_read(&listing, folder, error);

    for (size_t i = 0; ok && i < listing.count; i++) {
        char *path = rf_path_join(folder, listing.names[i]);

        ok = add_member(parcels, parcel, (rf_source){path}, true, error);
        free(path);
    }
    rf_listing_release(&listing);
    return ok;
}

/* Files beside the anchor: NAME.def, NAME.marker and NAME.0.thumb. */
static bool add_siblings(rf_parcels *parcels, rf_parcel *parcel, const char *stem, rf_error *error)
{
    char *directory = rf_path_directory(stem);
    rf_listing listing = {0};
    bool ok = rf_listing_read(&listing, directory, error);

    for (size_t i = 0; ok && i < listing.count; i++) {
        rf_span rest = rf_span_of(listing.names[i]);

        if (rf_span_skip(&rest, rf_path_base(stem)) && rf_span_skip(&rest, ".") &&
            (rf_span_is(rest, "def") || rf_span_is(rest, "marker") ||
             rf_span_ends_with(rest, ".thumb"))) {
            char *path = rf_path_beside(stem, listing.names[i]);

            ok = add_member(parcels, parcel, (rf_source){path}, false, error);
            free(path);
        }
    }
    rf_listing_release(&listing);
    free(directory);
    return ok;
}

static bool add_otf2_archive(rf_parcels *parcels, const rf_source *anchor, rf_error *error)
{
    const char *dot = strrchr(rf_path_base(anchor->path), '.');
    char *stem =
        dot ? rf_span_copy(rf_span_between(anchor->path, dot)) : rf_text_copy(anchor->path);
    char *name = rf_text_format("%s.tgz", rf_path_base(stem));
    rf_parcel *parcel = parcel_named(parcels, name, RF_PARCEL_TGZ);
    bool ok = (parcel->member_count == 0 ||
               fail_same_name(parcel->members->source.path, anchor->path, name, error)) &&
              add_member(parcels, parcel, *anchor, false, error) &&
              add_siblings(parcels, parcel, stem, error) &&
              add_folder(parcels, parcel, stem, error);

    free(name);
    free(stem);
    return ok;
}

static rf_parcel_kind kind_of(const rf_source *source)
{
    if (rf_is_ready_to_send(source->path)) {
        return RF_PARCEL_COPY;
    }
    if (source->format == &rf_format_tau_xml && source->claim.rank < 0) {
        return RF_PARCEL_GZIP;
    }
    bool is_final_profile =
        source->format == &rf_format_tau_profile && source->claim.preference == RF_PREFER_PROFILES;

    return is_final_profile ? RF_PARCEL_PPK : RF_PARCEL_TGZ;
}

static char *parcel_name(const rf_source *source, rf_parcel_kind kind)
{
    switch (kind) {
    case RF_PARCEL_COPY:
        return rf_text_copy(rf_path_base(source->path));
    case RF_PARCEL_GZIP:
        return rf_text_format("%s.gz", rf_path_base(source->path));
    default:
        return rf_text_format("%s.%s", source->format->name, kind == RF_PARCEL_PPK ? "ppk" : "tgz");
    }
}

static bool add_source(rf_parcels *parcels, const rf_source *source, rf_error *error)
{
    if (source->format == &rf_format_otf2) {
        return source->claim.is_companion || add_otf2_archive(parcels, source, error);
    }
    rf_parcel_kind kind = kind_of(source);
    char *name = parcel_name(source, kind);
    rf_parcel *parcel = parcel_named(parcels, name, kind);

    free(name);
    if (parcel->member_count > 0 && (kind != parcel->kind || kind <= RF_PARCEL_GZIP)) {
        return fail_same_name(parcel->members->source.path, source->path, parcel->name, error);
    }
    return add_member(parcels, parcel, *source,
                      rf_format_owns_folder_of(source->format, source->path), error);
}

/* Each goes with its tool's files. A .ppk takes them in as it is made. */
static bool add_configurations(rf_parcels *parcels, rf_parcel *parcel,
                               const rf_source_list *configurations, rf_error *error)
{
    const rf_format *format = parcel->members->source.format;
    bool ok = true;

    for (size_t i = 0; ok && i < configurations->count; i++) {
        const rf_source *source = &configurations->items[i];

        if (rf_configuration_describes(source->path, format)) {
            ok = add_member(parcels, parcel, *source, false, error);
        }
    }
    return ok;
}

static bool check_members_differ(const rf_parcel *parcel, rf_error *error)
{
    rf_strings names = {0};
    bool ok = true;

    for (size_t i = 0; ok && i < parcel->member_count; i++) {
        const rf_member *member = &parcel->members[i];
        uint32_t first = rf_strings_add(&names, rf_span_of(member->name));

        ok = first == i || fail_same_name(parcel->members[first].source.path, member->source.path,
                                          member->name, error);
    }
    rf_strings_release(&names);
    return ok;
}

static bool is_wanted(const rf_discovery *discovery, const rf_source *source)
{
    const char *from = discovery->request.from;

    if (from) {
        return source->format && strcmp(source->format->name, from) == 0;
    }
    return source->format || rf_is_ready_to_send(source->path);
}

/* A trace that was named alone still needs the table of names that its reader would find. */
static void warn_if_nameless(rf_log *log, const rf_parcel *parcel)
{
    bool has_trace = false;
    bool has_names = false;

    for (size_t i = 0; i < parcel->member_count; i++) {
        has_trace |= rf_span_ends_with(rf_span_of(parcel->members[i].name), ".trc");
        has_names |= parcel->members[i].source.claim.is_companion;
    }
    if (has_trace && !has_names) {
        rf_warn(log, "%s has no .edf file; name those too, or the run's directory", parcel->name);
    }
}

static void note_left_out(rf_log *log, const rf_discovery *discovery, const rf_parcels *parcels)
{
    const rf_source_list *skipped = &discovery->skipped;
    rf_source *left_out = rf_allocate(skipped->count, sizeof *left_out);
    rf_buffer names = {0};
    size_t count = 0;

    for (size_t i = 0; i < skipped->count; i++) {
        if (rf_strings_find(&parcels->paths, rf_span_of(skipped->items[i].path)) == RF_NONE) {
            left_out[count++] = skipped->items[i];
        }
    }
    rf_print_file_names((rf_sources){left_out, count}, &names);
    if (count > 0) {
        rf_note(log, "left out %zu file%s of %s format (%s)", count, rf_plural(count),
                discovery->request.from ? "another" : "no known", rf_buffer_text(&names));
    }
    rf_buffer_release(&names);
    free(left_out);
}

static bool sort_sources(rf_log *log, const rf_discovery *discovery, rf_parcels *parcels,
                         rf_error *error)
{
    const rf_source_list *lists[] = {&discovery->chosen, &discovery->skipped};
    bool ok = true;

    for (size_t list = 0; list < RF_COUNT_OF(lists); list++) {
        for (size_t i = 0; ok && i < lists[list]->count; i++) {
            const rf_source *source = &lists[list]->items[i];

            ok = !is_wanted(discovery, source) || add_source(parcels, source, error);
        }
    }
    for (size_t i = 0; ok && i < parcels->count; i++) {
        rf_parcel *parcel = &parcels->items[i];

        ok = parcel->kind != RF_PARCEL_TGZ ||
             (add_configurations(parcels, parcel, &discovery->configurations, error) &&
              check_members_differ(parcel, error));
        warn_if_nameless(log, parcel);
    }
    if (ok) {
        note_left_out(log, discovery, parcels);
    }
    return ok && (parcels->count > 0 ||
                  rf_fail(error, "%s: holds nothing to export; name the run's directory",
                          discovery->request.paths[0]));
}

/* Collective. Afterwards only the first process knows the members' formats. */
static void broadcast_parcels(const rf_comm *comm, rf_parcels *parcels)
{
    rf_buffer packed = {0};

    for (size_t number = 0; number < parcels->count; number++) {
        const rf_parcel *parcel = &parcels->items[number];

        for (size_t i = 0; i < parcel->member_count; i++) {
            rf_pack_integer(&packed, parcel->kind);
            rf_pack_text(&packed, parcel->name);
            rf_buffer_append(&packed, &parcel->members[i], sizeof(rf_member));
            rf_pack_text(&packed, parcel->members[i].source.path);
            rf_pack_size(&packed, strlen(parcel->members[i].name));
        }
    }
    rf_comm_broadcast_buffer(comm, 0, &packed);
    for (rf_span rest = rf_buffer_span(&packed); !rf_comm_is_first(comm) && rest.length > 0;) {
        rf_parcel_kind kind = (rf_parcel_kind)rf_unpack_integer(&rest);
        rf_parcel *parcel = parcel_named(parcels, rf_unpack_text(&rest), kind);
        rf_member member;

        rf_unpack(&rest, &member, sizeof member);
        member.source.path = rf_unpack_text(&rest);
        member.source.format = NULL;
        append_member(parcels, parcel, member, rf_unpack_size(&rest));
    }
    rf_buffer_release(&packed);
}

bool rf_parcels_plan(const rf_context *context, const rf_discovery *discovery, rf_parcels *parcels,
                     rf_error *error)
{
    *parcels = (rf_parcels){0};
    bool ok =
        !rf_comm_is_first(context->comm) || sort_sources(context->log, discovery, parcels, error);

    if (!rf_comm_agree(context->comm, ok, error)) {
        return false;
    }
    broadcast_parcels(context->comm, parcels);
    return true;
}
