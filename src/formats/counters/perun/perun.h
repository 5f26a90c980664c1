/* Perun's .perf profiles. */
#ifndef RF_FORMATS_PERUN_H
#define RF_FORMATS_PERUN_H

#include "formats/format.h"

extern const rf_format rf_format_perun;

#endif
