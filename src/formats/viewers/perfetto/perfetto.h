/* Perfetto's own format: a run of protobuf packets that hold track events. */
#ifndef RF_FORMATS_PERFETTO_H
#define RF_FORMATS_PERFETTO_H

#include "formats/format.h"

extern const rf_format rf_format_perfetto;

#endif
