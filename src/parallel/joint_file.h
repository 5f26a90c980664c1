/*
 * One file that all processes write, section by section. A section is the pieces of the first
 * process, then those of the second, and so on. Each piece is compressed by itself, so the bytes
 * do not depend on which process had which piece.
 */
#ifndef RF_PARALLEL_JOINT_FILE_H
#define RF_PARALLEL_JOINT_FILE_H

#include "parallel/comm.h"

typedef enum {
    RF_JOINT_PLAIN,
    RF_JOINT_GZIP_TEXT,
    RF_JOINT_GZIP_NUMBERS, /* faster, and about as small, for binary numbers */
} rf_joint_encoding;

typedef struct rf_joint_file rf_joint_file;

/* Local. Faults are reported by rf_joint_file_finish(). */
rf_joint_file *rf_joint_file_create(const rf_comm *comm, const char *path,
                                    rf_joint_encoding encoding);

/* Local. Both empty `piece`. All processes have a shared piece, and the first one adds it. */
void rf_joint_file_add(rf_joint_file *file, rf_buffer *piece);
void rf_joint_file_add_shared(rf_joint_file *file, rf_buffer *piece);

/* Collective. Writes the pieces that were added since the last section. */
void rf_joint_file_end_section(rf_joint_file *file);

/* Collective. Ends the last section and destroys `file`. The caller agrees on the result. */
bool rf_joint_file_finish(rf_joint_file *file, rf_error *error);

#endif
