/* The gzipped protocol buffer that Go's pprof reads, as its profile.proto defines it. */
#ifndef RF_FORMATS_VIEWERS_PPROF_PPROF_H
#define RF_FORMATS_VIEWERS_PPROF_PPROF_H

#include "formats/format.h"

extern const rf_format rf_format_pprof;

#endif
