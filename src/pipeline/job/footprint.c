#include "pipeline/job/footprint.h"

#include "base/hash.h"
#include "base/memory.h"
#include "base/text.h"

#include <fts.h>
#include <sys/stat.h>

/* No format keeps files deeper, and a run's directory may link to a whole source tree. */
enum { DEEPEST_LEVEL = 3 };

static void add_file(rf_footprint *footprint, const char *name, const struct stat *status)
{
    int64_t time[] = {status->st_mtim.tv_sec, status->st_mtim.tv_nsec};
    uint64_t shape = rf_hash(name, strlen(name), (uint64_t)status->st_size);

    /* Sums do not depend on the order of the listing. */
    footprint->bytes += (uint64_t)status->st_size;
    footprint->shape += shape;
    footprint->stamp += rf_hash(time, sizeof time, shape);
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

static void add_tree(rf_footprint *footprint, char *root, const struct stat *ignored)
{
    FTS *walk = fts_open((char *[]){root, NULL}, FTS_LOGICAL | FTS_NOCHDIR, NULL);

    if (!walk) {
        return;
    }
    for (FTSENT *entry = fts_read(walk); entry; entry = fts_read(walk)) {
        if (is_left_out(entry, ignored)) {
            fts_set(walk, entry, FTS_SKIP);
        } else if (entry->fts_info == FTS_F) {
            add_file(footprint, entry->fts_path + strlen(root), entry->fts_statp);
        }
    }
    fts_close(walk);
}

rf_footprint rf_footprint_of(const char *path, const char *ignored)
{
    static const struct {
        const char *ending;
        const char *companion;
    } files[] = {{"", ""}, {".otf2", ""}, {".otf2", ".def"}, {".trc", ".edf"}};
    rf_footprint footprint = {0};
    struct stat ignored_status = {0};

    if (ignored) {
        stat(ignored, &ignored_status);
    }
    for (size_t i = 0; i < RF_COUNT_OF(files); i++) {
        if (rf_span_ends_with(rf_span_of(path), files[i].ending)) {
            int stem = (int)(strlen(path) - strlen(files[i].ending));
            char *root = rf_text_format("%.*s%s", stem, path, files[i].companion);

            add_tree(&footprint, root, &ignored_status);
            free(root);
        }
    }
    return footprint;
}
