/* Opening an OTF2 archive as a trace. */
#ifndef RF_FORMATS_OTF2_READ_H
#define RF_FORMATS_OTF2_READ_H

#include "formats/format.h"

#define RF_OTF2_EXTENSION ".otf2"

bool rf_otf2_open_trace(const rf_context *context, rf_sources sources, rf_trace *trace,
                        rf_error *error);

#endif
