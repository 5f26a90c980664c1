/* LLVM's statistics, as text or JSON. Each is a region, whose module is its component. */
#ifndef RF_FORMATS_LLVM_STATS_H
#define RF_FORMATS_LLVM_STATS_H

#include "formats/format.h"

extern const rf_format rf_format_llvm_stats;

/*
 * Before unifying: drops the statistics that do not match. Each list has shell patterns between
 * commas, or is NULL for all. Returns how many values are left.
 */
size_t rf_select_llvm_stats(rf_profile *profile, const char *components, const char *names);

#endif
