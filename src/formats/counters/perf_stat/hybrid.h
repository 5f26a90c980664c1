/* Joins the counts that the kinds of core of a hybrid processor give for one event. */
#ifndef RF_FORMATS_COUNTERS_PERF_STAT_HYBRID_H
#define RF_FORMATS_COUNTERS_PERF_STAT_HYBRID_H

#include "formats/counters/perf_stat/lines.h"

/* All zeros has no counts. */
typedef struct {
    size_t count;
    double sum;
    double weighted_sum; /* by the running percentages */
    double percent;
    double min_enabled_time; /* the bounds that all counts allow, in ns */
    double max_enabled_time;
} rf_hybrid_count;

/* Ignores a line that was not counted. */
void rf_hybrid_count_add(rf_hybrid_count *total, const rf_stat_line *line);

/* Returns NaN if there are no counts. `counts_cpus` is true if that is known, as for -a. */
double rf_hybrid_count_value(const rf_hybrid_count *total, bool counts_cpus);

#endif
