#include "store/store.h"

#include "base/memory.h"
#include "base/number.h"
#include "base/stop.h"
#include "io/file.h"
#include "io/file_buffer.h"
#include "io/fsync.h"
#include "io/git.h"
#include "io/path.h"
#include "io/tempfile.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#define FORMAT_WORD "rankfold-store "

char *rf_store_path(const rf_store *store, const char *format, ...)
{
    rf_buffer path = {0};
    va_list arguments;

    rf_buffer_print(&path, "%s/", store->folder);
    va_start(arguments, format);
    rf_buffer_vprint(&path, format, arguments);
    va_end(arguments);
    return rf_buffer_take_text(&path);
}

bool rf_store_make_directory(const char *path, rf_error *error)
{
    if (mkdir(path, 0777) == 0) {
        return rf_sync_name(path, error);
    }
    return errno == EEXIST || rf_fail_system(error, path, "create");
}

bool rf_store_commit_durably(rf_output *output, rf_error *error)
{
    return rf_sync_content(output->temporary, error) && rf_output_commit(output, error) &&
           rf_sync_name(output->path, error);
}

bool rf_store_save_durably(const char *path, rf_span content, rf_error *error)
{
    rf_output output;
    bool ok = rf_output_begin(&output, path, RF_OUTPUT_FILE, true, error) &&
              rf_file_save(output.temporary, content.start, content.length, error) &&
              rf_store_commit_durably(&output, error);

    rf_output_release(&output);
    return ok;
}

bool rf_store_is_hexadecimal(rf_span text)
{
    for (size_t i = 0; i < text.length; i++) {
        if (!rf_is_digit(text.start[i]) && (text.start[i] < 'a' || text.start[i] > 'f')) {
            return false;
        }
    }
    return text.length > 0;
}

static bool check_format(const rf_store *store, rf_error *error)
{
    char *path = rf_store_path(store, "format");
    rf_file_buffer content = {0};
    bool ok = rf_path_exists(path)
                  ? rf_file_buffer_load_text(&content, path, error)
                  : rf_fail(error, "%s: is missing; run 'rankfold store init' again", path);
    rf_span text = rf_span_trim(content.bytes);
    int32_t version = 0;

    if (ok && (!rf_span_skip(&text, FORMAT_WORD) || !rf_number_parse_index(text, &version) ||
               version == 0)) {
        ok = rf_fail(error, "%s: is damaged; it should say '" FORMAT_WORD "%d'", path,
                     RF_STORE_VERSION);
    }
    if (ok && version > RF_STORE_VERSION) {
        ok = rf_fail(error,
                     "%s: has format version %d, but this rankfold reads up to %d; use a newer one",
                     store->folder, version, RF_STORE_VERSION);
    }
    rf_file_buffer_release(&content);
    free(path);
    return ok;
}

/* Copies of a store, and git, lose empty directories. */
static bool make_subdirectories(const rf_store *store, rf_error *error)
{
    static const char *const names[] = {"objects", "index", "pending", "tmp"};
    bool ok = true;

    for (size_t i = 0; ok && i < RF_COUNT_OF(names); i++) {
        char *path = rf_store_path(store, "%s", names[i]);

        ok = rf_store_make_directory(path, error);
        free(path);
    }
    return ok;
}

static bool save_unless_there(const rf_store *store, const char *name, const char *text,
                              rf_error *error)
{
    char *path = rf_store_path(store, "%s", name);
    bool ok = rf_path_exists(path) || rf_store_save_durably(path, rf_span_of(text), error);

    free(path);
    return ok;
}

bool rf_store_init(rf_store *store, bool *was_there, rf_error *error)
{
    *store =
        (rf_store){rf_git_line(".", (const char *const[]){"rev-parse", "--show-toplevel", NULL})};
    if (!store->work_tree) {
        return rf_fail(
            error, "this is not in a git work tree, or git is not installed; run 'git init' first");
    }
    store->folder = rf_path_join(store->work_tree, RF_STORE_FOLDER);
    char *format = rf_text_format(FORMAT_WORD "%d\n", RF_STORE_VERSION);

    *was_there = rf_path_exists(store->folder);
    bool ok = rf_store_make_directory(store->folder, error) &&
              save_unless_there(store, "format", format, error) && check_format(store, error) &&
              save_unless_there(store, ".gitignore", "*\n", error) &&
              make_subdirectories(store, error);

    free(format);
    return ok;
}

bool rf_store_open(rf_store *store, rf_error *error)
{
    *store = (rf_store){realpath(".", NULL)};
    while (store->work_tree) {
        store->folder = rf_path_join(store->work_tree, RF_STORE_FOLDER);
        if (rf_path_is_directory(store->folder)) {
            return check_format(store, error);
        }
        char *above =
            strcmp(store->work_tree, "/") == 0 ? NULL : rf_path_directory(store->work_tree);

        rf_store_close(store);
        store->work_tree = above;
    }
    return rf_fail(error, "there is no " RF_STORE_FOLDER
                          " here or above; make one with 'rankfold store init'");
}

void rf_store_close(rf_store *store)
{
    if (store->is_locked) {
        close(store->lock);
    }
    free(store->work_tree);
    free(store->folder);
    *store = (rf_store){0};
}

bool rf_store_lock(rf_store *store, rf_error *error)
{
    struct flock whole_file = {.l_type = F_WRLCK, .l_whence = SEEK_SET};

    if (store->is_locked) {
        return true;
    }
    char *path = rf_store_path(store, "lock");

    store->lock = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    store->is_locked = store->lock >= 0;
    bool ok = store->is_locked || rf_fail_system(error, path, "write");

    while (ok && fcntl(store->lock, F_SETLKW, &whole_file) != 0) {
        ok = errno == EINTR
                 ? rf_stop_may_continue(error)
                 : rf_fail_system(error, path, "lock (the store needs a file system with locks)");
    }
    free(path);
    return ok && make_subdirectories(store, error);
}

char *rf_store_commit(const rf_store *store, const char *revision, rf_error *error)
{
    char *commit = rf_git_commit(store->work_tree, revision ? revision : "HEAD");

    /* A rebase, or an import, can leave results for a commit that git does not have. */
    if (!commit && revision && rf_store_is_hexadecimal(rf_span_of(revision))) {
        char *index = rf_store_path(store, "index/%s", revision);

        commit = rf_path_exists(index) ? rf_text_copy(revision) : NULL;
        free(index);
    }
    if (!commit) {
        rf_error_set(error, RF_FAILED, "%s: git knows no commit '%s'%s", store->work_tree,
                     revision ? revision : "HEAD", revision ? "" : "; make a first commit");
    }
    return commit;
}

char *rf_store_make_scratch(const rf_store *store, rf_error *error)
{
    char *parent = rf_store_path(store, "tmp");
    char *prefix = rf_path_join(parent, "");
    char *path = NULL;

    if (rf_store_make_directory(parent, error)) {
        rf_tempfile_clear_abandoned(prefix);
        path = rf_tempfile_create(prefix, S_IFDIR | S_IRWXU);
        if (!path) {
            rf_error_set_system(error, parent, "write in");
        }
    }
    free(prefix);
    free(parent);
    return path;
}
