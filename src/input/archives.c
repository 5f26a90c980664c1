#include "input/archives.h"

#include "base/memory.h"
#include "input/untar.h"
#include "io/gz_reader.h"
#include "io/path.h"
#include "io/tempfile.h"

#include <sys/stat.h>

enum { TAR_MAGIC_OFFSET = 257 };

/* Their readers cannot inflate on the way, so they count as archives of one file. */
static bool is_single_file(const char *path)
{
    rf_span name = rf_span_of(path);

    return rf_span_ends_with(name, ".h5.gz") || rf_span_ends_with(name, ".ppk.gz");
}

bool rf_archive_has_name(const char *path)
{
    rf_span name = rf_span_of(path);

    return rf_span_ends_with(name, ".tgz") || rf_span_ends_with(name, ".tar.gz") ||
           rf_span_ends_with(name, ".tar") || is_single_file(path);
}

bool rf_archive_has_start(rf_span inflated_start)
{
    return inflated_start.length > TAR_MAGIC_OFFSET &&
           rf_span_starts_with(rf_span_between(inflated_start.start + TAR_MAGIC_OFFSET,
                                               rf_span_end(inflated_start)),
                               "ustar");
}

void rf_archives_add(rf_archives *archives, const char *path, uint64_t bytes)
{
    uint32_t id = rf_strings_add(&archives->strings, rf_span_of(path));

    path = archives->strings.items[id].start;
    RF_RESERVE(archives->items, archives->capacity, archives->count + 1);
    archives->items[archives->count++] =
        (rf_archive){path, NULL, {path, "tar", (int64_t)bytes, RF_INPUT_OK, ""}};
}

static void broadcast_paths(const rf_comm *comm, rf_archives *archives)
{
    rf_buffer packed = {0};

    for (size_t i = 0; i < archives->count; i++) {
        rf_pack_text(&packed, archives->items[i].path);
    }
    rf_comm_broadcast_buffer(comm, 0, &packed);
    for (rf_span rest = rf_buffer_span(&packed); !rf_comm_is_root(comm) && rest.length > 0;) {
        rf_archives_add(archives, rf_unpack_text(&rest), 0);
    }
    rf_buffer_release(&packed);
}

/* Collective. A new directory in `parent`, or NULL unless every process can see it. */
static char *try_scratch(const rf_comm *comm, const char *parent)
{
    rf_buffer name = {0};

    if (rf_comm_is_root(comm)) {
        char *prefix = rf_path_join(parent, ".rankfold-unpacked-");

        rf_tempfile_clear_abandoned(prefix);
        char *made = rf_tempfile_create(prefix, S_IFDIR | S_IRWXU);

        rf_buffer_append_text(&name, made ? made : "");
        free(made);
        free(prefix);
    }
    rf_comm_broadcast_buffer(comm, 0, &name);
    char *scratch = rf_buffer_take_text(&name);

    if (!rf_comm_any(comm, !rf_path_is_directory(scratch))) {
        return scratch;
    }
    if (*scratch && rf_comm_is_root(comm)) {
        rf_tempfile_remove(scratch);
    }
    free(scratch);
    return NULL;
}

/* Collective. On a cluster, each node often has a temporary directory of its own. */
static char *make_scratch(const rf_comm *comm, const char *archive)
{
    char *beside = rf_path_directory(archive);
    const char *parents[] = {rf_path_temporary_directory(), ".", beside};
    char *scratch = NULL;

    for (size_t i = 0; !scratch && i < RF_COUNT_OF(parents); i++) {
        scratch = try_scratch(comm, parents[i]);
    }
    free(beside);
    return scratch;
}

static bool gunzip(const rf_archive *archive, rf_error *error)
{
    const char *name = rf_path_base(archive->path);
    char *path =
        rf_text_format("%s/%.*s", archive->unpacked, (int)(strlen(name) - strlen(".gz")), name);
    rf_gz_reader input;
    rf_file file = {0};
    bool ok = rf_gz_reader_open(&input, archive->path, error) &&
              rf_path_make_parents(path, error) && rf_file_open_for_writing(&file, path, error) &&
              rf_gz_reader_copy(&input, &file, error) && rf_file_finish(&file, error) &&
              (!input.damage || rf_fail(error, "%s: %s", archive->path, input.damage));

    rf_file_close(&file);
    rf_gz_reader_close(&input);
    free(path);
    return ok;
}

static bool unpack_all(rf_log *log, rf_archives *archives, rf_error *error)
{
    for (size_t i = 0; i < archives->count; i++) {
        rf_archive *archive = &archives->items[i];
        rf_error damage = {0};

        if (!(is_single_file(archive->path)
                  ? gunzip(archive, error)
                  : rf_untar(archive->path, archive->unpacked, log, &damage, error))) {
            return false;
        }
        if (damage.status != RF_OK) {
            archive->state.state = RF_INPUT_CUT;
            archive->state.message = rf_strings_keep_text(&archives->strings, damage.message);
        }
    }
    return true;
}

bool rf_archives_unpack(const rf_context *context, rf_archives *archives, rf_error *error)
{
    bool is_root = rf_comm_is_root(context->comm);

    broadcast_paths(context->comm, archives);
    if (archives->count == 0) {
        return true;
    }
    rf_phase(context->log, "unpack");
    char *scratch = make_scratch(context->comm, archives->items->path);

    if (!scratch) {
        return rf_fail(error,
                       "%s: cannot be unpacked where all processes see it; set TMPDIR to a "
                       "shared, writable directory",
                       archives->items->path);
    }
    for (size_t i = 0; i < archives->count; i++) {
        archives->items[i].unpacked =
            rf_text_format("%s/%zu/%s", scratch, i, rf_path_base(archives->items[i].path));
    }
    if (is_root) {
        archives->scratch = scratch;
    } else {
        free(scratch);
    }
    return rf_comm_agree(context->comm, !is_root || unpack_all(context->log, archives, error),
                         error);
}

void rf_archives_release(rf_archives *archives)
{
    if (archives->scratch) {
        rf_tempfile_remove(archives->scratch);
    }
    for (size_t i = 0; i < archives->count; i++) {
        free(archives->items[i].unpacked);
    }
    free(archives->items);
    free(archives->scratch);
    rf_strings_release(&archives->strings);
    *archives = (rf_archives){0};
}

/* NULL unless the directory holds one folder and nothing else but hidden files. */
static char *only_folder_in(const char *directory)
{
    rf_listing listing;
    rf_error ignored;
    size_t visible = 0;
    char *folder = NULL;

    rf_listing_read(&listing, directory, &ignored);
    for (size_t i = 0; i < listing.count; i++) {
        if (listing.names[i][0] != '.' && ++visible == 1) {
            folder = rf_path_join(directory, listing.names[i]);
        }
    }
    rf_listing_release(&listing);
    if (visible == 1 && rf_path_is_directory(folder)) {
        return folder;
    }
    free(folder);
    return NULL;
}

char *rf_archive_run_directory(const rf_archive *archive)
{
    char *directory = rf_text_copy(archive->unpacked);

    for (char *below; (below = only_folder_in(directory)); directory = below) {
        free(directory);
    }
    return directory;
}

/* The caller frees the result. */
static char *rename_in(const rf_archives *archives, const char *text)
{
    char *renamed = rf_text_copy(text);

    for (size_t i = 0; i < archives->count && archives->items[i].unpacked; i++) {
        rf_span rest = rf_span_of(renamed);
        rf_buffer out = {0};

        for (rf_span part; rf_span_next_field(&rest, archives->items[i].unpacked, &part);) {
            rf_buffer_append(&out, part.start, part.length);
            rf_buffer_append_text(&out, rest.start ? archives->items[i].path : "");
        }
        free(renamed);
        renamed = rf_buffer_take_text(&out);
    }
    return renamed;
}

void rf_archives_rename_inputs(const rf_archives *archives, rf_inputs *inputs)
{
    rf_inputs renamed = {0};

    if (archives->count == 0) {
        return;
    }
    for (size_t i = 0; i < inputs->count; i++) {
        rf_input input = inputs->items[i];
        char *path = rename_in(archives, input.path);
        char *message = rename_in(archives, input.message);

        rf_inputs_add(&renamed, (rf_input){path, input.format, input.bytes, input.state, message});
        free(path);
        free(message);
    }
    for (size_t i = 0; i < archives->count; i++) {
        if (archives->items[i].state.state != RF_INPUT_OK) {
            rf_inputs_add(&renamed, archives->items[i].state);
        }
    }
    rf_inputs_release(inputs);
    *inputs = renamed;
}

void rf_archives_rename_error(const rf_archives *archives, rf_error *error)
{
    char *message = rename_in(archives, error->message);

    rf_error_set(error, error->status, "%s", message);
    free(message);
}
