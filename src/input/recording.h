/* What `rankfold record` leaves beside each rank's output: one JSON object of texts. */
#ifndef RF_INPUT_RECORDING_H
#define RF_INPUT_RECORDING_H

#include "formats/format.h"

/* record.TOOL.RANK.json in `directory`. The caller frees it. */
char *rf_recording_path(const char *directory, const char *tool, int32_t rank);

/* The rank in such a name, or -1 for any other. */
int32_t rf_configuration_rank(const char *path);

/* Whether the tool in such a name leaves files of this format. */
bool rf_configuration_describes(const char *path, const rf_format *format);

/* Replaces the file, whole or not at all. Of several values for a key, the last is kept. */
bool rf_recording_write(const char *path, const rf_metadata *settings, rf_error *error);

/*
 * Reads this process's part of the files, and adds each to the metadata of its rank's thread 0. It
 * lists in the inputs a command that failed or never ended, and an output that is gone.
 */
void rf_recording_read(const rf_comm *comm, rf_sources sources, rf_profile *profile);

#endif
