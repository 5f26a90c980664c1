/* Checked reads and writes at an offset. */
#ifndef RF_IO_FILE_H
#define RF_IO_FILE_H

#include "base/error.h"

#include <stddef.h>
#include <stdint.h>

/* All zeros is a closed file. */
typedef struct {
    char *path;
    int descriptor;
    uint64_t bytes; /* when it was opened */
} rf_file;

/* Refuses anything but a regular file, so that a named pipe cannot hang the job. */
bool rf_file_open(rf_file *file, const char *path, rf_error *error);

/* Creates the file if need be, and keeps its content: several processes may write to it. */
bool rf_file_open_for_writing(rf_file *file, const char *path, rf_error *error);

/* A nameless file in $TMPDIR, which vanishes when it is closed. */
bool rf_file_open_scratch(rf_file *file, rf_error *error);

/* These fail unless they transfer all the bytes. */
bool rf_file_read(const rf_file *file, uint64_t offset, void *data, size_t bytes, rf_error *error);
bool rf_file_write(const rf_file *file, uint64_t offset, const void *data, size_t bytes,
                   rf_error *error);

/* Sets room aside where the file system can: a full disk shows at once, and writing is faster. */
bool rf_file_reserve(const rf_file *file, uint64_t offset, uint64_t bytes, rf_error *error);

/* Writes a new or empty file in one go. */
bool rf_file_save(const char *path, const void *data, size_t bytes, rf_error *error);

void rf_file_close(rf_file *file);

/* Closes a file that was written: network file systems report a full disk only now. */
bool rf_file_finish(rf_file *file, rf_error *error);

#endif
