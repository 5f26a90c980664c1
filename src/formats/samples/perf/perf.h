/* The text that Linux perf prints: `perf script`, and the listings of `perf annotate --stdio`. */
#ifndef RF_FORMATS_SAMPLES_PERF_PERF_H
#define RF_FORMATS_SAMPLES_PERF_PERF_H

#include "formats/format.h"

extern const rf_format rf_format_perf;

#endif
