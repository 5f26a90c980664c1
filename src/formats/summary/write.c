#include "formats/summary/summary_format.h"

#include "base/memory.h"
#include "formats/summary/h5_writer.h"
#include "formats/summary/rank_tables.h"
#include "formats/summary/rows.h"
#include "formats/summary/tables.h"
#include "formats/summary/trace_stats.h"
#include "formats/summary/values_write.h"
#include "model/summary_schema.h"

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
    rf_h5_set_integer(self->file, "ranks", (int64_t)self->summary->location_table.rank_count);
    rf_h5_set_real(self->file, "elapsed", self->summary->location_table.elapsed);
    rf_h5_set_integer(self->file, "complete", self->summary->complete);
    rf_h5_set_text(self->file, "tree_kind", rf_tree_kind_name(profile->tree_kind));
    rf_h5_set_text(self->file, "overhead_method",
                   rf_overhead_method_name(profile->overhead.method));
    rf_h5_set_real(self->file, "overhead_full", profile->overhead.full);
    rf_h5_set_real(self->file, "overhead_inside", profile->overhead.inside);
    rf_h5_set_real(self->file, "overhead_removed", profile->overhead.removed);
    rf_h5_set_real(self->file, "overhead_clamped", profile->overhead.clamped);
    rf_h5_set_real(self->file, "overhead_throttled", profile->overhead.throttled);
    rf_h5_set_integer(self->file, "waits_corrected", profile->trace_stats.has_corrected_waits);
    rf_h5_set_integer(self->file, "analysis_revision", RF_ANALYSIS_REVISION);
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

typedef struct {
    const rf_statistics *statistics;
    bool is_exclusive;
    size_t offset; /* in rf_distribution */
} statistic;

static void fill_statistic(const void *source, size_t metric, rf_partition part, void *values)
{
    const statistic *wanted = source;

    for (size_t row = part.first; row < part.end; row++) {
        const rf_distribution *distribution =
            rf_inclusive_of(wanted->statistics, row, metric) + wanted->is_exclusive;

        memcpy((double *)values + (row - part.first), (const char *)distribution + wanted->offset,
               sizeof(double));
    }
}

/* `statistics` starts at this process's first row. */
static void write_statistics(const writer *self, rf_table table, const rf_statistics *statistics)
{
    rf_h5_axis rows = write_and_release(self, table);
    rf_h5_axis metrics =
        rf_add_metric_axis(self->comm, self->file, &self->summary->profile.metrics);

    for (int is_exclusive = 0; is_exclusive <= 1; is_exclusive++) {
        for (size_t i = 0; i < rf_distribution_schema.field_count; i++) {
            const rf_field *field = &rf_distribution_schema.fields[i];
            statistic source = {statistics, is_exclusive, field->offset};
            char *name =
                rf_text_format("%s_%s", is_exclusive ? "exclusive" : "inclusive", field->name);
            rf_h5_array array = {
                .name = name,
                .type = field->type == RF_MEMBER_REAL ? RF_H5_REAL : RF_H5_INT64,
                .unit = field->has_metric_unit ? self->unit : NULL,
                .axes = {metrics, rows},
                .axis_count = 2,
                .fill = fill_statistic,
                .source = &source,
            };

            rf_h5_write_array(self->file, &array);
            free(name);
        }
    }
}

static void write_regions(const writer *self)
{
    const rf_summary *summary = self->summary;
    rf_partition own = rf_summary_own_rows(self->comm, summary->profile.regions.count);
    rf_statistics statistics = summary->regions;

    statistics.distributions = rf_inclusive_of(&statistics, own.first, 0);
    write_statistics(self, rf_regions_table(self->comm, summary), &statistics);
}

typedef struct {
    const rf_profile *profile;
    const uint32_t *regions;
    size_t region_count;
    bool is_exclusive;
} top_regions;

static void fill_top(const void *source, size_t plane, rf_partition part, void *values)
{
    const top_regions *top = source;
    size_t cell = RF_INCLUSIVE(plane / top->region_count) + top->is_exclusive;
    uint32_t region = top->regions[plane % top->region_count];

    for (size_t i = part.first; i < part.end; i++) {
        const double *cells = rf_values_find(&top->profile->locations[i].flat, region);

        ((double *)values)[i - part.first] = cells ? cells[cell] : NAN;
    }
}

static void write_top_regions(const writer *self)
{
    static const rf_column columns[] = {{"region", RF_COLUMN_INTEGER}, {"name", RF_COLUMN_TEXT}};
    const rf_profile *profile = &self->summary->profile;
    uint32_t *heaviest = rf_summary_heaviest(self->summary, TOP_REGIONS);
    top_regions top = {profile, heaviest, RF_MIN(TOP_REGIONS, profile->regions.count), false};
    rf_table labels = rf_table_create("", columns, RF_COUNT_OF(columns));

    for (size_t i = 0; rf_comm_is_root(self->comm) && i < top.region_count; i++) {
        rf_table_put_id(&labels, heaviest[i]);
        rf_table_put_text(&labels, profile->regions.items[heaviest[i]].name);
    }
    rf_h5_begin_group(self->file, "regions/top");
    rf_h5_array array = {"inclusive", RF_H5_REAL, self->unit, {0}, 3, fill_top, &top};

    array.axes[0] = rf_add_metric_axis(self->comm, self->file, &self->summary->profile.metrics);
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
    write_and_release(&self, rf_metrics_table(comm, &summary->profile.metrics));
    write_and_release(&self, rf_locations_table(comm, summary));
    write_regions(&self);
    rf_write_values(comm, self.file, &summary->profile, false, self.unit);
    write_top_regions(&self);
    write_statistics(&self, rf_tree_table(summary), &summary->tree);
    rf_write_values(comm, self.file, &summary->profile, true, self.unit);
    write_and_release(&self, rf_clusters_table(comm, summary));
    write_and_release(&self, rf_features_table(comm, summary));
    if (summary->profile.has_messages) {
        write_and_release(&self, rf_messages_table(comm, summary));
    }
    rf_write_trace_stats(comm, self.file, summary);
    rf_summary_write_rank_tables(comm, self.file, &summary->profile.by_rank);
    write_unless_empty(&self, rf_counters_table(comm, summary));
    write_unless_empty(&self, rf_samples_table(comm, summary));
    write_and_release(&self, rf_inputs_table(comm, summary));
    write_and_release(&self, rf_metadata_table(comm, summary));
    return rf_h5_finish(self.file, error);
}
