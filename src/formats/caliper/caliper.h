/* Caliper's .cali files: traces, profiles by rank, and aggregates over ranks. */
#ifndef RF_FORMATS_CALIPER_CALIPER_H
#define RF_FORMATS_CALIPER_CALIPER_H

#include "formats/format.h"

extern const rf_format rf_format_caliper;

#endif
