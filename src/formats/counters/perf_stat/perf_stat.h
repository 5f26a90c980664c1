/* The counts of perf stat, as text, CSV or JSON. */
#ifndef RF_FORMATS_PERF_STAT_H
#define RF_FORMATS_PERF_STAT_H

#include "formats/format.h"

extern const rf_format rf_format_perf_stat;

#endif
