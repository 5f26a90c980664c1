#include "pipeline/export/export_plan.h"

#include "base/memory.h"
#include "formats/otf2/otf2_format.h"
#include "formats/tau/profile/tau_profile.h"
#include "formats/tau/xml/tau_xml.h"
#include "input/export_dir.h"
#include "input/recording.h"
#include "io/path.h"

#include <sys/stat.h>

void rf_export_plan_release(rf_export_plan *export_plan)
{
    for (size_t i = 0; i < export_plan->count; i++) {
        free(export_plan->items[i].members);
    }
    free(export_plan->items);
    rf_strings_release(&export_plan->names);
    rf_strings_release(&export_plan->paths);
    *export_plan = (rf_export_plan){0};
}

/* The export file of that name, new or not. It stays in place until the next is added. */
static rf_export_file *export_file_named(rf_export_plan *export_plan, const char *name,
                                         rf_export_kind kind)
{
    uint32_t id = rf_strings_add(&export_plan->names, rf_span_of(name));

    if (id == export_plan->count) {
        RF_RESERVE(export_plan->items, export_plan->capacity, export_plan->count + 1);
        export_plan->items[export_plan->count++] =
            (rf_export_file){export_plan->names.items[id].start, kind};
    }
    return &export_plan->items[id];
}

/* The member's name is the last `name_length` bytes of its path. */
static void append_member(rf_export_plan *export_plan, rf_export_file *export_file,
                          rf_member member, size_t name_length)
{
    uint32_t id = rf_strings_add(&export_plan->paths, rf_span_of(member.source.path));

    member.source.path = export_plan->paths.items[id].start;
    member.name = rf_span_end(export_plan->paths.items[id]) - name_length;
    RF_RESERVE(export_file->members, export_file->member_capacity, export_file->member_count + 1);
    export_file->members[export_file->member_count++] = member;
}

static bool add_member(rf_export_plan *export_plan, rf_export_file *export_file, rf_source source,
                       bool keeps_folder, rf_error *error)
{
    char *folder = rf_path_directory(source.path);
    size_t name_length =
        strlen(rf_path_base(source.path)) + (keeps_folder ? strlen(rf_path_base(folder)) + 1 : 0);
    struct stat status = {0};

    free(folder);
    /* A profile's reader salvages what is missing. */
    if (stat(source.path, &status) != 0 && export_file->kind != RF_EXPORT_PPK) {
        return rf_fail_system(error, source.path, "open");
    }
    source.bytes = (uint64_t)status.st_size;
    append_member(export_plan, export_file, (rf_member){source, .modified = status.st_mtime},
                  name_length);
    return true;
}

static bool fail_same_name(const char *first, const char *second, const char *name, rf_error *error)
{
    return rf_fail(error, "%s and %s: both would be exported as %s; export them one at a time",
                   first, second, name);
}

static bool add_folder(rf_export_plan *export_plan, rf_export_file *export_file, const char *folder,
                       rf_error *error)
{
    rf_listing listing = {0};
    bool ok = !rf_path_is_directory(folder) || rf_listing_read(&listing, folder, error);

    for (size_t i = 0; ok && i < listing.count; i++) {
        char *path = rf_path_join(folder, listing.names[i]);

        ok = add_member(export_plan, export_file, (rf_source){path}, true, error);
        free(path);
    }
    rf_listing_release(&listing);
    return ok;
}

/* Files beside the anchor: NAME.def, NAME.marker and NAME.0.thumb. */
static bool add_siblings(rf_export_plan *export_plan, rf_export_file *export_file, const char *stem,
                         rf_error *error)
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

            ok = add_member(export_plan, export_file, (rf_source){path}, false, error);
            free(path);
        }
    }
    rf_listing_release(&listing);
    free(directory);
    return ok;
}

static bool add_otf2_archive(rf_export_plan *export_plan, const rf_source *anchor, rf_error *error)
{
    const char *dot = strrchr(rf_path_base(anchor->path), '.');
    char *stem =
        dot ? rf_span_copy(rf_span_between(anchor->path, dot)) : rf_text_copy(anchor->path);
    char *name = rf_text_format("%s.tgz", rf_path_base(stem));
    rf_export_file *export_file = export_file_named(export_plan, name, RF_EXPORT_TGZ);
    bool ok = (export_file->member_count == 0 ||
               fail_same_name(export_file->members->source.path, anchor->path, name, error)) &&
              add_member(export_plan, export_file, *anchor, false, error) &&
              add_siblings(export_plan, export_file, stem, error) &&
              add_folder(export_plan, export_file, stem, error);

    free(name);
    free(stem);
    return ok;
}

static rf_export_kind kind_of(const rf_source *source)
{
    if (rf_export_dir_takes_as_is(source->path)) {
        return RF_EXPORT_COPY;
    }
    if (source->format == &rf_format_tau_xml && source->claim.rank < 0) {
        return RF_EXPORT_GZIP;
    }
    bool is_final_profile =
        source->format == &rf_format_tau_profile && source->claim.preference == RF_PREFER_PROFILES;

    return is_final_profile ? RF_EXPORT_PPK : RF_EXPORT_TGZ;
}

static char *export_file_name(const rf_source *source, rf_export_kind kind)
{
    switch (kind) {
    case RF_EXPORT_COPY:
        return rf_text_copy(rf_path_base(source->path));
    case RF_EXPORT_GZIP:
        return rf_text_format("%s.gz", rf_path_base(source->path));
    default:
        return rf_text_format("%s.%s", source->format->name, kind == RF_EXPORT_PPK ? "ppk" : "tgz");
    }
}

static bool add_source(rf_export_plan *export_plan, const rf_source *source, rf_error *error)
{
    if (source->format == &rf_format_otf2) {
        return source->claim.is_companion || add_otf2_archive(export_plan, source, error);
    }
    rf_export_kind kind = kind_of(source);
    char *name = export_file_name(source, kind);
    rf_export_file *export_file = export_file_named(export_plan, name, kind);

    free(name);
    if (export_file->member_count > 0 && (kind != export_file->kind || kind <= RF_EXPORT_GZIP)) {
        return fail_same_name(export_file->members->source.path, source->path, export_file->name,
                              error);
    }
    return add_member(export_plan, export_file, *source,
                      rf_format_owns_folder_of(source->format, source->path), error);
}

/* Each goes with its tool's files. A .ppk takes them in as it is made. */
static bool add_configurations(rf_export_plan *export_plan, rf_export_file *export_file,
                               const rf_source_list *configurations, rf_error *error)
{
    const rf_format *format = export_file->members->source.format;
    bool ok = true;

    for (size_t i = 0; ok && i < configurations->count; i++) {
        const rf_source *source = &configurations->items[i];

        if (rf_configuration_describes(source->path, format)) {
            ok = add_member(export_plan, export_file, *source, false, error);
        }
    }
    return ok;
}

static bool check_members_differ(const rf_export_file *export_file, rf_error *error)
{
    rf_strings names = {0};
    bool ok = true;

    for (size_t i = 0; ok && i < export_file->member_count; i++) {
        const rf_member *member = &export_file->members[i];
        uint32_t first = rf_strings_add(&names, rf_span_of(member->name));

        ok = first == i || fail_same_name(export_file->members[first].source.path,
                                          member->source.path, member->name, error);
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
    return source->format || rf_export_dir_takes_as_is(source->path);
}

/* A trace that was named alone still needs the table of names that its reader would find. */
static void warn_if_nameless(rf_log *log, const rf_export_file *export_file)
{
    bool has_trace = false;
    bool has_names = false;

    for (size_t i = 0; i < export_file->member_count; i++) {
        has_trace |= rf_span_ends_with(rf_span_of(export_file->members[i].name), ".trc");
        has_names |= export_file->members[i].source.claim.is_companion;
    }
    if (has_trace && !has_names) {
        rf_warn(log, "%s has no .edf file; name those too, or the run's directory",
                export_file->name);
    }
}

static void note_left_out(rf_log *log, const rf_discovery *discovery,
                          const rf_export_plan *export_plan)
{
    const rf_source_list *skipped = &discovery->skipped;
    rf_source *left_out = rf_allocate(skipped->count, sizeof *left_out);
    rf_buffer names = {0};
    size_t count = 0;

    for (size_t i = 0; i < skipped->count; i++) {
        if (rf_strings_find(&export_plan->paths, rf_span_of(skipped->items[i].path)) == RF_NONE) {
            left_out[count++] = skipped->items[i];
        }
    }
    rf_source_list_print_names((rf_sources){left_out, count}, &names);
    if (count > 0) {
        rf_note(log, "left out %zu file%s of %s format (%s)", count, rf_plural(count),
                discovery->request.from ? "another" : "no known", rf_buffer_text(&names));
    }
    rf_buffer_release(&names);
    free(left_out);
}

static bool sort_sources(rf_log *log, const rf_discovery *discovery, rf_export_plan *export_plan,
                         rf_error *error)
{
    const rf_source_list *lists[] = {&discovery->chosen, &discovery->skipped};
    bool ok = true;

    for (size_t list = 0; list < RF_COUNT_OF(lists); list++) {
        for (size_t i = 0; ok && i < lists[list]->count; i++) {
            const rf_source *source = &lists[list]->items[i];

            ok = !is_wanted(discovery, source) || add_source(export_plan, source, error);
        }
    }
    for (size_t i = 0; ok && i < export_plan->count; i++) {
        rf_export_file *export_file = &export_plan->items[i];

        ok = export_file->kind != RF_EXPORT_TGZ ||
             (add_configurations(export_plan, export_file, &discovery->configurations, error) &&
              check_members_differ(export_file, error));
        warn_if_nameless(log, export_file);
    }
    if (ok) {
        note_left_out(log, discovery, export_plan);
    }
    return ok && (export_plan->count > 0 ||
                  rf_fail(error, "%s: holds nothing to export; name the run's directory",
                          discovery->request.paths[0]));
}

/* Collective. Afterwards only the first process knows the members' formats. */
static void broadcast_export_plan(const rf_comm *comm, rf_export_plan *export_plan)
{
    rf_buffer packed = {0};

    for (size_t number = 0; number < export_plan->count; number++) {
        const rf_export_file *export_file = &export_plan->items[number];

        for (size_t i = 0; i < export_file->member_count; i++) {
            rf_pack_integer(&packed, export_file->kind);
            rf_pack_text(&packed, export_file->name);
            rf_buffer_append(&packed, &export_file->members[i], sizeof(rf_member));
            rf_pack_text(&packed, export_file->members[i].source.path);
            rf_pack_size(&packed, strlen(export_file->members[i].name));
        }
    }
    rf_comm_broadcast_buffer(comm, 0, &packed);
    for (rf_span rest = rf_buffer_span(&packed); !rf_comm_is_root(comm) && rest.length > 0;) {
        rf_export_kind kind = (rf_export_kind)rf_unpack_integer(&rest);
        rf_export_file *export_file = export_file_named(export_plan, rf_unpack_text(&rest), kind);
        rf_member member;

        rf_unpack(&rest, &member, sizeof member);
        member.source.path = rf_unpack_text(&rest);
        member.source.format = NULL;
        append_member(export_plan, export_file, member, rf_unpack_size(&rest));
    }
    rf_buffer_release(&packed);
}

bool rf_export_plan_create(const rf_context *context, const rf_discovery *discovery,
                           rf_export_plan *export_plan, rf_error *error)
{
    *export_plan = (rf_export_plan){0};
    bool ok = !rf_comm_is_root(context->comm) ||
              sort_sources(context->log, discovery, export_plan, error);

    if (!rf_comm_agree(context->comm, ok, error)) {
        return false;
    }
    broadcast_export_plan(context->comm, export_plan);
    return true;
}
