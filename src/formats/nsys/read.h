/* Opens the exports of a run as one trace. */
#ifndef RF_FORMATS_NSYS_READ_H
#define RF_FORMATS_NSYS_READ_H

#include "formats/format.h"

bool rf_nsys_read_trace(const rf_context *context, rf_sources sources, rf_trace *trace,
                        rf_error *error);

#endif
