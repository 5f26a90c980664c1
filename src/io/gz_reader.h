/* The one reader of gzip. It reads a file from start to end, and passes plain files through. */
#ifndef RF_IO_GZ_READER_H
#define RF_IO_GZ_READER_H

#include "base/buffer.h"
#include "io/file.h"

/* All zeros is a closed file. */
typedef struct {
    rf_span window;     /* read, but not yet taken; it lies in `storage` */
    uint64_t offset;    /* of the window in the inflated content */
    const char *damage; /* why the content ended before its time, or NULL */
    bool is_too_large;  /* which is then the damage */
    uint64_t max_bytes;
    struct gzFile_s *stream;
    rf_buffer storage;
} rf_gz_reader;

/* Close the reader even if this fails. */
bool rf_gz_reader_open(rf_gz_reader *input, const char *path, rf_error *error);
void rf_gz_reader_close(rf_gz_reader *input);

/* Like rf_gz_reader_open(), for a gzip stream of `bytes` that lies at `offset` in an open file. */
bool rf_gz_reader_open_at(rf_gz_reader *input, const rf_file *file, uint64_t offset, uint64_t bytes,
                          rf_error *error);

/*
 * Reads straight into the caller's memory; the window must be empty. It returns the number of
 * bytes, which is 0 at the end of the content.
 */
size_t rf_gz_reader_read(rf_gz_reader *input, char *into, size_t bytes);

/* Returns whether the open file is not compressed. */
bool rf_gz_reader_is_plain(rf_gz_reader *input);

/* Empties the window and goes to that offset, which is quick only in a plain file. */
void rf_gz_reader_seek(rf_gz_reader *input, uint64_t offset);

/*
 * Reads more content into the window, which may move. It returns false at the end of the content.
 */
bool rf_gz_reader_extend(rf_gz_reader *input);

/* Takes bytes off the front of the window, valid until it is extended. NULL if too few are left. */
const char *rf_gz_reader_take(rf_gz_reader *input, size_t bytes);

/* Discards the rest, as only the end of a gzip stream shows whether its checksum is right. */
void rf_gz_reader_drain(rf_gz_reader *input);

/*
 * Appends the rest of the content to `file`, and adds it to the file's `bytes`. Check `damage`
 * afterwards.
 */
bool rf_gz_reader_copy(rf_gz_reader *input, rf_file *file, rf_error *error);

#endif
