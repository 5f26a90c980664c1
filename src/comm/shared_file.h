/*
 * One file that several processes write. All such files go through this module, which keeps the
 * processes from overwriting each other where they share a page, as they would on NFS.
 *
 * A file is written either at known offsets, or section by section. A section is the pieces of the
 * first process, then those of the second, and so on. Each piece is compressed by itself, so the
 * bytes do not depend on which process had which piece.
 */
#ifndef RF_COMM_SHARED_FILE_H
#define RF_COMM_SHARED_FILE_H

#include "comm/comm.h"

typedef enum {
    RF_SHARED_FILE_PLAIN,
    RF_SHARED_FILE_GZIP_TEXT,
    RF_SHARED_FILE_GZIP_NUMBERS, /* faster, and about as small, for binary numbers */
} rf_shared_file_encoding;

typedef struct rf_shared_file rf_shared_file;

/*
 * Local. `path` must outlive the result. A fault here or in a section is kept, and reported by the
 * functions that take an error.
 */
rf_shared_file *rf_shared_file_create(const rf_comm *comm, const char *path,
                                      rf_shared_file_encoding encoding);

/* Local. False once a write has failed or a stop was requested; what is added then is dropped. */
bool rf_shared_file_is_sound(rf_shared_file *file, rf_error *error);

/* Local, for a plain file. The ranges of different processes must not overlap. */
bool rf_shared_file_reserve(rf_shared_file *file, uint64_t offset, uint64_t bytes, rf_error *error);
bool rf_shared_file_write_at(rf_shared_file *file, uint64_t offset, const void *data, size_t bytes,
                             rf_error *error);

/*
 * Local. Destroys `file` without ending a section. If `ok` is false already, `error` is left as it
 * is.
 */
bool rf_shared_file_close(rf_shared_file *file, bool ok, rf_error *error);

/* Local. Adds a piece to the section. Only a few megabytes of pieces are held in memory. */
void rf_shared_file_append(rf_shared_file *file, rf_span piece);

/*
 * Local. These two append `piece` and then empty it. Use the second for a piece that every process
 * has: only the root's copy is written.
 */
void rf_shared_file_add(rf_shared_file *file, rf_buffer *piece);
void rf_shared_file_add_shared(rf_shared_file *file, rf_buffer *piece);

/* Collective. Writes the pieces that were added since the last section. */
void rf_shared_file_end_section(rf_shared_file *file);

/* Collective. Ends the last section and destroys `file`. The caller agrees on the result. */
bool rf_shared_file_finish(rf_shared_file *file, rf_error *error);

#endif
