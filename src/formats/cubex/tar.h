/*
 * The members of a cubex file, by offset. libarchive cannot serve here: it refuses the wrong
 * checksums that CubeW 4.8 wrote, and neither reads nor writes a part of a member.
 */
#ifndef RF_FORMATS_CUBEX_TAR_H
#define RF_FORMATS_CUBEX_TAR_H

#include "base/buffer.h"
#include "base/strings.h"
#include "io/file.h"

enum { RF_TAR_BLOCK = 512 };

typedef struct {
    uint64_t offset;
    uint64_t bytes; /* that are there: fewer than it should have if the file was cut */
} rf_tar_member;

/* All zeros is a closed archive. */
typedef struct {
    rf_file file;
    rf_strings names; /* numbered like the members */
    rf_tar_member *members;
    size_t capacity;
    bool is_cut; /* later members may be lost */
} rf_tar;

/* A gzip file is first inflated to a scratch file. Close the archive even on failure. */
bool rf_tar_open(rf_tar *tar, const char *path, rf_error *error);
void rf_tar_close(rf_tar *tar);

/* NULL if absent. */
const rf_tar_member *rf_tar_find(const rf_tar *tar, const char *name);

/* Empty unless `start` is that of a tar archive. */
rf_span rf_tar_first_name(rf_span start);

/* Appends what goes before a member's content. */
void rf_tar_append_header(rf_buffer *out, const char *name, uint64_t bytes);

/* Rounds up to whole blocks. */
uint64_t rf_tar_padded(uint64_t bytes);

#endif
