/* LLVM's statistics, as text or JSON. Each is a region, whose module is its component. */
#ifndef RF_FORMATS_LLVM_STATS_H
#define RF_FORMATS_LLVM_STATS_H

#include "formats/format.h"
#include "formats/options.h"

extern const rf_format rf_format_llvm_stats;

/* --component and --statistic keep only the statistics that match a list of shell patterns. */
extern const rf_format_options rf_llvm_stats_options;

#endif
