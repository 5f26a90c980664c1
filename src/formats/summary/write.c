#include "formats/summary/summary_format.h"

#include "base/memory.h"
#include "formats/summary/course.h"
#include "formats/summary/h5_writer.h"
#include "formats/summary/tables.h"

#include <math.h>

enum { TOP_REGIONS = 64 };

typedef struct {
    const rf_comm *comm;
    const rf_summary *summary;
    rf_h5_writer *file;
    const char *unit; /* of all metrics, if they have the same */
} writer;

static void write_attributes(const writer *self)
{
    const rf_profile *profile = &self->summary->profile;

    rf_h5_set_text(self->file, "format", RF_SUMMARY_FORMAT_NAME);
    rf_h5_set_integer(self->file, "format_version", RF_SUMMARY_FORMAT_VERSION);
    rf_h5_set_text(self->file, "run_name", profile->run_name);
    rf_h5_set_text(self->file, "origin", profile->origin);
    rf_h5_set_integer(self->file, "ranks", (int64_t)self->summary->census.rank_count);
    rf_h5_set_real(self->file, "elapsed", self->summary->census.elapsed);
    rf_h5_set_integer(self->file, "complete", self->summary->complete);
    rf_h5_set_text(self->file, "tree_kind", rf_tree_kind_name(profile->tree_kind));
    rf_h5_set_text(self->file, "overhead_method",
                   rf_overhead_method_name(profile->overhead.method));
    rf_h5_set_real(self->file, "overhead_full", profile->overhead.full);
    rf_h5_set_real(self->file, "overhead_inside", profile->overhead.inside);
    rf_h5_set_real(self->file, "overhead_removed", profile->overhead.removed);
    rf_h5_set_real(self->file, "overhead_clamped", profile->overhead.clamped);
    rf_h5_set_text(self->file, "generator", "rankfold " RANKFOLD_VERSION);
    rf_h5_set_text(self->file, "command", self->summary->command);
}

static rf_h5_axis write_and_release(const writer *self, rf_table table)
{
    rf_h5_axis rows = rf_h5_write_table(self->file, &table);

    rf_table_release(&table);
    return rows;
}

static void write_unless_empty(const writer *self, rf_table table)
{
    if (rf_comm_any(self->comm, table.cell_count > 0)) {
        rf_h5_write_table(self->file, &table);
    }
    rf_table_release(&table);
}

static rf_h5_axis add_metric_axis(const writer *self)
{
    const rf_metrics *metrics = &self->summary->profile.metrics;
    rf_table names = rf_table_create("", &(rf_column){"metric", RF_COLUMN_TEXT}, 1);

    for (size_t i = 0; rf_comm_is_first(self->comm) && i < metrics->count; i++) {
        rf_table_put_text(&names, metrics->items[i].name);
    }
    rf_h5_axis axis = rf_h5_add_labelled_axis(self->file, &names);

    rf_table_release(&names);
    return axis;
}

typedef struct {
    const rf_statistics *statistics;
    size_t own_rows;
    bool is_exclusive;
    size_t offset; /* in rf_spread */
} statistic;

static void fill_statistic(const void *source, size_t metric, void *values)
{
    const statistic *wanted = source;

    for (size_t row = 0; row < wanted->own_rows; row++) {
        const rf_spread *spread =
            rf_inclusive_of(wanted->statistics, row, metric) + wanted->is_exclusive;

        memcpy((double *)values + row, (const char *)spread + wanted->offset, sizeof(double));
    }
}

/* `statistics` starts at this process's first row. */
static void write_statistics(const writer *self, rf_table table, const rf_statistics *statistics)
{
    static const struct {
        const char *name;
        size_t offset;
        rf_h5_type type;
    } fields[] = {
        {"sum", offsetof(rf_spread, sum), RF_H5_REAL},
        {"mean", offsetof(rf_spread, mean), RF_H5_REAL},
        {"std", offsetof(rf_spread, std), RF_H5_REAL},
        {"min", offsetof(rf_spread, min), RF_H5_REAL},
        {"q1", offsetof(rf_spread, q1), RF_H5_REAL},
        {"median", offsetof(rf_spread, median), RF_H5_REAL},
        {"q3", offsetof(rf_spread, q3), RF_H5_REAL},
        {"max", offsetof(rf_spread, max), RF_H5_REAL},
        {"max_location", offsetof(rf_spread, max_location), RF_H5_INT64},
        {"mean_all", offsetof(rf_spread, mean_all), RF_H5_REAL},
    };
    size_t own_rows = rf_table_row_count(&table);
    rf_h5_axis rows = write_and_release(self, table);
    rf_h5_axis metrics = add_metric_axis(self);

    for (int is_exclusive = 0; is_exclusive <= 1; is_exclusive++) {
        for (size_t i = 0; i < RF_COUNT_OF(fields); i++) {
            statistic source = {statistics, own_rows, is_exclusive, fields[i].offset};
            char *name =
                rf_text_format("%s_%s", is_exclusive ? "exclusive" : "inclusive", fields[i].name);
            const char *unit = fields[i].type == RF_H5_REAL ? self->unit : NULL;

            rf_h5_write_array(
                self->file,
                &(rf_h5_array){
                    name, fields[i].type, unit, {metrics, rows}, 2, fill_statistic, &source});
            free(name);
        }
    }
}

static void write_regions(const writer *self)
{
    const rf_summary *summary = self->summary;
    rf_share own =
        rf_summary_rows_of(self->comm, rf_comm_process(self->comm), summary->profile.regions.count);
    rf_statistics statistics = summary->regions;

    statistics.spreads = rf_inclusive_of(&statistics, own.first, 0);
    write_statistics(self, rf_regions_table(self->comm, summary), &statistics);
}

/* `rows` has one for each node, on the first process. Returns this process's. */
static void *scatter_nodes(const writer *self, void *rows, size_t row_bytes, rf_buffer *received)
{
    const rf_comm *comm = self->comm;

    for (size_t process = 1; process < rf_comm_size(comm); process++) {
        rf_share share = rf_summary_rows_of(comm, process, self->summary->profile.tree.count);
        size_t bytes = (share.end - share.first) * row_bytes;

        if (bytes > 0 && rf_comm_is_first(comm)) {
            rf_comm_send(comm, process, (rf_span){(char *)rows + share.first * row_bytes, bytes});
        } else if (bytes > 0 && process == rf_comm_process(comm)) {
            rf_comm_receive(comm, 0, received);
        }
    }
    return rf_comm_is_first(comm) ? rows : received->data;
}

static void write_tree(const writer *self)
{
    rf_statistics own = self->summary->tree;
    rf_buffer sums = {0};
    rf_buffer spreads = {0};

    own.sums = scatter_nodes(self, own.sums, sizeof *own.sums, &sums);
    own.spreads =
        scatter_nodes(self, own.spreads, 2 * own.metric_count * sizeof *own.spreads, &spreads);
    write_statistics(self, rf_tree_table(self->comm, self->summary, own.sums), &own);
    rf_buffer_release(&sums);
    rf_buffer_release(&spreads);
}

/* One column of /regions/values or /tree/values. */
typedef struct {
    const rf_profile *profile;
    bool is_tree;
    size_t cell;          /* of the first plane; each further metric's is two on */
    uint64_t first_entry; /* of this process */
    bool starts_file;
} value_column;

static const rf_values *values_of(const value_column *column, size_t location)
{
    const rf_location *found = &column->profile->locations[location];

    return column->is_tree ? &found->tree : &found->flat;
}

static void fill_cells(const void *source, size_t metric, void *values)
{
    const value_column *column = source;
    size_t cell = column->cell + 2 * metric;
    double *out = values;

    for (size_t i = 0; i < column->profile->location_count; i++) {
        const rf_values *from = values_of(column, i);
        size_t width = rf_values_width(from);

        for (size_t entry = 0; entry < from->count; entry++) {
            *out++ = cell < width ? from->cells[entry * width + cell] : 0;
        }
    }
}

static void fill_locations(const void *source, size_t plane, void *values)
{
    const value_column *column = source;
    int32_t *out = values;

    (void)plane;
    for (size_t i = 0; i < column->profile->location_count; i++) {
        for (size_t left = values_of(column, i)->count; left > 0; left--) {
            *out++ = (int32_t)(column->profile->first_location + i);
        }
    }
}

static void fill_indices(const void *source, size_t plane, void *values)
{
    const value_column *column = source;
    uint32_t *out = values;

    (void)plane;
    for (size_t i = 0; i < column->profile->location_count; i++) {
        const rf_values *from = values_of(column, i);

        for (size_t entry = 0; entry < from->count; entry++) {
            *out++ = from->index[entry];
        }
    }
}

static void fill_pointers(const void *source, size_t plane, void *values)
{
    const value_column *column = source;
    uint64_t end = column->first_entry;
    uint64_t *out = values;

    (void)plane;
    if (column->starts_file) {
        *out++ = 0;
    }
    for (size_t i = 0; i < column->profile->location_count; i++) {
        end += values_of(column, i)->count;
        *out++ = end;
    }
}

static void write_cells(const writer *self, value_column column, const char *name, size_t cell,
                        rf_h5_array array)
{
    column.cell = cell;
    array.name = name;
    array.type = RF_H5_REAL;
    array.source = &column;
    rf_h5_write_array(self->file, &array);
}

static void write_values(const writer *self, const char *group, bool is_tree)
{
    const rf_profile *profile = &self->summary->profile;
    value_column column = {profile, is_tree, 0, 0, rf_comm_is_first(self->comm)};
    size_t entries = 0;
    bool has_overhead = false;

    for (size_t i = 0; i < profile->location_count; i++) {
        entries += values_of(&column, i)->count;
        has_overhead |= values_of(&column, i)->has_overhead;
    }
    uint64_t *offsets = rf_comm_offsets(self->comm, entries);

    column.first_entry = offsets[rf_comm_process(self->comm)];
    free(offsets);
    rf_h5_begin_group(self->file, group);

    rf_h5_axis rows = rf_h5_add_axis(self->file, "row", entries);
    rf_h5_axis metrics = add_metric_axis(self);
    rf_h5_axis pointers =
        rf_h5_add_axis(self->file, "ptr", profile->location_count + column.starts_file);
    rf_h5_array numbers = {"location", RF_H5_INT32, NULL, {rows}, 1, fill_locations, &column};
    rf_h5_array counts = {.axes = {rows}, .axis_count = 1, .fill = fill_cells};
    rf_h5_array measured = {
        .unit = self->unit, .axes = {metrics, rows}, .axis_count = 2, .fill = fill_cells};
    rf_h5_array overhead = {.unit = "s", .axes = {rows}, .axis_count = 1};

    overhead.fill = rf_comm_any(self->comm, has_overhead) ? fill_cells : NULL;
    rf_h5_write_array(self->file, &numbers);
    numbers.name = "index";
    numbers.fill = fill_indices;
    rf_h5_write_array(self->file, &numbers);
    write_cells(self, column, "calls", RF_CALLS, counts);
    write_cells(self, column, "child_calls", RF_CHILD_CALLS, counts);
    write_cells(self, column, "inclusive", RF_INCLUSIVE(0), measured);
    write_cells(self, column, "exclusive", RF_EXCLUSIVE(0), measured);
    write_cells(self, column, "inclusive_overhead", RF_INCLUSIVE(profile->metrics.count), overhead);
    write_cells(self, column, "exclusive_overhead", RF_EXCLUSIVE(profile->metrics.count), overhead);
    rf_h5_write_array(
        self->file,
        &(rf_h5_array){"indptr", RF_H5_INT64, NULL, {pointers}, 1, fill_pointers, &column});
}

typedef struct {
    const rf_profile *profile;
    const uint32_t *regions;
    size_t region_count;
    bool is_exclusive;
} top_regions;

static void fill_top(const void *source, size_t plane, void *values)
{
    const top_regions *top = source;
    size_t cell = RF_INCLUSIVE(plane / top->region_count) + top->is_exclusive;
    uint32_t region = top->regions[plane % top->region_count];

    for (size_t i = 0; i < top->profile->location_count; i++) {
        const double *cells = rf_values_find(&top->profile->locations[i].flat, region);

        ((double *)values)[i] = cells ? cells[cell] : NAN;
    }
}

static void write_top_regions(const writer *self)
{
    static const rf_column columns[] = {{"region", RF_COLUMN_INTEGER}, {"name", RF_COLUMN_TEXT}};
    const rf_profile *profile = &self->summary->profile;
    uint32_t *heaviest = rf_summary_heaviest(self->summary, 0);
    top_regions top = {profile, heaviest, RF_MIN(TOP_REGIONS, profile->regions.count), false};
    rf_table labels = rf_table_create("", columns, RF_COUNT_OF(columns));

    for (size_t i = 0; rf_comm_is_first(self->comm) && i < top.region_count; i++) {
        rf_table_put_id(&labels, heaviest[i]);
        rf_table_put_text(&labels, profile->regions.items[heaviest[i]].name);
    }
    rf_h5_begin_group(self->file, "regions/top");
    rf_h5_array array = {"inclusive", RF_H5_REAL, self->unit, {0}, 3, fill_top, &top};

    array.axes[0] = add_metric_axis(self);
    array.axes[1] = rf_h5_add_labelled_axis(self->file, &labels);
    array.axes[2] = rf_h5_add_axis(self->file, "location", profile->location_count);
    rf_h5_write_array(self->file, &array);
    array.name = "exclusive";
    top.is_exclusive = true;
    rf_h5_write_array(self->file, &array);
    rf_table_release(&labels);
    free(heaviest);
}

static const char *common_unit(const rf_metrics *metrics)
{
    for (size_t i = 1; i < metrics->count; i++) {
        if (strcmp(metrics->items[i].unit, metrics->items[0].unit) != 0) {
            return NULL;
        }
    }
    return metrics->items[0].unit;
}

bool rf_summary_write(const rf_context *context, const rf_summary *summary, const char *path,
                      rf_error *error)
{
    const rf_comm *comm = context->comm;
    writer self = {comm, summary, rf_h5_create(comm, path), common_unit(&summary->profile.metrics)};

    write_attributes(&self);
    write_and_release(&self, rf_metrics_table(comm, summary));
    write_and_release(&self, rf_locations_table(comm, summary));
    write_regions(&self);
    write_values(&self, "regions/values", false);
    write_top_regions(&self);
    write_tree(&self);
    write_values(&self, "tree/values", true);
    write_and_release(&self, rf_clusters_table(comm, summary));
    write_and_release(&self, rf_features_table(comm, summary));
    if (summary->profile.has_messages) {
        write_and_release(&self, rf_messages_table(comm, summary));
    }
    rf_write_course(comm, self.file, summary);
    write_unless_empty(&self, rf_counters_table(comm, summary));
    write_unless_empty(&self, rf_samples_table(comm, summary));
    write_and_release(&self, rf_inputs_table(comm, summary));
    write_and_release(&self, rf_metadata_table(comm, summary));
    return rf_h5_finish(self.file, error);
}
