#include "io/fsync.h"

#include "io/path.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdlib.h>
#include <unistd.h>

enum { MAX_OPEN_DIRECTORIES = 8 };

static bool sync_one(const char *path, bool is_directory)
{
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);

    if (descriptor < 0) {
        return false;
    }
    /* Some network file systems have no way to sync a directory, and no need to. */
    bool ok = fsync(descriptor) == 0 || (is_directory && errno == EINVAL);
    int cause = errno;

    posix_fadvise(descriptor, 0, 0, POSIX_FADV_DONTNEED);
    close(descriptor);
    errno = cause;
    return ok;
}

static int sync_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
    (void)status;
    (void)walk;
    return type == FTW_SL || sync_one(path, type != FTW_F) ? 0 : -1;
}

bool rf_sync_content(const char *path, rf_error *error)
{
    return nftw(path, sync_entry, MAX_OPEN_DIRECTORIES, FTW_DEPTH | FTW_PHYS) == 0 ||
           rf_fail_system(error, path, "sync");
}

bool rf_sync_name(const char *path, rf_error *error)
{
    char *resolved = realpath(path, NULL);
    char *directory = resolved ? rf_path_directory(resolved) : NULL;
    bool ok = (directory && sync_one(directory, true)) || rf_fail_system(error, path, "sync");

    free(directory);
    free(resolved);
    return ok;
}
