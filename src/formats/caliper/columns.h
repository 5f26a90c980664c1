/* Decides what the attributes of a profile become. Their names are those of Caliper's queries. */
#ifndef RF_FORMATS_CALIPER_COLUMNS_H
#define RF_FORMATS_CALIPER_COLUMNS_H

#include "formats/caliper/stream.h"

typedef struct {
    uint32_t cell; /* the cell of a location's values that it fills, or RF_NONE */
    double factor;
    bool is_sum_over_ranks;
} rf_caliper_column;

typedef struct {
    rf_caliper_column *items; /* by attribute */
    uint32_t *metrics;        /* the profile's ids, by place */
    bool *is_inclusive;       /* by place: which of the two values the file gives */
    size_t metric_count;
    size_t sum_count;    /* the metrics after these are the least and the most time of a rank */
    uint32_t time;       /* the attribute of the first metric, if that is the time; else RF_NONE */
    bool is_aggregate;   /* the file keeps no rank's own values */
    uint32_t rank_count; /* an aggregate's attribute for how many ranks have a path, or RF_NONE */
} rf_caliper_columns;

/* Of a stream whose definitions were read. Adds the chosen metrics to `metrics`. */
rf_caliper_columns rf_caliper_columns_choose(const rf_caliper_stream *stream, rf_metrics *metrics);

void rf_caliper_columns_release(rf_caliper_columns *columns);

#endif
