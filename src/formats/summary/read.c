#include "formats/summary/summary_format.h"

#include "base/memory.h"
#include "formats/summary/rank_tables.h"
#include "formats/summary/rank_timeline_io.h"
#include "formats/summary/reader.h"
#include "model/region_role.h"

#include <math.h>

static bool check_version(const rf_summary_reader *self, rf_error *error)
{
    const char *format = rf_h5_text_attribute(self->file, "format");
    double version = rf_h5_number_attribute(self->file, "format_version");

    if (!rf_h5_check(self->file, error)) {
        return false;
    }
    if (strcmp(format, RF_SUMMARY_FORMAT_NAME) != 0 || !(version >= 1)) {
        return rf_fail(error, "%s: an HDF5 file, but not a rankfold summary", self->path);
    }
    if (version > RF_SUMMARY_FORMAT_VERSION) {
        return rf_fail(
            error, "%s: has format version %g, but this rankfold reads up to %d; use a newer one",
            self->path, version, RF_SUMMARY_FORMAT_VERSION);
    }
    return true;
}

static void read_attributes(const rf_summary_reader *self)
{
    rf_profile *profile = self->profile;
    rf_h5_reader *file = self->file;
    rf_overhead overhead = {
        .method = rf_overhead_method_from_name(rf_h5_text_attribute(file, "overhead_method")),
        .full = rf_h5_number_attribute(file, "overhead_full"),
        .inside = rf_h5_number_attribute(file, "overhead_inside"),
        .removed = rf_h5_number_attribute(file, "overhead_removed"),
        .clamped = rf_h5_number_attribute(file, "overhead_clamped"),
        .throttled = fmax(rf_h5_number_attribute(file, "overhead_throttled"), 0),
    };

    if (overhead.method > profile->overhead.method) {
        profile->overhead = overhead;
    }
    profile->trace_stats.has_corrected_waits |= rf_h5_number_attribute(file, "waits_corrected") > 0;
    profile->origin = rf_strings_keep_text(&profile->strings, rf_h5_text_attribute(file, "origin"));
    profile->run_name =
        rf_strings_keep_text(&profile->strings, rf_h5_text_attribute(file, "run_name"));
    rf_profile_raise_tree_kind(profile,
                               rf_tree_kind_from_name(rf_h5_text_attribute(file, "tree_kind")));
}

static void read_metrics(rf_summary_reader *self)
{
    rf_records rows = rf_records_open_all(self->file, &rf_metrics_schema);
    rf_metric_record record;
    rf_map seen = {0};

    self->metrics = rf_allocate_ids(rows.unread.end);
    while (rf_records_next(&rows, &record)) {
        rf_records_require(&rows, rf_metric_record_resolve(&record));
        uint32_t id = rf_metrics_import(&self->profile->metrics, &record.metric);

        self->metrics[self->metric_count++] = id;
        rf_map_put(&seen, id, 0);
    }
    rf_records_require(&rows, seen.count > 0 && seen.count == self->metric_count);
    rf_map_release(&seen);
}

static void read_regions(rf_summary_reader *self)
{
    rf_records rows = rf_records_open_all(self->file, &rf_regions_schema);
    rf_region_record record;

    self->regions = rf_allocate_ids(rows.unread.end);
    while (rf_records_next(&rows, &record)) {
        record.region.role = rf_region_role_from_name(record.role);
        self->regions[self->region_count++] =
            rf_regions_import(&self->profile->regions, &record.region);
    }
}

static void read_tree(rf_summary_reader *self)
{
    rf_records rows = rf_records_open_all(self->file, &rf_tree_schema);
    rf_node_record record;

    self->nodes = rf_allocate_ids(rows.unread.end);
    while (rf_records_next(&rows, &record)) {
        rf_node node = record.node;

        if (rf_records_require(&rows, (node.parent == RF_NONE || node.parent < self->node_count) &&
                                          node.region < self->region_count)) {
            uint32_t parent = node.parent == RF_NONE ? RF_NONE : self->nodes[node.parent];

            self->nodes[self->node_count++] =
                rf_tree_child(&self->profile->tree, parent, self->regions[node.region]);
        }
    }
}

bool rf_summary_reader_next_location(const rf_summary_reader *self, rf_records *records,
                                     rf_location_record *record)
{
    const rf_location_facts *facts = &record->facts;

    while (rf_records_next(records, record)) {
        bool has_valid_cluster = facts->cluster == RF_NO_CLUSTER ||
                                 rf_summary_reader_is_below(facts->cluster, self->location_count);

        if (rf_records_require(records, rf_summary_reader_is_below(facts->rank, INT32_MAX) &&
                                            rf_summary_reader_is_below(facts->thread, INT32_MAX) &&
                                            has_valid_cluster &&
                                            rf_location_record_resolve(record))) {
            return true;
        }
    }
    return false;
}

static void read_locations(rf_summary_reader *self)
{
    rf_profile *profile = self->profile;
    rf_location_record record;

    self->location_count = rf_h5_row_count(self->file, rf_locations_schema.name);
    self->first_added = profile->location_count;
    if (self->parts & RF_PARTS_OF_LOCATIONS) {
        self->own = rf_partition_evenly(self->comm, self->location_count);
    }
    rf_records rows = rf_records_open(self->file, &rf_locations_schema, self->own);

    while (rf_summary_reader_next_location(self, &rows, &record)) {
        record.facts.other_program = false; /* A new analysis may be of other ranks. */
        record.facts.host = rf_strings_keep_text(&profile->strings, record.facts.host);
        record.facts.name = rf_strings_keep_text(&profile->strings, record.facts.name);
        rf_profile_add_location(profile, 0, 0, self->path, self->metrics, self->metric_count)
            ->facts = record.facts;
    }
    /* A fault leaves fewer. */
    self->own.end = self->own.first + (profile->location_count - self->first_added);
}

rf_records rf_summary_reader_own_records(const rf_summary_reader *self, const rf_schema *schema)
{
    return rf_records_open(self->file, schema,
                           rf_records_of_locations(self->file, schema, (int64_t)self->own.first,
                                                   (int64_t)self->own.end));
}

static void read_counters(const rf_summary_reader *self)
{
    rf_records rows = rf_summary_reader_own_records(self, &rf_counters_schema);
    rf_counter_record record;

    while (rf_records_next(&rows, &record)) {
        rf_location *location = rf_summary_reader_location(self, record.location);

        if (rf_records_require(&rows, location)) {
            record.counter.name =
                rf_strings_keep_text(&self->profile->strings, record.counter.name);
            rf_location_add_counter(location, record.counter);
        }
    }
}

static void read_metadata(const rf_summary_reader *self, rf_records rows)
{
    rf_strings *strings = &self->profile->strings;
    rf_setting_record record;

    while (rf_records_next(&rows, &record)) {
        rf_location *location = rf_summary_reader_location(self, record.location);
        const char *key = rf_strings_keep_text(strings, record.setting.key);

        if (rf_records_require(&rows, location || record.location == -1)) {
            rf_metadata_add(location ? &location->metadata : &self->profile->metadata, key,
                            rf_strings_keep_text(strings, record.setting.value));
        }
    }
}

void rf_summary_reader_read_messages(const rf_summary_reader *self, rf_partition range)
{
    rf_records rows = rf_records_open(self->file, &rf_messages_schema, range);
    rf_traffic traffic;

    while (rf_records_next(&rows, &traffic)) {
        if (rf_records_require(&rows, rf_summary_reader_is_below(traffic.sender, INT32_MAX))) {
            rf_messages_add(&self->profile->messages, traffic);
        }
    }
}

static void read_samples(const rf_summary_reader *self)
{
    rf_table table =
        rf_h5_read_table(self->file, "samples", rf_sample_columns, RF_SAMPLE_COLUMN_COUNT);

    for (size_t row = 0; row < rf_table_row_count(&table); row++) {
        rf_samples_add(&self->profile->samples, rf_samples_row(&table, row));
    }
    rf_table_release(&table);
}

void rf_summary_reader_read_inputs(const rf_summary_reader *self, rf_partition range)
{
    bool wants_all = self->parts & RF_PART_SOUND_INPUTS;
    rf_records rows = rf_records_open(self->file, &rf_inputs_schema, range);
    rf_input_record record;

    while (rf_records_next(&rows, &record)) {
        record.input.state = rf_input_state_from_name(record.state);
        if (wants_all || record.input.state != RF_INPUT_OK) {
            rf_inputs_add(&self->profile->inputs, record.input);
        }
    }
}

/* The run's own files stay listed, and with them any damage. */
static void read_inputs(const rf_summary_reader *self)
{
    if (self->parts & RF_PART_SOUND_INPUTS || rf_h5_number_attribute(self->file, "complete") != 1) {
        rf_summary_reader_read_inputs(
            self, (rf_partition){0, rf_h5_row_count(self->file, rf_inputs_schema.name)});
    }
}

void rf_summary_reader_read_parts_of_locations(const rf_summary_reader *self)
{
    if (self->parts & RF_PART_FLAT_VALUES) {
        rf_summary_reader_read_values(self, false);
    }
    if (self->parts & RF_PART_TREE_VALUES) {
        rf_summary_reader_read_values(self, true);
    }
    if (self->parts & RF_PART_LOCATION_METADATA) {
        read_metadata(self, rf_summary_reader_own_records(self, &rf_metadata_schema));
    }
    if (self->parts & RF_PART_COUNTERS && rf_h5_has_group(self->file, rf_counters_schema.name)) {
        read_counters(self);
    }
    if (self->parts & RF_PART_LOCATION_WAITS && rf_h5_has_group(self->file, rf_waits_schema.name)) {
        rf_summary_reader_read_waits(self);
    }
}

/* Only the trace could tell it again, so a new analysis needs it too. */
static void read_ideal_runtime(rf_h5_reader *file, rf_trace_stats *trace_stats)
{
    if (!trace_stats->has_waits || !rf_h5_has_group(file, rf_efficiency_schema.name)) {
        return;
    }
    rf_records rows = rf_records_open_all(file, &rf_efficiency_schema);
    rf_efficiency efficiency;

    while (rf_records_next(&rows, &efficiency)) {
        trace_stats->stored_runtime = efficiency.runtime;
        trace_stats->stored_ideal_runtime = efficiency.ideal_runtime;
    }
}

/* Reads what was measured, as far as it is among the reader's parts. */
static void read_profile(rf_summary_reader *self)
{
    rf_h5_reader *file = self->file;
    bool has_messages = rf_h5_has_group(file, rf_messages_schema.name);

    read_attributes(self);
    read_metrics(self);
    read_regions(self);
    read_tree(self);
    read_locations(self);
    read_metadata(self, rf_records_open(file, &rf_metadata_schema,
                                        rf_records_of_locations(file, &rf_metadata_schema, -1, 0)));
    rf_summary_reader_read_parts_of_locations(self);
    self->profile->has_messages |= has_messages;
    if (self->parts & RF_PART_MESSAGES && has_messages) {
        size_t count = rf_h5_row_count(file, rf_messages_schema.name);

        rf_summary_reader_read_messages(self, rf_partition_evenly(self->comm, count));
    }
    rf_summary_reader_read_trace_stats(self);
    read_ideal_runtime(self->file, &self->profile->trace_stats);
    if (rf_comm_is_root(self->comm)) {
        if (self->parts & RF_PART_SAMPLES && rf_h5_has_group(file, "samples")) {
            read_samples(self);
        }
        rf_summary_reader_read_rank_tables(self);
        if (self->parts & RF_PART_RANK_TIMELINE) {
            rf_rank_timeline_io_read(self);
        }
        read_inputs(self);
    }
}

static bool has_current_results(const rf_summary_reader *self)
{
    return rf_h5_number_attribute(self->file, "analysis_revision") == RF_ANALYSIS_REVISION;
}

void rf_summary_reader_close(rf_summary_reader *self)
{
    rf_h5_close(self->file);
    free(self->metrics);
    free(self->regions);
    free(self->nodes);
}

bool rf_summary_read(const rf_context *context, rf_sources sources, rf_profile *profile,
                     rf_error *error)
{
    bool ok = true;

    for (size_t i = 0; ok && i < sources.count; i++) {
        const char *path = sources.items[i].path;
        rf_summary_reader self = {context->comm, path, rf_h5_open(path), profile, RF_ALL_PARTS};

        ok = check_version(&self, error);
        if (ok) {
            read_profile(&self);
            profile->is_clustered = sources.count == 1 && has_current_results(&self);
            ok = rf_h5_check(self.file, error);
        }
        rf_summary_reader_close(&self);
    }
    return ok;
}

bool rf_summary_read_results(const rf_comm *comm, const char *path, rf_summary_parts parts,
                             rf_summary *summary, bool *is_current, rf_error *error)
{
    rf_summary_reader self = {comm, path, rf_h5_open(path), &summary->profile, parts};
    bool ok = check_version(&self, error);

    *is_current = ok && has_current_results(&self);
    if (*is_current) {
        read_profile(&self);
        summary->profile.first_location = self.own.first;
        rf_summary_reader_read_results(&self, summary);
    }
    ok = ok && rf_h5_check(self.file, error);
    if (ok && *is_current) {
        rf_summary_reader_hand_over(&self, summary);
    } else {
        rf_summary_reader_close(&self);
    }
    return rf_comm_agree(comm, ok, error);
}
