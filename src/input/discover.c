#include "input/discover.h"

#include "base/memory.h"
#include "input/export_dir.h"
#include "input/logs.h"
#include "input/no_run.h"
#include "input/preference.h"
#include "input/recording.h"
#include "input/skipped_files.h"
#include "input/unknown_files.h"
#include "io/file_buffer.h"
#include "io/path.h"

#include <sys/stat.h>

/* A directory of `export`. Its files are chosen from once its archives are unpacked. */
typedef struct {
    const char *directory;
    rf_source_list files;
    size_t first_archive;
    size_t archive_count;
} export_dir;

typedef struct {
    rf_discovery *result;
    const rf_format *only;
    rf_file_buffer start; /* of the file being looked at */
    export_dir *export_dirs;
    size_t export_dir_count;
    size_t export_dir_capacity;
} finder;

void rf_discovery_release(rf_discovery *discovery)
{
    free(discovery->chosen.items);
    free(discovery->skipped.items);
    free(discovery->configurations.items);
    rf_inputs_release(&discovery->unreadable);
    rf_strings_release(&discovery->paths);
    rf_archives_release(&discovery->archives);
    *discovery = (rf_discovery){0};
}

void rf_discovery_finish_inputs(const rf_discovery *discovery, rf_inputs *inputs)
{
    for (size_t i = 0; i < discovery->unreadable.count; i++) {
        rf_inputs_add(inputs, discovery->unreadable.items[i]);
    }
    rf_archives_rename_inputs(&discovery->archives, inputs);
}

static const char *keep_path(rf_discovery *discovery, const char *path)
{
    return rf_strings_store(&discovery->paths, rf_span_of(path)).start;
}

/* `start` is NULL to go by the name. */
static bool offer(const rf_format *format, const rf_span *start, rf_source *source)
{
    rf_claim claim = {0};

    /* An archive starts with a member's content, which must not pass for its own. */
    if (!start && format->claim_name) {
        claim = format->claim_name(source->path);
    } else if (start && format->claim_content && !rf_span_starts_with(*start, RF_ZIP_MAGIC) &&
               (format->is_a_tar_file || !rf_archive_has_start(*start))) {
        claim = format->claim_content(source->path, *start);
    }
    if (claim.preference != RF_UNCLAIMED) {
        source->format = format;
        source->claim = claim;
    }
    return claim.preference != RF_UNCLAIMED;
}

static bool offer_to_all(const finder *self, const rf_span *start, rf_source *source)
{
    if (self->only && offer(self->only, start, source)) {
        return true;
    }
    for (const rf_format *const *format = rf_formats; *format; format++) {
        if (offer(*format, start, source)) {
            return true;
        }
    }
    return false;
}

/* False if the content had to be looked at, and could not be. */
static bool identify(finder *self, rf_source *source, rf_error *error)
{
    if (rf_archive_has_name(source->path) || offer_to_all(self, NULL, source)) {
        return true;
    }
    if (!rf_file_buffer_load_text_start(&self->start, source->path, RF_SNIFF_BYTES, error)) {
        return false;
    }
    offer_to_all(self, &self->start.bytes, source);
    return true;
}

/* These go with whichever of a run's files are read. */
static bool take_configuration(finder *self, rf_source source)
{
    source.claim.rank = rf_configuration_rank(source.path);
    if (source.claim.rank >= 0) {
        rf_source_list_add(&self->result->configurations, source);
    }
    return source.claim.rank >= 0;
}

static bool add_named_file(finder *self, const char *path, uint64_t bytes, rf_error *error)
{
    rf_source source = {.path = keep_path(self->result, path)};

    if (take_configuration(self, source)) {
        return true;
    }
    if (!identify(self, &source, error)) {
        return false;
    }
    if (rf_archive_has_name(path) || (!source.format && rf_archive_has_start(self->start.bytes))) {
        rf_archives_add(&self->result->archives, path, bytes);
        return true;
    }
    if (!source.format) {
        rf_logs_identify(self->only, &source);
    } else if (source.format->lies_in_logs && !self->only &&
               self->result->request.path_count == 1) {
        rf_logs_prefer_samples(&source);
    }
    if (self->only && source.format != self->only) {
        if (source.format && self->result->request.path_count > 1) {
            rf_source_list_add(&self->result->skipped, source);
            return true;
        }
        source.format = self->only;
        source.claim = rf_claim_without_rank(RF_PREFER_PROFILES);
    }
    if (!source.format && self->result->request.path_count == 1) {
        return rf_no_run_check_otf2(path, error) &&
               rf_unknown_files_fail(path,
                                     bytes > 0
                                         ? "not a known kind of profile or trace (if it is a log "
                                           "that holds one, give --from)"
                                         : "is empty",
                                     (rf_sources){&source, 1}, error);
    }
    /* A wildcard easily takes in a stray file. */
    rf_source_list_add(source.format ? &self->result->chosen : &self->result->skipped, source);
    return true;
}

static bool is_claimed_subdirectory(const char *name)
{
    for (const rf_format *const *format = rf_formats; *format; format++) {
        if ((*format)->claims_subdirectory && (*format)->claims_subdirectory(name)) {
            return true;
        }
    }
    return false;
}

/* Adds the directory's files to `found`, and its claimed subdirectories to `pending`. */
static bool list_directory(finder *self, const char *directory, rf_source_list *found,
                           rf_source_list *pending, rf_error *error)
{
    rf_listing listing;

    if (!rf_listing_read(&listing, directory, error)) {
        return false;
    }
    for (size_t i = 0; i < listing.count; i++) {
        char *path = rf_path_join(directory, listing.names[i]);
        rf_source source = {.path = keep_path(self->result, path), .was_listed = true};
        rf_error ignored;

        /* A link that leads nowhere is still a rank's lost file. */
        if (!listing.is_plain_file[i] && rf_path_is_directory(path)) {
            if (pending && is_claimed_subdirectory(listing.names[i])) {
                rf_source_list_add(pending, source);
            }
        } else if (listing.names[i][0] != '.' && !take_configuration(self, source)) {
            identify(self, &source, &ignored);
            rf_source_list_add(found, source);
        }
        free(path);
    }
    rf_listing_release(&listing);
    return true;
}

static bool is_eligible(const finder *self, const rf_source *source)
{
    return source->format && (!self->only || source->format == self->only);
}

static bool list_run(finder *self, const char *directory, rf_source_list *found, rf_error *error)
{
    rf_source_list pending = {0};
    bool ok = list_directory(self, directory, found, &pending, error);

    for (size_t i = 0; ok && i < pending.count; i++) {
        ok = list_directory(self, pending.items[i].path, found, NULL, error);
    }
    free(pending.items);
    return ok;
}

/* As an rf_run_test, for a discovery that fails in any case. */
static bool holds_run(void *state, const char *directory)
{
    rf_source_list found = {0};
    rf_error ignored;
    bool holds = false;

    list_run(state, directory, &found, &ignored);
    for (size_t i = 0; i < found.count; i++) {
        holds |= is_eligible(state, &found.items[i]) && !found.items[i].claim.is_companion;
    }
    free(found.items);
    return holds;
}

static bool fail_without_run(finder *self, const char *directory, rf_sources files, rf_error *error)
{
    if (rf_source_list_has_archive(files)) {
        return rf_fail(error, "%s: holds archives; name the one to read", directory);
    }
    if (!rf_no_run_check_below(directory, holds_run, self, error)) {
        return false;
    }
    if (self->only) {
        return rf_fail(error, "%s: holds no %s files; 'rankfold info' shows what is there",
                       directory, self->only->name);
    }
    return rf_unknown_files_fail(
        directory, "holds no profile or trace (subdirectories are not searched)", files, error);
}

static bool choose_preferred(finder *self, const char *directory, rf_source_list *found,
                             rf_error *error)
{
    rf_logs_identify_all(self->only, found);
    rf_sources files = {found->items, found->count};
    rf_preference best = rf_preference_choose(files, self->only, &self->result->unreadable);

    if (best == RF_UNCLAIMED) {
        return fail_without_run(self, directory, files, error);
    }
    rf_source_list preferred = {0};

    for (size_t i = 0; i < found->count; i++) {
        const rf_source *source = &found->items[i];
        bool is_chosen = is_eligible(self, source) && source->claim.preference == best;

        rf_source_list_add(is_chosen ? &preferred : &self->result->skipped, *source);
    }
    rf_logs_choose_fitting(self->result, &preferred);
    free(preferred.items);
    return true;
}

/* The only archive in a directory that has nothing else to read. */
static const rf_source *find_lone_archive(const finder *self, const rf_source_list *found)
{
    const rf_source *archive = NULL;

    for (size_t i = 0; i < found->count; i++) {
        bool is_archive = !found->items[i].format && rf_archive_has_name(found->items[i].path);

        if (is_eligible(self, &found->items[i]) || (is_archive && archive)) {
            return NULL;
        }
        archive = is_archive ? &found->items[i] : archive;
    }
    return archive;
}

/* False unless the directory is one of `export`, and has archives to unpack. */
static bool take_export_dir(finder *self, const char *directory, rf_source_list *found)
{
    rf_archives *archives = &self->result->archives;
    export_dir box = {directory, .first_archive = archives->count};

    if (!rf_export_dir_is_one(found)) {
        return false;
    }
    for (size_t i = 0; i < found->count; i++) {
        rf_source *source = &found->items[i];
        const rf_format *packed = rf_export_dir_packed_format(source->path);

        source->claim.preference = rf_export_dir_preference(source);
        if (packed && (!self->only || packed == self->only)) {
            rf_archives_add(archives, source->path, rf_path_bytes(source->path));
            box.archive_count++;
        } else {
            rf_source_list_add(&box.files, *source);
        }
    }
    if (box.archive_count == 0) {
        free(box.files.items);
        return false;
    }
    RF_RESERVE(self->export_dirs, self->export_dir_capacity, self->export_dir_count + 1);
    self->export_dirs[self->export_dir_count++] = box;
    return true;
}

static bool take_lone_archive(finder *self, const rf_source_list *found)
{
    const rf_source *archive = find_lone_archive(self, found);

    if (archive) {
        rf_archives_add(&self->result->archives, archive->path, rf_path_bytes(archive->path));
    }
    return archive != NULL;
}

static bool add_directory(finder *self, const char *directory, rf_error *error)
{
    rf_source_list found = {0};
    bool ok = list_run(self, directory, &found, error);

    if (ok && !take_export_dir(self, directory, &found) && !take_lone_archive(self, &found)) {
        ok = choose_preferred(self, directory, &found, error);
    }
    free(found.items);
    return ok;
}

static bool add_paths(finder *self, rf_error *error)
{
    rf_discovery *result = self->result;

    for (size_t i = 0; i < result->request.path_count; i++) {
        const char *path = result->request.paths[i];
        struct stat status;

        if (stat(path, &status) != 0) {
            return rf_fail_system(error, path, "open");
        }
        if (!(S_ISDIR(status.st_mode)
                  ? add_directory(self, path, error)
                  : add_named_file(self, path, (uint64_t)status.st_size, error))) {
            return false;
        }
    }
    return true;
}

static bool add_archive(finder *self, const rf_archive *archive, rf_error *error)
{
    char *directory = rf_archive_run_directory(archive);
    rf_source_list found = {0};
    bool ok = list_run(self, directory, &found, error) &&
              choose_preferred(self, directory, &found, error);

    free(found.items);
    free(directory);
    return ok;
}

static bool add_export_dir(finder *self, export_dir *box, rf_error *error)
{
    const rf_archive *archives = &self->result->archives.items[box->first_archive];
    bool ok = true;

    for (size_t i = 0; ok && i < box->archive_count; i++) {
        char *directory = rf_archive_run_directory(&archives[i]);

        ok = list_run(self, directory, &box->files, error);
        free(directory);
    }
    return ok && choose_preferred(self, box->directory, &box->files, error);
}

static bool add_unpacked(finder *self, rf_error *error)
{
    const rf_archives *archives = &self->result->archives;
    bool ok = true;

    for (size_t next = 0, box = 0; ok && next < archives->count;) {
        if (box < self->export_dir_count && self->export_dirs[box].first_archive == next) {
            next += self->export_dirs[box].archive_count;
            ok = add_export_dir(self, &self->export_dirs[box++], error);
        } else {
            ok = add_archive(self, &archives->items[next++], error);
        }
    }
    return ok;
}

/* A file that its directory passes over is read all the same if it is also named. */
static void drop_chosen_from_skipped(rf_discovery *result)
{
    rf_strings named = {0};
    size_t kept = 0;

    for (size_t i = 0; i < result->chosen.count; i++) {
        if (!result->chosen.items[i].was_listed) {
            rf_strings_add(&named, rf_span_of(result->chosen.items[i].path));
        }
    }
    for (size_t i = 0; i < result->skipped.count; i++) {
        if (rf_strings_find(&named, rf_span_of(result->skipped.items[i].path)) == RF_NONE) {
            result->skipped.items[kept++] = result->skipped.items[i];
        }
    }
    result->skipped.count = kept;
    rf_strings_release(&named);
}

static bool sort_found(rf_discovery *result, rf_error *error)
{
    drop_chosen_from_skipped(result);
    rf_source_list_sort(&result->chosen);
    rf_source_list_sort(&result->skipped);
    return result->chosen.count > 0 ||
           rf_unknown_files_fail(result->request.paths[0],
                                 "no input is a profile or trace that was asked for",
                                 (rf_sources){result->skipped.items, result->skipped.count}, error);
}

/* Collective. */
static bool find_all(const rf_context *context, finder *self, rf_error *error)
{
    const rf_comm *comm = context->comm;
    bool is_root = rf_comm_is_root(comm);

    return rf_comm_agree(comm, !is_root || add_paths(self, error), error) &&
           rf_archives_unpack(context, &self->result->archives, error) &&
           rf_comm_agree(comm,
                         !is_root || (add_unpacked(self, error) && sort_found(self->result, error)),
                         error);
}

bool rf_discover(const rf_context *context, rf_input_request request, rf_discovery *discovery,
                 rf_error *error)
{
    finder self = {.result = discovery};

    *discovery = (rf_discovery){.request = request};
    if (request.path_count == 0) {
        return rf_fail_usage(error, "no input was given; name a run's directory or files");
    }
    if (request.from &&
        !(self.only = rf_format_find(request.from, rf_format_can_read, "--from", error))) {
        return false;
    }
    rf_phase(context->log, "discover");
    bool ok = find_all(context, &self, error);

    for (size_t i = 0; i < self.export_dir_count; i++) {
        free(self.export_dirs[i].files.items);
    }
    free(self.export_dirs);
    rf_file_buffer_release(&self.start);
    if (!ok) {
        rf_archives_rename_error(&discovery->archives, error);
        return false;
    }
    rf_skipped_files_note(context->log, discovery);
    rf_source_list_partition(context->comm, &discovery->chosen, &discovery->paths);
    rf_source_list_partition(context->comm, &discovery->skipped, &discovery->paths);
    rf_source_list_partition(context->comm, &discovery->configurations, &discovery->paths);
    return true;
}
