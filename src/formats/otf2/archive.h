/* An OTF2 archive that all processes write together, in bounded memory. */
#ifndef RF_FORMATS_OTF2_ARCHIVE_H
#define RF_FORMATS_OTF2_ARCHIVE_H

#include "comm/comm.h"

#include <otf2/otf2.h>

#define RF_OTF2_ARCHIVE_NAME "traces"

/* It must not move while it is open. */
typedef struct {
    OTF2_Archive *handle;
    const rf_comm *comm;
    const char *directory;
    OTF2_ErrorCode fault; /* the first */
} rf_otf2_archive;

/*
 * Collective. Creates the archive in `directory`; close it even on failure. The size of definition
 * chunks is set later.
 */
bool rf_otf2_archive_open(rf_otf2_archive *archive, const rf_comm *comm, const char *directory,
                          rf_error *error);

/* Records the result of a call to libotf2 if it is the first fault. */
static inline void rf_otf2_check(rf_otf2_archive *archive, OTF2_ErrorCode result)
{
    if (result != OTF2_SUCCESS && archive->fault == OTF2_SUCCESS) {
        archive->fault = result;
    }
}

/* NULL on a fault. */
OTF2_EvtWriter *rf_otf2_open_events(rf_otf2_archive *archive, OTF2_LocationRef location);

/* Closes a writer, which may be NULL, and returns its number of records. */
uint64_t rf_otf2_close_events(rf_otf2_archive *archive, OTF2_EvtWriter *records);

void rf_otf2_close_definitions(rf_otf2_archive *archive, OTF2_DefWriter *definitions);

/* False if any call has failed on this process. */
bool rf_otf2_archive_is_sound(const rf_otf2_archive *archive, rf_error *error);

/*
 * Collective. Closes the archive. `ok` must be the same on all processes, and if it is false so is
 * the result. The caller agrees on the result.
 */
bool rf_otf2_archive_close(rf_otf2_archive *archive, bool ok, rf_error *error);

#endif
