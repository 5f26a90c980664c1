/*
 * Every process reads meta.db, and then its own blocks of profile.db twice: first to learn which
 * metrics have values, since the others must get no cells, and then to take the values.
 */
#include "formats/hpctoolkit/read.h"

#include "base/limits.h"
#include "base/sort.h"
#include "base/stop.h"
#include "formats/common/sources.h"
#include "formats/hpctoolkit/blocks.h"
#include "io/path.h"
#include "model/main_metric.h"
#include "model/sample_period.h"

#include <math.h>

/* A remainder this small beside the inclusive value comes from rounding. */
#define ROUNDING 1e-11

/* Twice hpcrun's default. A longer estimate more likely means that no frame had just one sample. */
#define MAX_SAMPLE_SECONDS 0.01

enum { BYTES_PER_BLOCK = 256 };

typedef struct {
    const rf_context *context;
    rf_profile *profile;
    rf_hpctoolkit_meta meta;
    rf_hpctoolkit_blocks blocks;
    rf_partition own;

    uint64_t *uses;   /* by meta.db's metric; then the number of frames with values */
    uint32_t *places; /* by meta.db's metric: its place among a location's cells, or RF_NONE */
    uint32_t *ids;    /* by place */
    size_t place_count;
    uint32_t clock; /* the metric of meta.db that is the time, or RF_NONE */

    /* Of the block that is being read. */
    uint32_t last_node;
    rf_values *values;
    uint32_t *entries; /* by node */
    double least_time;

    rf_buffer least_times; /* of each block that has any */
} reader;

static void scatter(reader *self)
{
    uint64_t *weights = rf_allocate(self->blocks.count, sizeof *weights);

    for (size_t i = 0; i < self->blocks.count; i++) {
        weights[i] = rf_hpctoolkit_block_bytes(&self->blocks.items[i]) + BYTES_PER_BLOCK;
    }
    self->own = rf_partition_by_weight(self->context->comm, weights, self->blocks.count);
    free(weights);
}

static void count_value(void *state, uint32_t node, uint32_t metric, double value)
{
    reader *self = state;

    (void)value;
    self->uses[metric]++;
    self->uses[self->meta.metric_count] += node != self->last_node;
    self->last_node = node;
}

/* Collective. */
static void count_uses(reader *self)
{
    self->uses = rf_allocate_zeroed(self->meta.metric_count + 1, sizeof *self->uses);
    for (size_t i = self->own.first; i < self->own.end; i++) {
        self->last_node = RF_NONE;
        rf_hpctoolkit_blocks_visit(&self->blocks, &self->blocks.items[i], &self->meta, count_value,
                                   self);
    }
    rf_comm_sum(self->context->comm, self->uses, self->meta.metric_count + 1);
}

/* The first of these metrics that has values, or RF_NONE. `names` ends in NULL. */
static uint32_t find_used(const reader *self, const char *const *names)
{
    for (; *names; names++) {
        for (uint32_t metric = 0; metric < self->meta.metric_count; metric++) {
            if (self->uses[metric] > 0 && rf_span_is(self->meta.metric_names[metric], *names)) {
                return metric;
            }
        }
    }
    return RF_NONE;
}

/* hpcprof adds every metric up the tree, whatever its name suggests. */
static uint32_t add_metric(rf_metrics *metrics, rf_span name)
{
    const char *unit = rf_span_ends_with(name, "(sec)")   ? "s"
                       : rf_span_ends_with(name, "(B)")   ? "bytes"
                       : rf_span_ends_with(name, "(cyc)") ? "cycles"
                                                          : "";

    return rf_metrics_import(metrics,
                             &(rf_metric){name.start, unit, RF_METRIC_TOTAL, RF_AGGREGATION_SUM});
}

static void place_metrics(reader *self)
{
    rf_metrics *metrics = &self->profile->metrics;
    rf_map seen = {0};

    self->clock = find_used(self, (const char *const[]){"REALTIME (sec)", "CPUTIME (sec)", NULL});
    self->places = rf_allocate_ids(self->meta.metric_count);
    self->ids = rf_allocate_ids(self->meta.metric_count);
    for (uint32_t metric = 0; metric < self->meta.metric_count; metric++) {
        if (self->uses[metric] == 0) {
            continue;
        }
        uint32_t id = metric == self->clock ? rf_metrics_add_time(metrics)
                                            : add_metric(metrics, self->meta.metric_names[metric]);

        if (rf_map_number(&seen, id) == self->place_count) {
            self->ids[self->place_count] = id;
            self->places[metric] = (uint32_t)self->place_count++;
        }
    }
    rf_map_release(&seen);
}

/* The cells stay in place until those of another node are asked for. */
static double *cells_of(reader *self, uint32_t node)
{
    if (self->entries[node] == RF_NONE) {
        self->entries[node] = (uint32_t)self->values->count;
        rf_values_add(self->values, node);
    }
    return rf_values_cells(self->values, self->entries[node]);
}

static void add_value(void *state, uint32_t node, uint32_t metric, double value)
{
    reader *self = state;
    uint32_t place = self->places[metric];
    uint32_t parent = self->profile->tree.nodes[node].parent;

    if (place == RF_NONE) {
        return;
    }
    double *cells = cells_of(self, node);

    cells[RF_INCLUSIVE(place)] += value;
    cells[RF_EXCLUSIVE(place)] += value;
    if (parent != RF_NONE) {
        cells_of(self, parent)[RF_EXCLUSIVE(place)] -= value;
    }
    if (metric == self->clock && value > 0) {
        self->least_time = fmin(self->least_time, value);
    }
}

static void finish_values(reader *self)
{
    for (size_t entry = 0; entry < self->values->count; entry++) {
        double *cells = rf_values_cells(self->values, entry);

        for (size_t place = 0; place < self->place_count; place++) {
            if (cells[RF_EXCLUSIVE(place)] < ROUNDING * cells[RF_INCLUSIVE(place)]) {
                cells[RF_EXCLUSIVE(place)] = 0;
            }
        }
        self->entries[self->values->index[entry]] = RF_NONE;
    }
    if (isfinite(self->least_time)) {
        rf_pack_real(&self->least_times, self->least_time);
    }
}

static void describe(const rf_hpctoolkit_block *block, rf_strings *strings,
                     rf_location_facts *facts)
{
    static const char *const nouns[] = {[RF_HPCTOOLKIT_GPU_CONTEXT] = "context",
                                        [RF_HPCTOOLKIT_GPU_STREAM] = "stream",
                                        [RF_HPCTOOLKIT_GPU_DEVICE] = "device"};
    rf_buffer text = {0};

    for (size_t id = RF_HPCTOOLKIT_GPU_CONTEXT; id < RF_COUNT_OF(nouns); id++) {
        if (block->ids[id] >= 0) {
            facts->kind = RF_LOCATION_GPU;
            rf_buffer_print(&text, " %s %lld", nouns[id], (long long)block->ids[id]);
        }
    }
    if (text.length == 0 && block->ids[RF_HPCTOOLKIT_THREAD] > 0) {
        rf_buffer_print(&text, "thread %lld", (long long)block->ids[RF_HPCTOOLKIT_THREAD]);
    }
    facts->name = rf_strings_keep_text(strings, rf_buffer_text(&text));
    if (block->ids[RF_HPCTOOLKIT_NODE] >= 0) {
        text.length = 0;
        rf_buffer_print(&text, "hostid-%08llx", (unsigned long long)block->host_id);
        facts->host = rf_strings_keep_text(strings, rf_buffer_text(&text));
    }
    rf_buffer_release(&text);
}

/* Returns false if values were lost. */
static bool read_block(reader *self, const rf_hpctoolkit_block *block, const char *path)
{
    rf_location *location =
        rf_profile_add_location(self->profile, (int32_t)block->ids[RF_HPCTOOLKIT_RANK],
                                block->thread, path, self->ids, self->place_count);

    describe(block, &self->profile->strings, &location->facts);
    self->values = &location->tree;
    self->least_time = INFINITY;
    bool is_whole = rf_hpctoolkit_blocks_visit(&self->blocks, block, &self->meta, add_value, self);

    finish_values(self);
    location->facts.complete =
        is_whole && !self->meta.has_lost_parts && self->blocks.unidentified == 0;
    return is_whole;
}

/*
 * Collective. A database has no counts of samples, yet findings must stand out from their noise.
 * A thread's smallest frame mostly has just one, so this takes the median of those frames.
 */
static void estimate_sample_period(reader *self)
{
    rf_comm_allgather(self->context->comm, &self->least_times);
    double *times = (double *)self->least_times.data;
    size_t count = self->least_times.length / sizeof *times;

    if (count > 0) {
        rf_select(times, count, (count - 1) / 2);
        char *text = rf_text_format("%.2g", fmin(times[(count - 1) / 2], MAX_SAMPLE_SECONDS));

        rf_profile_set_metadata(self->profile, rf_span_of(RF_SAMPLE_PERIOD_KEY), rf_span_of(text));
        free(text);
    }
}

static void add_metadata(reader *self)
{
    uint32_t shown = find_used(
        self, (const char *const[]){"GPUOP (sec)", "cycles", "CYCLES", "PAPI_TOT_CYC", NULL});
    rf_span event = self->clock != RF_NONE ? self->meta.metric_names[self->clock]
                    : shown != RF_NONE     ? self->meta.metric_names[shown]
                                       : rf_span_of(self->profile->metrics.items[*self->ids].name);

    rf_profile_set_metadata(self->profile, rf_span_of(RF_SAMPLED_EVENT), event);
    rf_profile_set_metadata(self->profile, rf_span_of("title"), self->meta.title);
}

static void report_states(const reader *self, const rf_source *meta, const rf_source *values,
                          uint64_t damaged)
{
    rf_inputs *inputs = &self->profile->inputs;
    uint64_t lost = damaged + self->blocks.unidentified;
    char *message =
        rf_text_format("%s; lost values of %llu of its %zu threads and streams",
                       self->blocks.has_footer ? "is damaged" : "ends early",
                       (unsigned long long)lost, self->blocks.count + self->blocks.unidentified);
    bool is_whole = lost == 0 && self->blocks.has_footer;

    rf_source_report(values, is_whole ? RF_INPUT_OK : RF_INPUT_CUT, is_whole ? NULL : message,
                     inputs);
    free(message);
    if (self->meta.has_lost_parts) {
        rf_source_report(meta, RF_INPUT_CUT,
                         "lost some frames or names; a lost frame counts to its caller", inputs);
    } else if (!self->meta.has_footer) {
        rf_source_report(meta, RF_INPUT_CUT, "ends early, but after all that is needed", inputs);
    } else {
        rf_source_report(meta, RF_INPUT_OK, NULL, inputs);
    }
}

/* Collective. */
static bool read_values(reader *self, const rf_source *meta, const rf_source *values,
                        rf_error *error)
{
    uint64_t damaged = 0;
    bool ok = true;

    scatter(self);
    count_uses(self);
    place_metrics(self);
    if (self->uses[self->meta.metric_count] * RF_INCLUSIVE(self->place_count) * sizeof(double) >
        rf_limits_max_unpacked_bytes(self->blocks.file.bytes)) {
        return rf_fail(error,
                       "%s: its %zu metrics would need over 200 times its size in memory; measure "
                       "fewer events",
                       values->path, self->place_count);
    }
    self->entries = rf_allocate_ids(self->profile->tree.count);
    rf_profile_raise_tree_kind(self->profile, RF_TREE_EXACT);
    for (size_t i = self->own.first; ok && i < self->own.end; i++) {
        damaged += !read_block(self, &self->blocks.items[i], values->path);
        rf_progress(self->context->log, (double)(i + 1 - self->own.first),
                    (double)(self->own.end - self->own.first));
        ok = rf_stop_may_continue(error);
    }
    rf_comm_sum(self->context->comm, &damaged, 1);
    estimate_sample_period(self);
    if (self->place_count > 0) {
        add_metadata(self);
    }
    report_states(self, meta, values, damaged);
    return ok;
}

/* Without either file, the other says nothing, so this is no damage that could be salvaged. */
static bool fail_for(const rf_source *source, const rf_error *damage, rf_error *error)
{
    if (!rf_path_exists(source->path)) {
        return rf_fail(error, "%s: is missing; copy the whole database, or run hpcprof again",
                       source->path);
    }
    return rf_span_starts_with(rf_span_of(damage->message), source->path)
               ? rf_fail(error, "%s", damage->message)
               : rf_fail(error, "%s: %s", source->path, damage->message);
}

bool rf_hpctoolkit_read(const rf_context *context, const rf_source *meta, const rf_source *values,
                        rf_profile *profile, rf_error *error)
{
    reader self = {context, profile};
    rf_error damage;
    bool ok = (rf_hpctoolkit_meta_load(&self.meta, meta->path, profile, &damage) ||
               fail_for(meta, &damage, error)) &&
              (rf_hpctoolkit_blocks_open(&self.blocks, values->path, &self.meta, &damage) ||
               fail_for(values, &damage, error));

    ok = rf_comm_agree(context->comm, ok, error) && read_values(&self, meta, values, error);
    rf_hpctoolkit_meta_release(&self.meta);
    rf_hpctoolkit_blocks_close(&self.blocks);
    rf_buffer_release(&self.least_times);
    free(self.uses);
    free(self.places);
    free(self.ids);
    free(self.entries);
    return ok;
}
