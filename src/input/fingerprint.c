#include "input/fingerprint.h"

#include "base/hash.h"
#include "base/memory.h"
#include "base/text.h"

#include <fts.h>
#include <sys/stat.h>

/* No format keeps files deeper, and a run's directory may link to a whole source tree. */
enum { DEEPEST_LEVEL = 3 };

/* The file's name below the walk's root is at `path + root_length`. */
typedef void visitor(void *state, const char *path, size_t root_length, const struct stat *status);

static void add_file(void *state, const char *path, size_t root_length, const struct stat *status)
{
    rf_fingerprint *fingerprint = state;
    const char *name = path + root_length;
    int64_t time[] = {status->st_mtim.tv_sec, status->st_mtim.tv_nsec};
    uint64_t shape = rf_hash(name, strlen(name), (uint64_t)status->st_size);

    /* Sums do not depend on the order of the listing. */
    fingerprint->bytes += (uint64_t)status->st_size;
    fingerprint->shape += shape;
    fingerprint->stamp += rf_hash(time, sizeof time, shape);
}

static void list_file(void *files, const char *path, size_t root_length, const struct stat *status)
{
    (void)root_length;
    rf_file_list_add(files, path, (rf_listed_file){rf_file_stamp_of(status)});
}

static bool is_left_out(const FTSENT *entry, const struct stat *ignored)
{
    if (entry->fts_level == 0) {
        return false;
    }
    return entry->fts_name[0] == '.' ||
           (entry->fts_info == FTS_D &&
            (entry->fts_level >= DEEPEST_LEVEL || (entry->fts_statp->st_ino == ignored->st_ino &&
                                                   entry->fts_statp->st_dev == ignored->st_dev)));
}

static void walk_tree(char *root, const struct stat *ignored, visitor *visit, void *state)
{
    FTS *walk = fts_open((char *[]){root, NULL}, FTS_LOGICAL | FTS_NOCHDIR, NULL);

    if (!walk) {
        return;
    }
    for (FTSENT *entry = fts_read(walk); entry; entry = fts_read(walk)) {
        if (is_left_out(entry, ignored)) {
            fts_set(walk, entry, FTS_SKIP);
        } else if (entry->fts_info == FTS_F) {
            visit(state, entry->fts_path, strlen(root), entry->fts_statp);
        }
    }
    fts_close(walk);
}

static void walk_files(const char *path, const char *ignored, visitor *visit, void *state)
{
    static const struct {
        const char *ending;
        const char *companion;
    } files[] = {{"", ""}, {".otf2", ""}, {".otf2", ".def"}, {".trc", ".edf"}};
    struct stat ignored_status = {0};

    if (ignored) {
        stat(ignored, &ignored_status);
    }
    for (size_t i = 0; i < RF_COUNT_OF(files); i++) {
        if (rf_span_ends_with(rf_span_of(path), files[i].ending)) {
            int stem = (int)(strlen(path) - strlen(files[i].ending));
            char *root = rf_text_format("%.*s%s", stem, path, files[i].companion);

            walk_tree(root, &ignored_status, visit, state);
            free(root);
        }
    }
}

rf_fingerprint rf_fingerprint_of(const char *path, const char *ignored)
{
    rf_fingerprint fingerprint = {0};

    walk_files(path, ignored, add_file, &fingerprint);
    return fingerprint;
}

void rf_fingerprint_list(const char *path, const char *ignored, rf_file_list *files)
{
    walk_files(path, ignored, list_file, files);
}
