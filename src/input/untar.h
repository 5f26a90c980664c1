/* Unpacks a tar archive from an untrusted source. */
#ifndef RF_INPUT_UNTAR_H
#define RF_INPUT_UNTAR_H

#include "base/log.h"

/*
 * Creates `directory` and puts the archive's regular files there, and nothing anywhere else.
 * If the archive breaks off after its first file, this succeeds and fills `damage`.
 */
bool rf_untar(const char *path, const char *directory, rf_log *log, rf_error *damage,
              rf_error *error);

#endif
