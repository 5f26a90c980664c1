/* What was measured: the metrics of a profile, or the counters of a trace. */
#ifndef RF_MODEL_METRICS_H
#define RF_MODEL_METRICS_H

#include "base/buffer.h"
#include "base/strings.h"
#include "model/aggregation.h"

/* The metric that holds wall time, in seconds. */
#define RF_TIME "time"

typedef enum {
    RF_METRIC_TOTAL,      /* accumulates, so that a region can be charged with its growth */
    RF_METRIC_USER_EVENT, /* separate readings, such as the size of each message */
} rf_metric_kind;

typedef struct {
    const char *name;
    const char *unit;
    rf_metric_kind kind;
    rf_aggregation aggregation;
} rf_metric;

/* All zeros is an empty table. It owns all the strings. */
typedef struct {
    rf_metric *items;
    size_t count;
    size_t capacity;
    rf_strings strings;
    rf_map by_name;
} rf_metrics;

void rf_metrics_release(rf_metrics *metrics);

/*
 * Returns the id of the metric with this name and kind, adding it if it is new. Its aggregation is
 * inferred from its name and unit.
 */
uint32_t rf_metrics_add(rf_metrics *metrics, rf_span name, const char *unit, rf_metric_kind kind);
uint32_t rf_metrics_add_time(rf_metrics *metrics);

/*
 * Like rf_metrics_add(), for a metric whose aggregation is known. If two inputs disagree about
 * that, the metric is not taken for a sum.
 */
uint32_t rf_metrics_import(rf_metrics *metrics, const rf_metric *metric);

static inline bool rf_metric_is_sum(const rf_metric *metric)
{
    return metric->aggregation == RF_AGGREGATION_SUM;
}

/* RF_NONE if absent. */
uint32_t rf_metrics_find(const rf_metrics *metrics, const char *name);

/* Sorts the metrics: time comes first, and the rest go by kind and name. */
void rf_metrics_sort(rf_metrics *metrics);

/* Returns whether a sorted table has the time metric, which is then metric 0. */
bool rf_metrics_have_time(const rf_metrics *metrics);

void rf_metrics_pack(const rf_metrics *metrics, rf_buffer *out);
void rf_metrics_merge(rf_metrics *metrics, rf_span packed);

#endif
