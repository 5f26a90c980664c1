/* Tells the reports of perf stat from other text. Its CSV has no heading, and may be a guess. */
#ifndef RF_FORMATS_COUNTERS_PERF_STAT_DETECT_H
#define RF_FORMATS_COUNTERS_PERF_STAT_DETECT_H

#include "base/text.h"

#define RF_STAT_HEADING "Performance counter stats for "

bool rf_stat_is_intervals_heading(rf_span line);
bool rf_stat_recognises(rf_span text);

/*
 * Returns whether a file whose `start` looks like perf stat's CSV turns out further on to be some
 * other table.
 */
bool rf_stat_is_refuted(const char *path, rf_span start);

#endif
