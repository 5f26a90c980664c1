#include "input/deletion.h"

#include "base/hash.h"
#include "base/memory.h"
#include "base/units.h"
#include "input/fingerprint.h"
#include "io/fsync.h"
#include "io/path.h"

#include <errno.h>
#include <inttypes.h>
#include <unistd.h>

/* A file without flags is a part of the output. */
enum { IS_INPUT = 1, TAKES_FOLDER = 2 };

/* The caller frees it. NULL if there is no such output; a copy elsewhere has another communication
 * log. */
static char *journal_of(const char *output)
{
    char *resolved = realpath(output, NULL);
    char *path = NULL;

    if (resolved) {
        path = rf_text_format("%.*s.rankfold-removal-%016" PRIx64,
                              (int)(rf_path_base(resolved) - resolved), resolved,
                              rf_hash(resolved, strlen(resolved), 0));
    }
    free(resolved);
    return path;
}

void rf_deletion_add(rf_deletion *deletion, const char *path, rf_file_stamp stamp,
                     bool takes_folder)
{
    char *directory = rf_path_directory(path);

    if (!deletion->directory || strcmp(directory, deletion->directory) != 0) {
        free(deletion->resolved);
        deletion->resolved = realpath(directory, NULL);
    }
    free(deletion->directory);
    deletion->directory = directory;
    if (deletion->resolved) {
        /* The name itself is not resolved: of a link, only the link goes. */
        char *absolute = rf_path_join(deletion->resolved, rf_path_base(path));

        rf_file_list_add(&deletion->files, absolute,
                         (rf_listed_file){stamp, 0, IS_INPUT | (takes_folder ? TAKES_FOLDER : 0)});
        free(absolute);
    }
}

/* Deleting one of a file's hard links sets the time of change of the others. */
static bool is_unchanged(const char *path, rf_file_stamp before)
{
    rf_file_stamp now;

    return rf_file_stamp_take(path, &now) && now.inode == before.inode &&
           now.bytes == before.bytes && now.modified == before.modified &&
           (now.changed == before.changed || now.links < before.links);
}

static void remove_empty_folders(const rf_file_list *files)
{
    rf_strings tried = {0};

    for (size_t i = 0; i < files->names.count; i++) {
        char *folder = rf_path_directory(files->names.items[i].start);
        size_t known = tried.count;

        if (files->items[i].flags & TAKES_FOLDER &&
            rf_strings_add(&tried, rf_span_of(folder)) == known) {
            rmdir(folder);
        }
        free(folder);
    }
    rf_strings_release(&tried);
}

static bool delete_files(rf_log *log, const rf_file_list *files, const char *journal,
                         rf_error *error)
{
    size_t removed = 0;
    double bytes = 0;

    for (size_t i = 0; i < files->names.count; i++) {
        const char *path = files->names.items[i].start;

        if (!(files->items[i].flags & IS_INPUT)) {
            continue;
        }
        if (!is_unchanged(path, files->items[i].stamp)) {
            if (rf_path_exists(path)) {
                rf_warn(log, "%s: kept, as it has changed since it was read", path);
            }
        } else if (unlink(path) == 0) {
            removed++;
            bytes += (double)files->items[i].stamp.bytes;
        } else if (errno != ENOENT) {
            return rf_fail_system(error, path, "remove this input (the output is whole)");
        }
    }
    remove_empty_folders(files);
    unlink(journal);
    rf_note(log, "removed %s input file%s, %s", rf_units_label_count((double)removed).text,
            rf_plural(removed), rf_units_label_bytes(bytes).text);
    return true;
}

bool rf_deletion_run(rf_log *log, rf_deletion *deletion, const char *output, const char *written,
                     rf_error *error)
{
    char *journal = journal_of(output);
    char *resolved = realpath(written, NULL);
    bool ok = (journal && resolved) || rf_fail_system(error, written, "find");

    if (ok) {
        rf_fingerprint_list(resolved, NULL, &deletion->files);
        ok = rf_sync_name(written, error) && rf_file_list_save(&deletion->files, journal, error) &&
             rf_sync_content(journal, error) && rf_sync_name(journal, error) &&
             delete_files(log, &deletion->files, journal, error);
    }
    free(resolved);
    free(journal);
    return ok;
}

/* Whether the output is as it was, and no input has been written again. */
static bool still_holds(const rf_file_list *files)
{
    for (size_t i = 0; i < files->names.count; i++) {
        const char *path = files->names.items[i].start;
        bool is_deleted = files->items[i].flags & IS_INPUT && !rf_path_exists(path);

        if (!is_deleted && !is_unchanged(path, files->items[i].stamp)) {
            return false;
        }
    }
    return true;
}

static bool concerns(const rf_file_list *files, const char *input)
{
    char *directory = rf_path_is_directory(input) ? rf_text_copy(input) : rf_path_directory(input);
    char *resolved = realpath(directory, NULL);
    char *start =
        resolved ? rf_path_join(resolved, rf_path_is_directory(input) ? "" : rf_path_base(input))
                 : NULL;
    bool is_among = false;

    for (size_t i = 0; start && !is_among && i < files->names.count; i++) {
        is_among =
            files->items[i].flags & IS_INPUT && rf_span_starts_with(files->names.items[i], start);
    }
    free(start);
    free(resolved);
    free(directory);
    return is_among;
}

/* In a shared directory, nobody else may say what this user deletes. */
static bool is_own_file(const char *path)
{
    struct stat status;

    return lstat(path, &status) == 0 && status.st_uid == geteuid();
}

bool rf_deletion_resume(rf_log *log, const char *input, const char *output, bool *is_finished,
                        rf_error *error)
{
    char *journal = journal_of(output);
    rf_file_list files = {0};
    bool ok = true;

    *is_finished = false;
    if (journal && is_own_file(journal)) {
        if (!rf_file_list_load(&files, journal) || !still_holds(&files)) {
            unlink(journal);
        } else if (!input || concerns(&files, input)) {
            rf_note(log, "%s is whole; finishing the interrupted removal of its inputs", output);
            *is_finished = ok = delete_files(log, &files, journal, error);
        }
    }
    rf_file_list_release(&files);
    free(journal);
    return ok;
}

void rf_deletion_release(rf_deletion *deletion)
{
    rf_file_list_release(&deletion->files);
    free(deletion->directory);
    free(deletion->resolved);
    *deletion = (rf_deletion){0};
}
