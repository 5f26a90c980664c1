#include "batch/index.h"

#include "base/memory.h"
#include "base/number.h"
#include "base/stop.h"
#include "batch/index_row.h"
#include "batch/index_runs.h"
#include "batch/index_schema.h"
#include "comm/partition.h"
#include "formats/summary/h5_writer.h"
#include "formats/summary/tables.h"
#include "model/summary_schema.h"
#include "output/target.h"

#include <math.h>

#define INDEX_FORMAT_NAME "rankfold-index"
enum { INDEX_FORMAT_VERSION = 1 };

typedef struct {
    const char *name;
    const char *summary;
    rf_index_row index_row;
    uint32_t *regions; /* the batch's id of each of its own */
} indexed_run;

typedef struct {
    indexed_run *runs;
    size_t run_count;
    rf_metrics metrics;
    rf_regions regions;
} batch;

static rf_metric metric_of(const rf_index_row *index_row, size_t row)
{
    rf_metric_record record;

    rf_schema_get(&rf_metrics_schema, rf_table_row(&index_row->metrics, row), &record);
    rf_metric_record_resolve(&record);
    return record.metric;
}

static void add_definitions(batch *self, indexed_run *run)
{
    const rf_index_row *index_row = &run->index_row;
    size_t region_count = rf_table_row_count(&index_row->regions);

    for (size_t i = 0; i < rf_table_row_count(&index_row->metrics); i++) {
        rf_metric metric = metric_of(index_row, i);

        rf_metrics_import(&self->metrics, &metric);
    }
    run->regions = rf_allocate_ids(region_count);
    for (size_t i = 0; i < region_count; i++) {
        rf_region_record record;

        rf_schema_get(&rf_regions_schema, rf_table_row(&index_row->regions, i), &record);
        run->regions[i] = rf_regions_import(&self->regions, &record.region);
    }
}

static batch unpack_batch(const rf_index_runs *runs, rf_span packed)
{
    batch self = {rf_allocate(runs->names.count, sizeof *self.runs), runs->names.count};

    for (size_t i = 0; i < self.run_count; i++) {
        self.runs[i] = (indexed_run){runs->names.items[i], runs->summaries.items[i],
                                     rf_index_row_unpack(&packed)};
        add_definitions(&self, &self.runs[i]);
    }
    uint32_t *new_ids = rf_regions_sort(&self.regions, NULL);

    for (indexed_run *run = self.runs; run < self.runs + self.run_count; run++) {
        for (size_t i = 0; i < rf_table_row_count(&run->index_row.regions); i++) {
            run->regions[i] = new_ids[run->regions[i]];
        }
    }
    rf_metrics_sort(&self.metrics);
    free(new_ids);
    return self;
}

static void release_batch(batch *self)
{
    for (size_t i = 0; i < self->run_count; i++) {
        rf_index_row_release(&self->runs[i].index_row);
        free(self->runs[i].regions);
    }
    free(self->runs);
    rf_metrics_release(&self->metrics);
    rf_regions_release(&self->regions);
}

static rf_h5_axis write_and_release(rf_h5_writer *file, rf_table *table)
{
    rf_h5_axis rows = rf_h5_write_table(file, table);

    rf_table_release(table);
    return rows;
}

static void write_runs(const batch *self, rf_h5_writer *file)
{
    rf_table table = rf_schema_create_table(&rf_index_runs_schema);

    for (const indexed_run *run = self->runs; run < self->runs + self->run_count; run++) {
        rf_index_run_record record = {run->name, run->summary, run->index_row.size};

        rf_schema_put(&rf_index_runs_schema, &record, &table);
    }
    write_and_release(file, &table);
}

static void write_parameters(const batch *self, rf_h5_writer *file)
{
    rf_table table = rf_schema_create_table(&rf_index_parameters_schema);

    for (size_t run = 0; run < self->run_count; run++) {
        const rf_table *parameters = &self->runs[run].index_row.parameters;

        for (size_t i = 0; i < rf_table_row_count(parameters); i++) {
            rf_setting_record record;
            double number;

            rf_schema_get(&rf_metadata_schema, rf_table_row(parameters, i), &record);
            bool is_number = rf_number_parse_real(rf_span_of(record.setting.value), &number);
            rf_index_parameter_record parameter = {(int64_t)run, record.setting,
                                                   is_number ? number : NAN};

            rf_schema_put(&rf_index_parameters_schema, &parameter, &table);
        }
    }
    write_and_release(file, &table);
}

typedef struct {
    const batch *batch;
    size_t statistic;
} array_source;

static void fill_unknown(rf_partition part, double *values)
{
    for (size_t i = 0; i < part.end - part.first; i++) {
        values[i] = NAN;
    }
}

static void place(rf_partition part, uint32_t region, double value, double *values)
{
    if (region >= part.first && region < part.end) {
        values[region - part.first] = value;
    }
}

static void fill_calls(const void *source, size_t plane, rf_partition part, void *values)
{
    const batch *self = source;
    const indexed_run *run = &self->runs[plane];

    fill_unknown(part, values);
    for (size_t i = 0; i < rf_table_row_count(&run->index_row.regions); i++) {
        place(part, run->regions[i], run->index_row.calls[i].real, values);
    }
}

static void fill_statistic(const void *source, size_t plane, rf_partition part, void *values)
{
    const array_source *from = source;
    const batch *self = from->batch;
    const char *wanted = self->metrics.items[plane / self->run_count].name;
    const indexed_run *run = &self->runs[plane % self->run_count];
    size_t metric_count = rf_table_row_count(&run->index_row.metrics);
    size_t region_count = rf_table_row_count(&run->index_row.regions);

    fill_unknown(part, values);
    for (size_t metric = 0; metric < metric_count; metric++) {
        const char *name = metric_of(&run->index_row, metric).name;
        const rf_cell *cells =
            run->index_row.values + (from->statistic * metric_count + metric) * region_count;

        if (strcmp(name, wanted) != 0) {
            continue;
        }
        for (size_t i = 0; i < region_count; i++) {
            place(part, run->regions[i], cells[i].real, values);
        }
    }
}

static rf_h5_axis write_region_names(const batch *self, rf_h5_writer *file)
{
    rf_table table = rf_schema_create_table(&rf_index_regions_schema);

    for (size_t i = 0; i < self->regions.count; i++) {
        rf_schema_put(&rf_index_regions_schema, &self->regions.items[i], &table);
    }
    return write_and_release(file, &table);
}

static void write_regions(const batch *self, rf_h5_writer *file)
{
    rf_table run_names = rf_table_create("", &(rf_column){"run", RF_COLUMN_TEXT}, 1);
    rf_table metric_names = rf_table_create("", &(rf_column){"metric", RF_COLUMN_TEXT}, 1);

    for (size_t i = 0; i < self->run_count; i++) {
        rf_table_put_text(&run_names, self->runs[i].name);
    }
    for (size_t i = 0; i < self->metrics.count; i++) {
        rf_table_put_text(&metric_names, self->metrics.items[i].name);
    }
    rf_h5_axis rows = write_region_names(self, file);
    rf_h5_axis runs = rf_h5_add_labelled_axis(file, &run_names);
    rf_h5_axis metrics = rf_h5_add_labelled_axis(file, &metric_names);
    rf_h5_array calls = {"calls", RF_H5_REAL, NULL, {runs, rows}, 2, fill_calls, self};

    rf_h5_write_array(file, &calls);
    for (size_t i = 0; i < RF_INDEX_ROW_STATISTICS; i++) {
        rf_h5_array statistic = {
            .name = rf_index_row_statistics[i],
            .type = RF_H5_REAL,
            .unit = self->metrics.count == 1 ? self->metrics.items[0].unit : NULL,
            .axes = {metrics, runs, rows},
            .axis_count = 3,
            .fill = fill_statistic,
            .source = &(array_source){self, i},
        };

        rf_h5_write_array(file, &statistic);
    }
    rf_table_release(&run_names);
    rf_table_release(&metric_names);
}

/* One process writes: the arrays have a short plane for each run, too little to share. */
static bool write_index(const rf_arguments *arguments, const rf_index_runs *runs,
                        rf_span index_rows, const char *path, rf_error *error)
{
    rf_comm *alone = rf_comm_create_single();
    rf_h5_writer *file = rf_h5_create(alone, path);
    batch self = unpack_batch(runs, index_rows);
    rf_table metrics = rf_metrics_table(alone, &self.metrics);

    rf_h5_set_text(file, "format", INDEX_FORMAT_NAME);
    rf_h5_set_integer(file, "format_version", INDEX_FORMAT_VERSION);
    rf_h5_set_text(file, "job_name", rf_argument(arguments, "job"));
    rf_h5_set_text(file, "generator", "rankfold " RANKFOLD_VERSION);
    write_runs(&self, file);
    write_and_release(file, &metrics);
    write_regions(&self, file);
    write_parameters(&self, file);
    bool ok = rf_h5_finish(file, error);

    release_batch(&self);
    rf_comm_destroy(alone);
    return ok;
}

static bool make_index(const rf_call *call, rf_error *error)
{
    const rf_comm *comm = call->context.comm;
    const rf_arguments *arguments = call->arguments;
    rf_output_request output = {rf_argument(arguments, "output"), true};
    rf_index_runs runs = {0};
    rf_buffer index_rows = {0};
    rf_target target;

    if (!rf_target_begin(comm, output, RF_OUTPUT_FILE, NULL, &target, error)) {
        return false;
    }
    bool ok = rf_index_runs_list(&call->context, arguments, &runs, error);
    rf_partition own = rf_partition_evenly(comm, runs.paths.count);

    for (size_t i = own.first; ok && i < own.end; i++) {
        ok = rf_stop_may_continue(error) &&
             rf_index_row_read(runs.paths.items[i], &index_rows, error);
    }
    ok = rf_comm_agree(comm, ok, error);
    if (ok) {
        rf_comm_gather(comm, &index_rows);
        ok = !rf_comm_is_root(comm) ||
             write_index(arguments, &runs, rf_buffer_span(&index_rows), target.temporary, error);
    }
    rf_buffer_release(&index_rows);
    rf_index_runs_release(&runs);
    return rf_target_finish(comm, &target, ok, error);
}

/* As a command, the index is planned, locked and resumed like any other step. */
static const rf_option index_options[] = {
    {"output", "PATH"}, {"job", "NAME"}, {"name", "RUN"}, {"summary", "PATH"}, {"force"}, {NULL},
};

static const rf_command index_command = {
    .name = "index",
    .operands = "RUN.h5...",
    .option_groups = (const rf_option *const[]){index_options, NULL},
    .min_operands = 1,
    .run = make_index,
};

bool rf_index_is_step(const rf_step *step)
{
    return step->command == &index_command;
}

static const char *find_summaries(const rf_job *job)
{
    for (size_t i = 0; i < job->run_step_count; i++) {
        const rf_step *step = &job->steps[i];
        const rf_step_value *output = rf_step_find(step, "output");
        const rf_step_value *to = rf_step_find(step, "to");

        if (output && (strcmp(step->command->name, "summarize") == 0 ||
                       (to && strcmp(to->text, "summary") == 0))) {
            return output->text;
        }
    }
    return NULL;
}

void rf_index_add_step(rf_job *job)
{
    const char *summaries = find_summaries(job);

    if (!summaries) {
        return;
    }
    const char *output = rf_job_adopt(job, rf_text_format("%s" RF_JOB_INDEX, job->name));
    rf_step *step = rf_job_add_step(job, &index_command, 0);

    rf_step_add(step, (rf_step_value){NULL, summaries, RF_VALUE_INPUT_PATH});
    rf_step_add(step, (rf_step_value){"name", RF_PLACE_OF_NAME});
    rf_step_add(step, (rf_step_value){"summary", summaries});
    rf_step_add(step, (rf_step_value){"job", job->name});
    rf_step_add(step, (rf_step_value){"output", output, RF_VALUE_OUTPUT_PATH});
}
