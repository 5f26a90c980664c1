#include "io/output.h"

#include "base/stop.h"
#include "io/path.h"
#include "io/permissions.h"
#include "io/replace.h"
#include "io/tempfile.h"

#include <errno.h>
#include <limits.h>
#include <linux/magic.h>
#include <strings.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

/* The first leaves room for the rest of a temporary's name. The second is Linux's own limit. */
enum { MAX_NAME_BYTES = 200, MAX_LINKS = 40 };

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
        return errno == ENOENT || rf_fail_system(error, output->path, "write");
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

/* Of a long name the end is kept, since writers go by the extension. */
static char *temporary_prefix(const char *beside, const char *path)
{
    const char *base = rf_path_base(path);
    size_t excess = strlen(base) - RF_MIN(strlen(base), MAX_NAME_BYTES);
    char *name = rf_text_format(".%s" RF_OUTPUT_MARK, base + excess);
    char *prefix = rf_path_beside(beside, name);

    free(name);
    return prefix;
}

static bool create_temporary(rf_output *output, const char *prefix, rf_error *error)
{
    mode_t allowed = rf_path_exists(output->path) ? S_IRWXU : ACCESSPERMS;

    output->temporary = rf_tempfile_create(
        prefix, output->kind == RF_OUTPUT_DIRECTORY ? S_IFDIR | allowed : DEFFILEMODE & allowed);
    return output->temporary || rf_fail_system(error, output->path, "write");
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

static char *without_final_slashes(rf_span path, rf_output_kind kind)
{
    while (kind == RF_OUTPUT_DIRECTORY && path.length > 1 && rf_span_ends_with(path, "/")) {
        path.length--;
    }
    return rf_span_copy(path);
}

static bool start(rf_output *output, const char *path, rf_output_kind kind, bool may_replace,
                  rf_error *error)
{
    *output = (rf_output){without_final_slashes(rf_span_of(path), kind), NULL, kind, may_replace};
    return (*path || rf_fail_usage(error, "the name of the output is empty")) &&
           check_target(output, error);
}

bool rf_output_begin(rf_output *output, const char *path, rf_output_kind kind, bool may_replace,
                     rf_error *error)
{
    if (!start(output, path, kind, may_replace, error)) {
        return false;
    }
    char *prefix = temporary_prefix(output->path, output->path);
    bool ok = create_temporary(output, prefix, error);

    free(prefix);
    return ok;
}

/* Such a link, which /dev/stdout leads to, stands for a file that a process has open. */
static bool is_descriptor_link(const char *path)
{
    char *directory = rf_path_directory(path);
    struct statfs status;
    bool is = statfs(directory, &status) == 0 && status.f_type == PROC_SUPER_MAGIC;

    free(directory);
    return is;
}

/* Unlike realpath(), this also follows a link to a file that is not there yet. */
static bool follow_links(rf_output *output, const char *given, rf_error *error)
{
    char text[PATH_MAX];

    for (int count = 0; count <= MAX_LINKS; count++) {
        rf_replace_recover(output->path);
        ssize_t length = readlink(output->path, text, sizeof text);

        if (length < 0) {
            return true;
        }
        if (is_descriptor_link(output->path)) {
            return rf_fail(error, "%s: is an open stream; name a file to write", given);
        }
        char *target = without_final_slashes((rf_span){text, (size_t)length}, output->kind);
        char *next = *target == '/' ? rf_text_copy(target) : rf_path_beside(output->path, target);

        free(target);
        free(output->path);
        output->path = next;
    }
    errno = ELOOP;
    return rf_fail_system(error, given, "write");
}

bool rf_output_begin_for_user(rf_output *output, const char *path, rf_output_kind kind,
                              bool may_replace, rf_error *error)
{
    if (!start(output, path, kind, may_replace, error)) {
        return false;
    }
    char *given = rf_text_copy(output->path);
    bool ok = follow_links(output, given, error);
    char *prefix = temporary_prefix(output->path, given);

    if (ok) {
        rf_tempfile_clear_abandoned(prefix);
        ok = create_temporary(output, prefix, error);
    }
    free(prefix);
    free(given);
    return ok;
}

bool rf_output_commit_all(rf_output *const *outputs, size_t count, rf_error *error)
{
    rf_replacement *items = rf_allocate(count, sizeof *items);
    bool ok = true;

    for (size_t i = 0; ok && i < count; i++) {
        items[i] = (rf_replacement){outputs[i]->temporary, outputs[i]->path};
        ok = check_target(outputs[i], error);
        if (ok && rf_path_exists(items[i].path)) {
            rf_permissions_copy(items[i].path, items[i].temporary);
        }
    }
    sigset_t held = rf_stop_hold_signals();

    ok = ok && (count == 0 || rf_replace_all(items, count, error));
    rf_stop_allow_signals(&held);
    for (size_t i = 0; ok && i < count; i++) {
        rf_tempfile_remove(outputs[i]->temporary);
        free(outputs[i]->temporary);
        outputs[i]->temporary = NULL;
    }
    free(items);
    return ok;
}

bool rf_output_commit(rf_output *output, rf_error *error)
{
    return rf_output_commit_all(&output, 1, error);
}

rf_span rf_output_final_name(const char *temporary)
{
    rf_span name = rf_span_of(rf_path_base(temporary));
    const char *mark = rf_span_find_last(name, RF_OUTPUT_MARK);

    return mark && mark > name.start ? rf_span_between(name.start + 1, mark) : name;
}

void rf_output_release(rf_output *output)
{
    if (output->temporary) {
        rf_tempfile_remove(output->temporary);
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

            rf_tempfile_remove(leftover);
            free(leftover);
        }
    }
    rf_listing_release(&listing);
}

void rf_output_clear_leftovers(const char *path)
{
    char *directory = rf_path_directory(path);
    char *start = temporary_prefix("", path);

    remove_matching(directory, start);
    /* Some commands write inside their output. */
    remove_matching(path, ".");
    free(start);
    free(directory);
}
