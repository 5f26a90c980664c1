/* Every process reads the definitions, then its own columns of each metric. */
#include "formats/cubex/cubex.h"

#include "base/memory.h"
#include "base/stop.h"
#include "formats/common/marks.h"
#include "formats/common/sources.h"
#include "formats/cubex/gather.h"
#include "io/gz_reader.h"

#include <math.h>
#include <strings.h>

/* What becomes of one of Cube's metrics, if not a place among the locations' metrics. */
#define AS_CALLS (RF_NONE - 1)
#define SKIPPED RF_NONE

typedef struct {
    const rf_context *context;
    const rf_source *source;
    rf_profile *profile;
    rf_tar tar;
    rf_cube_anchor anchor;
    uint32_t *places; /* by Cube's metric */
    uint32_t *ids;    /* by place */
    size_t place_count;
    rf_partition columns;
    rf_location *locations; /* for the columns */
    size_t location_count;
} reader;

static bool parse_gzip_anchor(reader *self, const rf_tar_member *member, rf_error *damage)
{
    rf_gz_reader input;
    bool ok = rf_gz_reader_open_at(&input, &self->tar.file, member->offset, member->bytes, damage);

    while (ok && rf_gz_reader_extend(&input)) {
    }
    ok = ok && (!input.damage || rf_fail(damage, RF_CUBE_ANCHOR ": %s", input.damage)) &&
         rf_cubex_anchor_parse(&self->anchor, input.window, self->profile, damage);
    rf_gz_reader_close(&input);
    return ok;
}

static bool read_anchor(reader *self, rf_error *damage)
{
    const rf_tar_member *member = rf_tar_find(&self->tar, RF_CUBE_ANCHOR);

    if (!member) {
        return rf_fail(damage, "has no " RF_CUBE_ANCHOR ", so it was cut or is not a Cube file");
    }
    char *bytes = rf_allocate(member->bytes, 1);
    rf_span xml = {bytes, member->bytes};
    bool ok = rf_file_read(&self->tar.file, member->offset, bytes, member->bytes, damage) &&
              (rf_span_starts_with(xml, "\x1F\x8B")
                   ? parse_gzip_anchor(self, member, damage)
                   : rf_cubex_anchor_parse(&self->anchor, xml, self->profile, damage));

    free(bytes);
    return ok;
}

static uint32_t add_metric(rf_metrics *metrics, const rf_cube_metric *metric)
{
    bool is_seconds = strcmp(metric->unit, "sec") == 0;
    bool is_count = strcmp(metric->unit, "occ") == 0 || strcmp(metric->unit, "#") == 0;

    if (strcmp(metric->name, RF_TIME) == 0 ||
        (is_seconds && strcasecmp(metric->name, RF_TIME) == 0)) {
        return rf_metrics_add_time(metrics);
    }
    const char *unit = is_seconds ? "s" : is_count ? "" : metric->unit;
    rf_aggregation aggregation = rf_cubex_find_data_type(metric->data_type)->aggregation;

    /* Cube has no type for a ratio. */
    if (aggregation == RF_AGGREGATION_SUM) {
        aggregation = rf_aggregation_of_metric(metric->name, unit);
    }
    return rf_metrics_import(metrics,
                             &(rf_metric){metric->name, unit, RF_METRIC_TOTAL, aggregation});
}

static bool is_stored_number(const rf_cube_metric *metric)
{
    return (rf_cubex_is_inclusive(metric) || strcmp(metric->type, "EXCLUSIVE") == 0) &&
           rf_cubex_find_data_type(metric->data_type);
}

static uint32_t place_metric(reader *self, const rf_cube_metric *metric, rf_map *seen)
{
    if (!is_stored_number(metric)) {
        return SKIPPED;
    }
    bool is_visits = strcasecmp(metric->name, RF_CUBE_VISITS) == 0;
    uint32_t id = is_visits ? AS_CALLS : add_metric(&self->profile->metrics, metric);

    if (rf_map_get(seen, id) != RF_NONE) {
        return SKIPPED;
    }
    rf_map_put(seen, id, 0);
    if (is_visits) {
        return AS_CALLS;
    }
    self->ids[self->place_count] = id;
    return (uint32_t)(self->place_count++);
}

static void place_metrics(reader *self)
{
    rf_buffer skipped = {0};
    rf_map seen = {0};

    self->places = rf_allocate_ids(self->anchor.metric_count);
    self->ids = rf_allocate_ids(self->anchor.metric_count);
    for (size_t i = 0; i < self->anchor.metric_count; i++) {
        self->places[i] = place_metric(self, &self->anchor.metrics[i], &seen);
        if (self->places[i] == SKIPPED) {
            rf_buffer_print(&skipped, "%s%s", skipped.length > 0 ? ", " : "",
                            self->anchor.metrics[i].name);
        }
    }
    if (skipped.length > 0) {
        rf_warn(self->context->log,
                "%s: skipped metrics that are formulas, not single numbers, or named twice: %s",
                self->source->path, rf_buffer_text(&skipped));
    }
    rf_buffer_release(&skipped);
    rf_map_release(&seen);
}

static void add_locations(reader *self)
{
    rf_profile *profile = self->profile;
    rf_metadata *attributes = &self->anchor.attributes;
    const char *tree_mark = rf_metadata_take(attributes, RF_TREE_MARK);
    bool is_corrected = rf_metadata_take(attributes, RF_OVERHEAD_MARK) != NULL;
    size_t first = profile->location_count;

    rf_profile_raise_tree_kind(profile,
                               tree_mark ? rf_tree_kind_from_name(tree_mark) : RF_TREE_EXACT);
    self->columns = rf_partition_evenly(self->context->comm, self->anchor.location_count);
    for (size_t column = self->columns.first; column < self->columns.end; column++) {
        rf_cube_location defined = self->anchor.locations[column];
        rf_location *location =
            rf_profile_add_location(profile, defined.rank, defined.thread, self->source->path,
                                    self->ids, self->place_count);

        location->facts.host = defined.host;
        location->facts.name = defined.name;
        location->facts.kind = rf_cubex_location_kind(&defined);
        location->facts.compensated = is_corrected;
    }
    self->location_count = profile->location_count - first;
    self->locations = self->location_count > 0 ? &profile->locations[first] : NULL;
}

static void make_unknown(rf_values *values, size_t place)
{
    for (size_t entry = 0; entry < values->count; entry++) {
        rf_values_cells(values, entry)[RF_INCLUSIVE(place)] = NAN;
        rf_values_cells(values, entry)[RF_EXCLUSIVE(place)] = NAN;
    }
}

/* Only now are all entries there. */
static void mark_lost(reader *self, const bool *is_lost)
{
    for (size_t i = 0; i < self->anchor.metric_count; i++) {
        for (size_t column = 0; is_lost[i] && column < self->location_count; column++) {
            rf_location *location = &self->locations[column];

            location->facts.complete = false;
            if (self->places[i] != AS_CALLS) {
                make_unknown(&location->flat, self->places[i]);
                make_unknown(&location->tree, self->places[i]);
            }
        }
    }
}

/* Adds what went wrong to `losses`. */
static bool read_metric(reader *self, rf_cube_gatherer *gatherer, size_t number, rf_buffer *losses)
{
    const rf_cube_metric *metric = &self->anchor.metrics[number];
    rf_error damage;

    if (!rf_cubex_matrix_read(&self->tar, &self->anchor, metric, self->columns,
                              rf_cubex_gatherer_matrix(gatherer), &damage)) {
        rf_buffer_print(losses, "%slost the metric %s: %s", losses->length > 0 ? "; " : "",
                        metric->name, damage.message);
        return false;
    }
    if (self->places[number] == AS_CALLS) {
        rf_cubex_gather_visits(gatherer, metric);
    } else {
        uint32_t place = self->places[number];

        rf_cubex_gather_metric(gatherer, metric, place,
                               self->profile->metrics.items[self->ids[place]].aggregation);
    }
    return true;
}

static bool read_metrics(reader *self, rf_error *error)
{
    size_t count = self->anchor.metric_count;
    bool drops_root = rf_metadata_take(&self->anchor.attributes, RF_ROOT_MARK) != NULL;
    rf_cube_gatherer *gatherer = rf_cubex_gatherer_create(
        &self->anchor, self->profile, self->locations, self->location_count, drops_root);
    bool *is_lost = rf_allocate_zeroed(count, sizeof *is_lost);
    rf_buffer losses = {0};
    bool ok = true;

    for (size_t i = 0; ok && i < count; i++) {
        is_lost[i] = self->places[i] != SKIPPED && !read_metric(self, gatherer, i, &losses);
        rf_progress(self->context->log, (double)(i + 1), (double)count);
        ok = rf_stop_may_continue(error);
    }
    mark_lost(self, is_lost);
    rf_source_report(self->source, losses.length > 0 ? RF_INPUT_CUT : RF_INPUT_OK,
                     rf_buffer_text(&losses), &self->profile->inputs);
    rf_buffer_release(&losses);
    free(is_lost);
    rf_cubex_gatherer_destroy(gatherer);
    return ok;
}

static bool read_file(reader *self, rf_error *error)
{
    rf_inputs *inputs = &self->profile->inputs;
    rf_error damage;

    if (!rf_tar_open(&self->tar, self->source->path, &damage) || !read_anchor(self, &damage)) {
        bool is_empty = self->source->bytes == 0;

        rf_source_report(self->source, is_empty ? RF_INPUT_EMPTY : RF_INPUT_UNREADABLE,
                         is_empty ? "the run may have been killed" : damage.message, inputs);
        return true;
    }
    place_metrics(self);
    add_locations(self);
    bool ok = read_metrics(self, error);

    rf_metadata_inherit(&self->profile->metadata, &self->anchor.attributes);
    return ok;
}

bool rf_cubex_read(const rf_context *context, rf_sources sources, rf_profile *profile,
                   rf_error *error)
{
    bool ok = true;

    for (size_t i = 0; ok && i < sources.count; i++) {
        reader self = {context, &sources.items[i], profile};

        ok = read_file(&self, error);
        rf_tar_close(&self.tar);
        rf_cubex_anchor_release(&self.anchor);
        free(self.places);
        free(self.ids);
    }
    return ok;
}
