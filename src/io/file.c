#include "io/file.h"

#include "base/text.h"
#include "io/path.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static bool open_regular(rf_file *file, const char *path, int flags, rf_error *error)
{
    int descriptor = open(path, flags | O_CLOEXEC | O_NONBLOCK, 0666);
    struct stat status = {0};

    *file = (rf_file){0};
    if (descriptor < 0) {
        return rf_fail_system(error, path, flags & O_CREAT ? "write" : "open");
    }
    if (fstat(descriptor, &status) != 0 || !S_ISREG(status.st_mode)) {
        close(descriptor);
        return rf_fail(error, "%s: not a regular file%s", path,
                       S_ISFIFO(status.st_mode) ? "; save what the pipe gives to a file first"
                                                : "");
    }
    *file = (rf_file){rf_text_copy(path), descriptor, (uint64_t)status.st_size};
    return true;
}

bool rf_file_open(rf_file *file, const char *path, rf_error *error)
{
    return open_regular(file, path, O_RDONLY, error);
}

bool rf_file_open_for_writing(rf_file *file, const char *path, rf_error *error)
{
    return open_regular(file, path, O_RDWR | O_CREAT, error);
}

bool rf_file_open_scratch(rf_file *file, rf_error *error)
{
    char *path = rf_path_join(rf_path_temporary_directory(), "rankfold-XXXXXX");
    int descriptor = mkostemp(path, O_CLOEXEC);

    *file = (rf_file){0};
    if (descriptor < 0) {
        rf_error_set_system(error, path, "create a scratch file (TMPDIR chooses where)");
        free(path);
        return false;
    }
    unlink(path);
    *file = (rf_file){path, descriptor, 0};
    return true;
}

bool rf_file_read(const rf_file *file, uint64_t offset, void *data, size_t bytes, rf_error *error)
{
    for (size_t done = 0; done < bytes;) {
        ssize_t got =
            pread(file->descriptor, (char *)data + done, bytes - done, (off_t)(offset + done));

        if (got > 0) {
            done += (size_t)got;
        } else if (got == 0) {
            return rf_fail(error, "%s: ends early, at byte %" PRIu64, file->path, offset + done);
        } else if (errno != EINTR) {
            return rf_fail_system(error, file->path, "read");
        }
    }
    return true;
}

bool rf_file_write(const rf_file *file, uint64_t offset, const void *data, size_t bytes,
                   rf_error *error)
{
    for (size_t done = 0; done < bytes;) {
        ssize_t written = pwrite(file->descriptor, (const char *)data + done, bytes - done,
                                 (off_t)(offset + done));

        if (written >= 0) {
            done += (size_t)written;
        } else if (errno != EINTR) {
            return rf_fail_system(error, file->path, "write");
        }
    }
    return true;
}

bool rf_file_reserve(const rf_file *file, uint64_t offset, uint64_t bytes, rf_error *error)
{
    bool lacks_room = bytes > 0 &&
                      fallocate(file->descriptor, 0, (off_t)offset, (off_t)bytes) != 0 &&
                      (errno == ENOSPC || errno == EDQUOT || errno == EFBIG);

    return !lacks_room || rf_fail_system(error, file->path, "write");
}

bool rf_file_save(const char *path, const void *data, size_t bytes, rf_error *error)
{
    rf_file file;
    bool ok = rf_file_open_for_writing(&file, path, error) &&
              rf_file_write(&file, 0, data, bytes, error) && rf_file_finish(&file, error);

    rf_file_close(&file);
    return ok;
}

void rf_file_close(rf_file *file)
{
    rf_error ignored;

    rf_file_finish(file, &ignored);
}

bool rf_file_finish(rf_file *file, rf_error *error)
{
    bool ok = true;

    if (file->path && close(file->descriptor) != 0) {
        ok = rf_fail_system(error, file->path, "write");
    }
    free(file->path);
    *file = (rf_file){0};
    return ok;
}
