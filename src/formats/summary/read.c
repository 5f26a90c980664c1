/* Only what was measured is read; the statistics are cheap to compute again. */
#include "formats/summary/summary_format.h"

#include "base/memory.h"
#include "formats/summary/course.h"
#include "formats/summary/h5_reader.h"

#include <math.h>

enum { ENTRIES_PER_READ = 1 << 18 };

typedef struct {
    const rf_comm *comm;
    const char *path;
    rf_h5_reader *file;
    rf_profile *profile;

    /* The profile's id for each row of the file's tables. */
    uint32_t *metrics;
    size_t metric_count;
    uint32_t *regions;
    size_t region_count;
    uint32_t *nodes;
    size_t node_count;

    rf_share own;       /* of the file's locations */
    size_t first_added; /* where they start in the profile */
} reader;

static bool check_version(const reader *self, rf_error *error)
{
    double version = rf_h5_number_attribute(self->file, "format_version");

    if (!rf_h5_check(self->file, error)) {
        return false;
    }
    if (strcmp(rf_h5_text_attribute(self->file, "format"), RF_SUMMARY_FORMAT_NAME) != 0 ||
        !(version >= 1)) {
        return rf_fail(error, "%s: an HDF5 file, but not a rankfold summary", self->path);
    }
    if (version > RF_SUMMARY_FORMAT_VERSION) {
        return rf_fail(
            error, "%s: has format version %g, but this rankfold reads up to %d; use a newer one",
            self->path, version, RF_SUMMARY_FORMAT_VERSION);
    }
    return true;
}

static void read_attributes(const reader *self)
{
    rf_profile *profile = self->profile;
    rf_h5_reader *file = self->file;
    rf_overhead overhead = {
        .method = rf_overhead_method_from_name(rf_h5_text_attribute(file, "overhead_method")),
        .full = rf_h5_number_attribute(file, "overhead_full"),
        .inside = rf_h5_number_attribute(file, "overhead_inside"),
        .removed = rf_h5_number_attribute(file, "overhead_removed"),
        .clamped = rf_h5_number_attribute(file, "overhead_clamped"),
    };

    if (overhead.method > profile->overhead.method) {
        profile->overhead = overhead;
    }
    profile->origin = rf_strings_keep_text(&profile->strings, rf_h5_text_attribute(file, "origin"));
    profile->run_name =
        rf_strings_keep_text(&profile->strings, rf_h5_text_attribute(file, "run_name"));
    rf_profile_raise_tree_kind(profile,
                               rf_tree_kind_from_name(rf_h5_text_attribute(file, "tree_kind")));
}

static void read_metrics(reader *self)
{
    static const rf_column columns[] = {{"name", RF_COLUMN_TEXT}, {"unit", RF_COLUMN_TEXT}};
    rf_table table = rf_h5_read_table(self->file, "metrics", columns, RF_COUNT_OF(columns));
    rf_map seen = {0};

    self->metric_count = rf_table_row_count(&table);
    self->metrics = rf_allocate_ids(self->metric_count);
    for (size_t i = 0; i < self->metric_count; i++) {
        const rf_cell *row = rf_table_row(&table, i);

        self->metrics[i] = rf_metrics_add(&self->profile->metrics, rf_span_of(row[0].text),
                                          row[1].text, RF_METRIC_TOTAL);
        rf_map_put(&seen, self->metrics[i], 0);
    }
    rf_h5_require(self->file, seen.count > 0 && seen.count == self->metric_count, "metrics");
    rf_map_release(&seen);
    rf_table_release(&table);
}

static void read_regions(reader *self)
{
    enum { NAME, MODULE, GROUP, FILE_NAME, LINE, ADDITIVE };
    static const rf_column columns[] = {
        {"name", RF_COLUMN_TEXT}, {"module", RF_COLUMN_TEXT},  {"group", RF_COLUMN_TEXT},
        {"file", RF_COLUMN_TEXT}, {"line", RF_COLUMN_INTEGER}, {"additive", RF_COLUMN_INTEGER},
    };
    rf_table table = rf_h5_read_table(self->file, "regions", columns, RF_COUNT_OF(columns));

    self->region_count = rf_table_row_count(&table);
    self->regions = rf_allocate_ids(self->region_count);
    for (size_t i = 0; i < self->region_count; i++) {
        const rf_cell *row = rf_table_row(&table, i);
        rf_region region = {
            row[NAME].text,      row[MODULE].text,           row[GROUP].text,
            row[FILE_NAME].text, (int32_t)row[LINE].integer, row[ADDITIVE].integer != 0};

        self->regions[i] = rf_regions_import(&self->profile->regions, &region);
    }
    rf_table_release(&table);
}

static bool is_below(int64_t value, size_t limit)
{
    return value >= 0 && (uint64_t)value < limit;
}

static void read_tree(reader *self)
{
    static const rf_column columns[] = {{"parent", RF_COLUMN_INTEGER},
                                        {"region", RF_COLUMN_INTEGER}};
    rf_table table = rf_h5_read_table(self->file, "tree", columns, RF_COUNT_OF(columns));
    size_t count = rf_table_row_count(&table);

    self->nodes = rf_allocate_ids(count);
    for (size_t i = 0; i < count; i++) {
        int64_t parent = rf_table_row(&table, i)[0].integer;
        int64_t region = rf_table_row(&table, i)[1].integer;

        if (!rf_h5_require(self->file,
                           (parent == -1 || is_below(parent, i)) &&
                               is_below(region, self->region_count),
                           "tree")) {
            break;
        }
        self->nodes[self->node_count++] =
            rf_tree_child(&self->profile->tree, parent < 0 ? RF_NONE : self->nodes[parent],
                          self->regions[region]);
    }
    rf_table_release(&table);
}

static void read_locations(reader *self)
{
    enum { RANK, THREAD, HOST, CLUSTER, COMPLETE, ELAPSED, UNATTRIBUTED, COMPENSATED };
    static const rf_column columns[] = {
        {"rank", RF_COLUMN_INTEGER},      {"thread", RF_COLUMN_INTEGER},
        {"host", RF_COLUMN_TEXT},         {"cluster", RF_COLUMN_INTEGER},
        {"complete", RF_COLUMN_INTEGER},  {"elapsed", RF_COLUMN_REAL},
        {"unattributed", RF_COLUMN_REAL}, {"compensated", RF_COLUMN_INTEGER},
    };
    size_t count = rf_h5_row_count(self->file, "locations");

    self->own = rf_share_evenly(self->comm, count);
    self->first_added = self->profile->location_count;
    rf_table table =
        rf_h5_read_rows(self->file, "locations", columns, RF_COUNT_OF(columns), self->own);

    for (size_t i = 0; i < rf_table_row_count(&table); i++) {
        const rf_cell *row = rf_table_row(&table, i);
        rf_location *location = rf_profile_add_location(self->profile, 0, 0, self->path,
                                                        self->metrics, self->metric_count);

        rf_h5_require(
            self->file,
            is_below(row[RANK].integer, INT32_MAX) && is_below(row[THREAD].integer, INT32_MAX) &&
                (row[CLUSTER].integer == RF_NO_CLUSTER || is_below(row[CLUSTER].integer, count)),
            "locations");
        location->facts = (rf_location_facts){
            .rank = (int32_t)row[RANK].integer,
            .thread = (int32_t)row[THREAD].integer,
            .host = rf_strings_keep_text(&self->profile->strings, row[HOST].text),
            .cluster = (int32_t)row[CLUSTER].integer,
            .complete = row[COMPLETE].integer != 0,
            .compensated = row[COMPENSATED].integer != 0,
            .elapsed = row[ELAPSED].real,
            .unattributed = row[UNATTRIBUTED].real,
        };
    }
    rf_table_release(&table);
}

/* NULL unless this process has the location with that number in the file. */
static rf_location *own_location(const reader *self, int64_t number)
{
    if (!is_below(number, self->own.end) || (size_t)number < self->own.first) {
        return NULL;
    }
    return &self->profile->locations[self->first_added + (size_t)number - self->own.first];
}

/* The entries of one read: `location`, `index`, then the cells, each as one stretch of `count`. */
static void read_entry_columns(const reader *self, const char *group, rf_share rows,
                               bool has_overhead, rf_cell *columns)
{
    static const char *const leading[] = {"location", "index", "calls", "child_calls"};
    static const char *const measured[] = {"inclusive", "exclusive"};
    static const char *const overhead[] = {"inclusive_overhead", "exclusive_overhead"};
    size_t count = rows.end - rows.first;

    for (size_t i = 0; i < RF_COUNT_OF(leading); i++, columns += count) {
        rf_column column = {leading[i], i < 2 ? RF_COLUMN_INTEGER : RF_COLUMN_REAL};

        rf_h5_read_cells(self->file, group, column, 0, rows, columns);
    }
    for (size_t i = 0; i < 2 * self->metric_count; i++, columns += count) {
        rf_h5_read_cells(self->file, group, (rf_column){measured[i % 2], RF_COLUMN_REAL}, i / 2,
                         rows, columns);
    }
    for (size_t i = 0; has_overhead && i < RF_COUNT_OF(overhead); i++, columns += count) {
        rf_h5_read_cells(self->file, group, (rf_column){overhead[i], RF_COLUMN_REAL}, 0, rows,
                         columns);
    }
}

static rf_values *values_of(rf_location *location, bool is_tree)
{
    return is_tree ? &location->tree : &location->flat;
}

/* Makes room for the entries, and returns which rows of the group they are. */
static rf_share reserve_values(const reader *self, const char *group, bool is_tree,
                               bool has_overhead)
{
    size_t count = self->own.end - self->own.first;
    rf_cell *ends = rf_allocate_zeroed(count + 1, sizeof *ends);
    size_t total = rf_h5_row_count(self->file, group);
    rf_share rows = {0};

    rf_h5_read_cells(self->file, group, (rf_column){"indptr", RF_COLUMN_INTEGER}, 0,
                     (rf_share){self->own.first, self->own.end + 1}, ends);
    for (size_t i = 0; i < count; i++) {
        rf_values *values = values_of(&self->profile->locations[self->first_added + i], is_tree);

        if (!rf_h5_require(self->file,
                           is_below(ends[i + 1].integer, total + 1) &&
                               is_below(ends[i].integer, (size_t)ends[i + 1].integer + 1),
                           group)) {
            break;
        }
        values->has_overhead = has_overhead;
        rf_values_reserve(values, (size_t)(ends[i + 1].integer - ends[i].integer));
        rows = (rf_share){(size_t)ends[0].integer, (size_t)ends[i + 1].integer};
    }
    free(ends);
    return rows;
}

static void read_values(const reader *self, const char *group, bool is_tree)
{
    bool has_overhead = self->profile->overhead.method > RF_OVERHEAD_COMPENSATED;
    rf_share rows = reserve_values(self, group, is_tree, has_overhead);
    size_t width = RF_INCLUSIVE(self->metric_count + has_overhead);
    size_t step = RF_MIN(ENTRIES_PER_READ, rows.end - rows.first);
    rf_cell *columns = rf_allocate_zeroed(step, (2 + width) * sizeof *columns);
    const uint32_t *ids = is_tree ? self->nodes : self->regions;
    size_t id_count = is_tree ? self->node_count : self->region_count;

    for (size_t first = rows.first; first < rows.end; first += step) {
        size_t count = RF_MIN(step, rows.end - first);

        read_entry_columns(self, group, (rf_share){first, first + count}, has_overhead, columns);
        for (size_t i = 0; i < count; i++) {
            rf_location *location = own_location(self, columns[i].integer);
            int64_t index = columns[count + i].integer;

            if (!rf_h5_require(self->file, location && is_below(index, id_count), group)) {
                break;
            }
            double *cells = rf_values_add(values_of(location, is_tree), ids[index]);

            for (size_t cell = 0; cell < width; cell++) {
                cells[cell] = columns[(2 + cell) * count + i].real;
            }
        }
    }
    free(columns);
}

/* The rows of a table that is sorted by `location`, for the locations `first` to `end` - 1. */
static rf_share rows_of_locations(const reader *self, const char *group, int64_t first, int64_t end)
{
    rf_table table =
        rf_h5_read_table(self->file, group, &(rf_column){"location", RF_COLUMN_INTEGER}, 1);
    rf_share rows = {0};

    for (size_t row = 0; row < table.cell_count; row++) {
        rows.first += table.cells[row].integer < first;
        rows.end += table.cells[row].integer < end;
    }
    rf_table_release(&table);
    return rows;
}

static rf_share own_rows(const reader *self, const char *group)
{
    return rows_of_locations(self, group, (int64_t)self->own.first, (int64_t)self->own.end);
}

static void read_counters(const reader *self)
{
    enum { LOCATION, NAME, COUNT, MIN, MAX, MEAN, STD };
    static const rf_column columns[] = {
        {"location", RF_COLUMN_INTEGER}, {"name", RF_COLUMN_TEXT}, {"count", RF_COLUMN_REAL},
        {"min", RF_COLUMN_REAL},         {"max", RF_COLUMN_REAL},  {"mean", RF_COLUMN_REAL},
        {"std", RF_COLUMN_REAL},
    };
    rf_table table = rf_h5_read_rows(self->file, "counters", columns, RF_COUNT_OF(columns),
                                     own_rows(self, "counters"));

    for (size_t i = 0; i < rf_table_row_count(&table); i++) {
        const rf_cell *row = rf_table_row(&table, i);
        rf_location *location = own_location(self, row[LOCATION].integer);
        const char *name = rf_strings_keep_text(&self->profile->strings, row[NAME].text);

        if (rf_h5_require(self->file, location, "counters")) {
            rf_location_add_counter(location,
                                    (rf_counter){name, row[COUNT].real, row[MIN].real,
                                                 row[MAX].real, row[MEAN].real, row[STD].real});
        }
    }
    rf_table_release(&table);
}

static void read_metadata(const reader *self, rf_share rows)
{
    static const rf_column columns[] = {
        {"location", RF_COLUMN_INTEGER},
        {"key", RF_COLUMN_TEXT},
        {"value", RF_COLUMN_TEXT},
    };
    rf_table table = rf_h5_read_rows(self->file, "metadata", columns, RF_COUNT_OF(columns), rows);
    rf_strings *strings = &self->profile->strings;

    for (size_t i = 0; i < rf_table_row_count(&table); i++) {
        const rf_cell *row = rf_table_row(&table, i);
        rf_location *location = own_location(self, row[0].integer);
        const char *key = rf_strings_keep_text(strings, row[1].text);

        if (rf_h5_require(self->file, location || row[0].integer == -1, "metadata")) {
            rf_metadata_add(location ? &location->metadata : &self->profile->metadata, key,
                            rf_strings_keep_text(strings, row[2].text));
        }
    }
    rf_table_release(&table);
}

static void read_messages(const reader *self)
{
    static const rf_column columns[] = {
        {"sender", RF_COLUMN_INTEGER},
        {"receiver", RF_COLUMN_INTEGER},
        {"count", RF_COLUMN_INTEGER},
        {"bytes", RF_COLUMN_INTEGER},
    };
    rf_share rows = rf_share_evenly(self->comm, rf_h5_row_count(self->file, "messages"));
    rf_table table = rf_h5_read_rows(self->file, "messages", columns, RF_COUNT_OF(columns), rows);

    self->profile->has_messages = true;
    for (size_t i = 0; i < rf_table_row_count(&table); i++) {
        const rf_cell *row = rf_table_row(&table, i);

        if (rf_h5_require(self->file, is_below(row[0].integer, INT32_MAX), "messages")) {
            rf_messages_add(&self->profile->messages,
                            (rf_traffic){(int32_t)row[0].integer, (int32_t)row[1].integer,
                                         (uint64_t)row[2].integer, (uint64_t)row[3].integer});
        }
    }
    rf_table_release(&table);
}

static void read_samples(const reader *self)
{
    rf_share rows = rf_share_evenly(self->comm, rf_h5_row_count(self->file, "samples"));
    rf_table table =
        rf_h5_read_rows(self->file, "samples", rf_sample_columns, RF_SAMPLE_COLUMN_COUNT, rows);

    for (size_t row = 0; row < rf_table_row_count(&table); row++) {
        rf_samples_add(&self->profile->samples, rf_samples_row(&table, row));
    }
    rf_table_release(&table);
}

/* The run's own files stay listed, and with them any damage. */
static void read_inputs(const reader *self)
{
    static const rf_column columns[] = {
        {"path", RF_COLUMN_TEXT},  {"format", RF_COLUMN_TEXT},  {"bytes", RF_COLUMN_INTEGER},
        {"state", RF_COLUMN_TEXT}, {"message", RF_COLUMN_TEXT},
    };
    rf_table table = rf_h5_read_table(self->file, "inputs", columns, RF_COUNT_OF(columns));

    for (size_t i = 0; i < rf_table_row_count(&table); i++) {
        const rf_cell *row = rf_table_row(&table, i);

        rf_inputs_add(&self->profile->inputs,
                      (rf_input){row[0].text, row[1].text, row[2].integer,
                                 rf_input_state_from_name(row[3].text), row[4].text});
    }
    rf_table_release(&table);
}

static void read_course(const reader *self)
{
    rf_course_source source = {self->file,  self->profile,    self->regions, self->region_count,
                               self->nodes, self->node_count, self->own,     self->first_added};

    rf_read_course(&source,
                   rf_h5_has_group(self->file, "waits") ? own_rows(self, "waits") : (rf_share){0});
}

static void read_tables(reader *self)
{
    read_attributes(self);
    read_metrics(self);
    read_regions(self);
    read_tree(self);
    read_locations(self);
    read_values(self, "regions/values", false);
    read_values(self, "tree/values", true);
    read_metadata(self, rows_of_locations(self, "metadata", -1, 0));
    read_metadata(self, own_rows(self, "metadata"));
    if (rf_h5_has_group(self->file, "counters")) {
        read_counters(self);
    }
    if (rf_h5_has_group(self->file, "samples")) {
        read_samples(self);
    }
    if (rf_h5_has_group(self->file, "messages")) {
        read_messages(self);
    }
    read_course(self);
    if (rf_comm_is_first(self->comm)) {
        read_inputs(self);
    }
}

bool rf_summary_read(const rf_context *context, rf_sources sources, rf_profile *profile,
                     rf_error *error)
{
    bool ok = true;

    for (size_t i = 0; ok && i < sources.count; i++) {
        const char *path = sources.items[i].path;
        reader self = {context->comm, path, rf_h5_open(path), profile};

        ok = check_version(&self, error);
        if (ok) {
            read_tables(&self);
            ok = rf_h5_check(self.file, error);
        }
        rf_h5_close(self.file);
        free(self.metrics);
        free(self.regions);
        free(self.nodes);
    }
    profile->is_clustered = sources.count == 1;
    return ok;
}
