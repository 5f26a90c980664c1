#include "base/output.h"

#include "base/path.h"
#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

/* With room for the rest within the longest name of a file. */
#define TEMPORARY_START ".%.200s" RF_OUTPUT_MARK

static bool is_empty_directory(const char *path)
{
    rf_listing listing;
    rf_error ignored;
    bool is_empty = rf_listing_read(&listing, path, &ignored) && listing.count == 0;

    rf_listing_release(&listing);
    return is_empty;
}

static bool check_target(const rf_output *output, rf_error *error)
{
    struct stat status;

    if (stat(output->path, &status) != 0) {
        return true;
    }
    if (output->kind == RF_OUTPUT_FILE && !S_ISREG(status.st_mode)) {
        return rf_fail(error, "%s: is not a regular file; name a file to write", output->path);
    }
    if (output->kind == RF_OUTPUT_DIRECTORY && !S_ISDIR(status.st_mode)) {
        return rf_fail(error, "%s: is not a directory; name a directory to write", output->path);
    }
    if (!output->may_replace && !is_empty_directory(output->path)) {
        return rf_fail(error, "%s: exists already; give --force to replace it", output->path);
    }
    return true;
}

/* Unlike mkstemp(), this leaves the permissions to the user's umask. */
static bool create_exclusively(const char *path, rf_output_kind kind)
{
    if (kind == RF_OUTPUT_DIRECTORY) {
        return mkdir(path, 0777) == 0;
    }
    int descriptor = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    return descriptor >= 0 && close(descriptor) == 0;
}

static char *create_temporary(const rf_output *output, rf_error *error)
{
    for (unsigned attempt = 0;; attempt++) {
        char *name = rf_text_format(TEMPORARY_START "%d-%u", rf_path_base(output->path),
                                    (int)getpid(), attempt);
        char *temporary = rf_path_beside(output->path, name);

        free(name);
        if (create_exclusively(temporary, output->kind)) {
            return temporary;
        }
        bool is_taken = errno == EEXIST;

        rf_error_set_system(error, output->path, "write");
        free(temporary);
        if (!is_taken) {
            return NULL;
        }
    }
}

static const char *find_packed_ending(rf_span name)
{
    static const char *const endings[] = {".tar.gz", ".tgz", ".tar", ".gz",  ".gzip",
                                          ".bz2",    ".tbz", ".xz",  ".txz", ".zst",
                                          ".lz4",    ".zip", ".7z",  NULL};

    for (const char *const *ending = endings; *ending; ending++) {
        size_t length = strlen(*ending);

        if (name.length > length && strncasecmp(rf_span_end(name) - length, *ending, length) == 0) {
            return *ending;
        }
    }
    return NULL;
}

bool rf_output_check_name(const char *path, bool may_be_gzip, rf_error *error)
{
    const char *ending = find_packed_ending(rf_span_of(path));

    if (!ending || (may_be_gzip && strcmp(ending, ".gz") == 0 &&
                    rf_span_ends_with(rf_span_of(path), ending))) {
        return true;
    }
    return rf_fail_usage(error,
                         "%s: this output would not be a %s file; name it %.*s, and pack it "
                         "afterwards",
                         path, ending, (int)(strlen(path) - strlen(ending)), path);
}

bool rf_output_begin(rf_output *output, const char *path, rf_output_kind kind, bool may_replace,
                     rf_error *error)
{
    rf_span name = rf_span_of(path);

    while (kind == RF_OUTPUT_DIRECTORY && name.length > 1 && rf_span_ends_with(name, "/")) {
        name.length--;
    }
    *output = (rf_output){rf_span_copy(name), NULL, kind, may_replace};
    if (name.length == 0) {
        return rf_fail_usage(error, "the name of the output is empty");
    }
    if (check_target(output, error)) {
        output->temporary = create_temporary(output, error);
    }
    return output->temporary != NULL;
}

/* rename() cannot replace a directory that has content, so that one steps aside first. */
static bool replace_directory(const rf_output *output, rf_error *error)
{
    char *old = create_temporary(output, error);
    bool ok = old != NULL;

    if (ok && rename(output->path, old) != 0) {
        ok = rf_fail_system(error, output->path, "replace");
        rmdir(old);
    }
    if (ok && rename(output->temporary, output->path) != 0) {
        ok = rf_fail_system(error, output->path, "replace");
        rename(old, output->path);
    }
    ok = ok && rf_path_remove(old, error);
    free(old);
    return ok;
}

bool rf_output_commit(rf_output *output, rf_error *error)
{
    if (!check_target(output, error)) {
        return false;
    }
    if (output->may_replace && rf_path_is_directory(output->path)) {
        if (!replace_directory(output, error)) {
            return false;
        }
    } else if (rename(output->temporary, output->path) != 0) {
        return rf_fail_system(error, output->path, "write");
    }
    free(output->temporary);
    output->temporary = NULL;
    return true;
}

rf_span rf_output_final_name(const char *temporary)
{
    rf_span name = rf_span_of(rf_path_base(temporary));
    const char *mark = rf_span_find_last(name, RF_OUTPUT_MARK);

    return mark && mark > name.start ? rf_span_between(name.start + 1, mark) : name;
}

void rf_output_release(rf_output *output)
{
    rf_error ignored;

    if (output->temporary) {
        rf_path_remove(output->temporary, &ignored);
    }
    free(output->temporary);
    free(output->path);
    *output = (rf_output){0};
}

static void remove_matching(const char *directory, const char *start)
{
    rf_listing listing;
    rf_error ignored;

    rf_listing_read(&listing, directory, &ignored);
    for (size_t i = 0; i < listing.count; i++) {
        const char *name = listing.names[i];

        if (rf_span_starts_with(rf_span_of(name), start) && strstr(name, RF_OUTPUT_MARK)) {
            char *leftover = rf_path_join(directory, name);

            rf_path_remove(leftover, &ignored);
            free(leftover);
        }
    }
    rf_listing_release(&listing);
}

void rf_output_clear_leftovers(const char *path)
{
    char *directory = rf_path_directory(path);
    char *start = rf_text_format(TEMPORARY_START, rf_path_base(path));

    remove_matching(directory, start);
    /* Some commands write inside their output. */
    remove_matching(path, ".");
    free(start);
    free(directory);
}
