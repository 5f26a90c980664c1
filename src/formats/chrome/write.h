/* Writes a trace as one file of trace-event JSON. */
#ifndef RF_FORMATS_CHROME_WRITE_H
#define RF_FORMATS_CHROME_WRITE_H

#include "formats/format.h"

/* The format's write_trace(). */
bool rf_chrome_write_trace(const rf_context *context, rf_trace *trace, const char *path,
                           rf_event_counts *event_counts, rf_error *error);

#endif
