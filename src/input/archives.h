/* Inputs that are tar archives, NAME.h5.gz or NAME.ppk.gz: unpacked for as long as a command needs
 * them. */
#ifndef RF_INPUT_ARCHIVES_H
#define RF_INPUT_ARCHIVES_H

#include "comm/context.h"
#include "model/inputs.h"

#define RF_ZIP_MAGIC "PK\x03\x04"

typedef struct {
    const char *path; /* as the user gave it */
    char *unpacked;   /* the directory that stands for it */
    rf_input state;   /* on the first process */
} rf_archive;

/* All zeros is an empty list. */
typedef struct {
    rf_archive *items;
    size_t count;
    size_t capacity;
    char *scratch; /* holds them all; on the first process */
    rf_strings strings;
} rf_archives;

bool rf_archive_has_name(const char *path);
bool rf_archive_has_start(rf_span inflated_start);

/* For the first process, before unpacking. */
void rf_archives_add(rf_archives *archives, const char *path, uint64_t bytes);

/* Collective. The first process unpacks, in a temporary directory that all processes can see. */
bool rf_archives_unpack(const rf_context *context, rf_archives *archives, rf_error *error);

/* Removes what was unpacked, so no process may still be reading it. */
void rf_archives_release(rf_archives *archives);

/* The directory with the run: the archive's top, or its only folder. The caller frees it. */
char *rf_archive_run_directory(const rf_archive *archive);

/*
 * These replace each archive's temporary directory by its own name. The first also lists damaged
 * archives as inputs.
 */
void rf_archives_rename_inputs(const rf_archives *archives, rf_inputs *inputs);
void rf_archives_rename_error(const rf_archives *archives, rf_error *error);

#endif
