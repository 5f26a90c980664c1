/* Writes a trace as an OTF2 archive: each process its own locations, the first the definitions. */
#ifndef RF_FORMATS_OTF2_WRITE_H
#define RF_FORMATS_OTF2_WRITE_H

#include "formats/format.h"

/* These are the format's write_trace() and writes_file(); see rf_format. */
bool rf_otf2_write_trace(const rf_context *context, rf_trace *trace, const char *path,
                         rf_event_counts *event_counts, rf_error *error);
bool rf_otf2_writes_file(const char *name);

#endif
