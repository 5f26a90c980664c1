/* Tells the files that are read as a trace from those that are read as a profile. */
#ifndef RF_FORMATS_SOURCE_KIND_H
#define RF_FORMATS_SOURCE_KIND_H

#include "formats/format.h"

/* A format that reads both kinds claims its traces with RF_PREFER_RANK_TRACES. */
static inline bool rf_source_is_trace(const rf_source *source)
{
    const rf_format *format = source->format;

    return format->open_trace &&
           (!format->read_profile || source->claim.preference == RF_PREFER_RANK_TRACES);
}

#endif
