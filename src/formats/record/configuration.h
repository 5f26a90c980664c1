/* What `rankfold record` leaves beside each rank's output: one JSON object of texts. */
#ifndef RF_FORMATS_RECORD_CONFIGURATION_H
#define RF_FORMATS_RECORD_CONFIGURATION_H

#include "formats/format.h"

/* record.TOOL.RANK.json in `directory`. The caller frees it. */
char *rf_configuration_path(const char *directory, const char *tool, int32_t rank);

/* The rank in such a name, or -1 for any other. */
int32_t rf_configuration_rank(const char *path);

/* Whether the tool in such a name leaves files of this format. */
bool rf_configuration_describes(const char *path, const rf_format *format);

/* Replaces the file, whole or not at all. Of several values for a key, the last is kept. */
bool rf_write_configuration(const char *path, const rf_metadata *settings, rf_error *error);

/*
 * Gives this process's share of the files to thread 0 of their ranks, as metadata. Lists a command
 * that failed or never ended, and an output that is gone.
 */
void rf_read_configurations(const rf_comm *comm, rf_sources sources, rf_profile *profile);

#endif
