#include "formats/caliper/columns.h"

#define LIST(...) ((const char *const[]){__VA_ARGS__, NULL})

/* Each metric takes memory on every path. No configuration of Caliper comes near this. */
enum { MAX_METRICS = 1000 };

typedef struct {
    const rf_caliper_stream *stream;
    rf_metrics *metrics;
    rf_caliper_columns columns;
} chooser;

static uint32_t find_first(const rf_caliper_stream *stream, const char *const *names)
{
    uint32_t attribute = RF_NONE;

    for (; attribute == RF_NONE && *names; names++) {
        attribute = rf_caliper_stream_find(stream, *names);
    }
    return attribute;
}

static uint32_t find_time_of_aggregate(const rf_caliper_stream *stream)
{
    if (rf_caliper_stream_find(stream, "mpi.rank") != RF_NONE &&
        rf_caliper_stream_find(stream, "spot.channel") == RF_NONE) {
        return RF_NONE;
    }
    return find_first(
        stream, LIST("sum#inclusive#sum#time.duration", "sum#inclusive#scale#sum#time.duration.ns",
                     "sum#scale#sum#time.duration.ns", "avg#inclusive#sum#time.duration"));
}

static uint32_t find_time_of_rank(const rf_caliper_stream *stream)
{
    uint32_t time = find_first(stream, LIST("sum#sum#time.duration", "sum#time.duration",
                                            "scale#sum#cupti.host.duration"));

    for (uint32_t i = 0; time == RF_NONE && i < stream->attribute_count; i++) {
        time = strcmp(stream->attributes[i].alias, "time") == 0 ? i : RF_NONE;
    }
    return time != RF_NONE
               ? time
               : find_first(stream, LIST("scale#sum#time.duration.ns", "sum#sum#time.duration.ns",
                                         "sum#time.duration.ns", "time.duration.ns"));
}

/* A query that scales a value keeps the unit at the end of its name. */
static double seconds_per_unit(const rf_caliper_attribute *attribute)
{
    if (strcmp(attribute->unit, "usec") == 0) {
        return 1e-6;
    }
    bool is_ns = !*attribute->unit && rf_span_ends_with(rf_span_of(attribute->name), ".ns") &&
                 !strstr(attribute->name, "scale#");

    return is_ns || strcmp(attribute->unit, "nsec") == 0 ? 1e-9 : 1;
}

static bool is_in_seconds(const rf_caliper_attribute *attribute)
{
    return strcmp(attribute->unit, "sec") == 0 || seconds_per_unit(attribute) != 1;
}

static void assign(chooser *self, uint32_t attribute, size_t cell)
{
    if (attribute != RF_NONE) {
        const rf_caliper_attribute *defined = &self->stream->attributes[attribute];

        self->columns.items[attribute] = (rf_caliper_column){
            (uint32_t)cell, seconds_per_unit(defined),
            self->columns.is_aggregate && rf_span_starts_with(rf_span_of(defined->name), "sum#")};
    }
}

static void add_metric(chooser *self, uint32_t attribute, uint32_t metric)
{
    rf_caliper_columns *columns = &self->columns;
    size_t place = columns->metric_count++;

    columns->metrics[place] = metric;
    columns->is_inclusive[place] = strstr(self->stream->attributes[attribute].name, "inclusive#");
    assign(self, attribute,
           columns->is_inclusive[place] ? RF_INCLUSIVE(place) : RF_EXCLUSIVE(place));
}

/* Whether it adds up, and does not repeat the time or the calls. */
static bool is_further_sum(const chooser *self, uint32_t number)
{
    const rf_caliper_attribute *attribute = &self->stream->attributes[number];
    rf_span name = rf_span_of(attribute->name);
    bool is_sum = rf_span_starts_with(name, "sum#") ||
                  (!self->columns.is_aggregate && (rf_span_starts_with(name, "scale#") ||
                                                   rf_span_starts_with(name, "inclusive#")));

    return is_sum && attribute->is_number && !attribute->is_hidden &&
           self->columns.items[number].cell == RF_NONE &&
           rf_caliper_stream_find(self->stream, attribute->name) == number &&
           !rf_span_find(name, "/") && !rf_span_find(name, "#min#") &&
           !rf_span_find(name, "#max#") && !rf_span_find(name, "#avg#") &&
           !rf_span_find(name, "#time.duration") && !rf_span_find(name, "aggregate.slot") &&
           !rf_span_find(name, "#loop.iterations");
}

static void add_sum(chooser *self, uint32_t number)
{
    const rf_caliper_attribute *attribute = &self->stream->attributes[number];
    rf_metric metric = {attribute->name, is_in_seconds(attribute) ? "s" : attribute->unit,
                        RF_METRIC_TOTAL, RF_AGGREGATION_SUM};
    size_t known = self->metrics->count;
    uint32_t id = rf_metrics_import(self->metrics, &metric);

    /* Two names may differ only in bytes that the profile does not keep. */
    for (size_t place = 0; id < known && place < self->columns.metric_count; place++) {
        if (self->columns.metrics[place] == id) {
            return;
        }
    }
    add_metric(self, number, id);
}

static void add_extreme(chooser *self, rf_aggregation aggregation)
{
    const char *word = rf_aggregation_name(aggregation);
    char *inclusive = rf_text_format("%s#inclusive#sum#time.duration", word);
    char *exclusive = rf_text_format("%s#scale#sum#time.duration.ns", word);
    char *name = rf_text_format("%s_rank_time", word);
    uint32_t attribute = rf_caliper_stream_find(self->stream, inclusive);

    if (attribute != RF_NONE) {
        assign(self, rf_caliper_stream_find(self->stream, exclusive),
               RF_EXCLUSIVE(self->columns.metric_count));
        add_metric(self, attribute,
                   rf_metrics_import(self->metrics,
                                     &(rf_metric){name, "s", RF_METRIC_TOTAL, aggregation}));
    }
    free(inclusive);
    free(exclusive);
    free(name);
}

rf_caliper_columns rf_caliper_columns_choose(const rf_caliper_stream *stream, rf_metrics *metrics)
{
    size_t count = stream->attribute_count;
    uint32_t time = find_time_of_aggregate(stream);
    chooser self = {
        stream, metrics,
        .columns = {
            .items = rf_allocate(count, sizeof(rf_caliper_column)),
            .metrics = rf_allocate_ids(count),
            .is_inclusive = rf_allocate_zeroed(count, sizeof(bool)),
            .time = time != RF_NONE ? time : find_time_of_rank(stream),
            .is_aggregate =
                time != RF_NONE || rf_caliper_stream_find(stream, "spot.channel") != RF_NONE,
            .rank_count = find_first(stream, LIST("avg.count#inclusive#sum#time.duration",
                                                  "avg.count#scale#sum#time.duration.ns")),
        }};

    for (size_t i = 0; i < count; i++) {
        self.columns.items[i] = (rf_caliper_column){RF_NONE};
    }
    assign(&self, find_first(stream, LIST("sum#sum#rc.count", "sum#rc.count", "sum#region.count")),
           RF_CALLS);
    if (self.columns.time != RF_NONE) {
        add_metric(&self, self.columns.time, rf_metrics_add_time(metrics));
    }
    for (uint32_t i = 0; i < count && self.columns.metric_count < MAX_METRICS; i++) {
        if (is_further_sum(&self, i)) {
            add_sum(&self, i);
        }
    }
    self.columns.sum_count = self.columns.metric_count;
    if (self.columns.is_aggregate) {
        add_extreme(&self, RF_AGGREGATION_MIN);
        add_extreme(&self, RF_AGGREGATION_MAX);
    }
    return self.columns;
}

void rf_caliper_columns_release(rf_caliper_columns *columns)
{
    free(columns->items);
    free(columns->metrics);
    free(columns->is_inclusive);
}
