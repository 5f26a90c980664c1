/* Reads trace-event JSON: PyTorch's file for each rank, and the files of other producers. */
#ifndef RF_FORMATS_CHROME_READ_H
#define RF_FORMATS_CHROME_READ_H

#include "formats/format.h"

/* These are the format's claim_name(), claim_content() and open_trace(). */
rf_claim rf_chrome_read_claim_name(const char *path);
rf_claim rf_chrome_read_claim_content(const char *path, rf_span start);
bool rf_chrome_read_trace(const rf_context *context, rf_sources sources, rf_trace *trace,
                          rf_error *error);

#endif
