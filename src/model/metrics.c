#include "model/metrics.h"

#include "base/memory.h"
#include "base/sort.h"

void rf_metrics_release(rf_metrics *metrics)
{
    free(metrics->items);
    rf_strings_release(&metrics->strings);
    rf_map_release(&metrics->by_name);
    *metrics = (rf_metrics){0};
}

static uint32_t intern(rf_metrics *metrics, rf_span name, const char *unit, rf_metric_kind kind)
{
    uint32_t name_id = rf_strings_add_name(&metrics->strings, name);
    uint64_t key = rf_map_pair(kind, name_id);
    uint32_t id = rf_map_get(&metrics->by_name, key);

    if (id == RF_NONE) {
        id = (uint32_t)metrics->count++;
        RF_RESERVE(metrics->items, metrics->capacity, metrics->count);
        metrics->items[id] = (rf_metric){metrics->strings.items[name_id].start, "", kind};
        rf_map_put(&metrics->by_name, key, id);
    }
    /* The greatest of several units wins, whichever came first. */
    unit = rf_strings_keep_text(&metrics->strings, unit);
    if (strcmp(unit, metrics->items[id].unit) > 0) {
        metrics->items[id].unit = unit;
    }
    return id;
}

uint32_t rf_metrics_add(rf_metrics *metrics, rf_span name, const char *unit, rf_metric_kind kind)
{
    uint32_t id = intern(metrics, name, unit, kind);
    rf_metric *metric = &metrics->items[id];
    rf_aggregation aggregation = rf_aggregation_of_metric(metric->name, unit);

    metric->aggregation = RF_MAX(metric->aggregation, aggregation);
    return id;
}

uint32_t rf_metrics_add_time(rf_metrics *metrics)
{
    return rf_metrics_add(metrics, rf_span_of(RF_TIME), "s", RF_METRIC_TOTAL);
}

uint32_t rf_metrics_import(rf_metrics *metrics, const rf_metric *metric)
{
    rf_aggregation aggregation = metric->aggregation;
    uint32_t id = intern(metrics, rf_span_of(metric->name), metric->unit, metric->kind);

    metrics->items[id].aggregation = RF_MAX(metrics->items[id].aggregation, aggregation);
    return id;
}

uint32_t rf_metrics_find(const rf_metrics *metrics, const char *name)
{
    for (uint32_t id = 0; id < metrics->count; id++) {
        if (strcmp(metrics->items[id].name, name) == 0) {
            return id;
        }
    }
    return RF_NONE;
}

static bool is_time(const rf_metric *metric)
{
    return metric->kind == RF_METRIC_TOTAL && strcmp(metric->name, RF_TIME) == 0;
}

static int compare_metrics(const void *context, uint32_t first, uint32_t second)
{
    const rf_metric *a = (const rf_metric *)context + first;
    const rf_metric *b = (const rf_metric *)context + second;

    if (is_time(a) != is_time(b)) {
        return is_time(a) ? -1 : 1;
    }
    return a->kind != b->kind ? RF_COMPARE(a->kind, b->kind) : strcmp(a->name, b->name);
}

void rf_metrics_sort(rf_metrics *metrics)
{
    uint32_t *order = rf_sort_order(metrics->count, compare_metrics, metrics->items);
    rf_metrics sorted = {0};

    for (size_t i = 0; i < metrics->count; i++) {
        rf_metrics_import(&sorted, &metrics->items[order[i]]);
    }
    free(order);
    rf_metrics_release(metrics);
    *metrics = sorted;
}

bool rf_metrics_have_time(const rf_metrics *metrics)
{
    return metrics->count > 0 && is_time(&metrics->items[0]);
}

void rf_metrics_pack(const rf_metrics *metrics, rf_buffer *out)
{
    for (size_t id = 0; id < metrics->count; id++) {
        rf_pack_text(out, metrics->items[id].name);
        rf_pack_text(out, metrics->items[id].unit);
        rf_pack_integer(out, metrics->items[id].kind);
        rf_pack_integer(out, metrics->items[id].aggregation);
    }
}

void rf_metrics_merge(rf_metrics *metrics, rf_span packed)
{
    while (packed.length > 0) {
        rf_metric metric;

        metric.name = rf_unpack_text(&packed);
        metric.unit = rf_unpack_text(&packed);
        metric.kind = (rf_metric_kind)rf_unpack_integer(&packed);
        metric.aggregation = (rf_aggregation)rf_unpack_integer(&packed);
        rf_metrics_import(metrics, &metric);
    }
}
