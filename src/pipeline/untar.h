/* Unpacks a tar archive that nobody vouches for. */
#ifndef RF_PIPELINE_UNTAR_H
#define RF_PIPELINE_UNTAR_H

#include "base/log.h"

/*
 * Creates `directory` and puts the archive's regular files there, and nothing anywhere else.
 * If the archive breaks off after its first file, this succeeds and fills `damage`.
 */
bool rf_untar(const char *path, const char *directory, rf_log *log, rf_error *damage,
              rf_error *error);

#endif
