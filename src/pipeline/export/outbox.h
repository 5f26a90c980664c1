/* Knows a directory that `export` wrote, so that it is read as the run it was made from. */
#ifndef RF_PIPELINE_EXPORT_OUTBOX_H
#define RF_PIPELINE_EXPORT_OUTBOX_H

#include "pipeline/source_list.h"

/* Those that hold a whole run in one file, and gain little from compression or are compressed. */
bool rf_is_ready_to_send(const char *path);

/* Whether a directory has no file that `export` would have packed. */
bool rf_is_outbox(const rf_source_list *files);

/* The format in an archive that `export` packed. NULL for any other file. */
const rf_format *rf_outbox_packed_format(const char *path);

/* The preference that the file's content had in the run. */
rf_preference rf_outbox_preference(const rf_source *source);

#endif
