#include "pipeline/job/index.h"

#include "base/memory.h"
#include "base/number.h"
#include "base/stop.h"
#include "formats/summary/h5_writer.h"
#include "parallel/share.h"
#include "pipeline/job/digest.h"
#include "pipeline/target.h"

#include <math.h>

#define INDEX_FORMAT_NAME "rankfold-index"
enum { INDEX_FORMAT_VERSION = 1 };

typedef struct {
    const char *name;
    const char *summary;
    rf_run_digest digest;
    uint32_t *regions; /* the batch's id of each of its own */
} indexed_run;

typedef struct {
    indexed_run *runs;
    size_t run_count;
    rf_metrics metrics;
    rf_regions regions;
} batch;

static void add_definitions(batch *self, indexed_run *run)
{
    const rf_run_digest *digest = &run->digest;
    size_t region_count = rf_table_row_count(&digest->regions);

    for (size_t i = 0; i < rf_table_row_count(&digest->metrics); i++) {
        const rf_cell *row = rf_table_row(&digest->metrics, i);

        rf_metrics_add(&self->metrics, rf_span_of(row[RF_DIGEST_NAME].text),
                       row[RF_DIGEST_UNIT].text, RF_METRIC_TOTAL);
    }
    run->regions = rf_allocate_ids(region_count);
    for (size_t i = 0; i < region_count; i++) {
        const rf_cell *row = rf_table_row(&digest->regions, i);
        rf_region region = {
            .name = row[RF_DIGEST_NAME].text,
            .module = row[RF_DIGEST_MODULE].text,
            .group = row[RF_DIGEST_GROUP].text,
            .file = "",
            .line = -1,
            .additive = row[RF_DIGEST_ADDITIVE].integer != 0,
        };

        run->regions[i] = rf_regions_import(&self->regions, &region);
    }
}

/* The position of the first value of an option. Those of the other runs follow it. */
static const rf_setting *values_of(const rf_arguments *arguments, const char *key)
{
    const rf_setting *option = arguments->options.items;

    while (strcmp(option->key, key) != 0) {
        option++;
    }
    return option;
}

static batch unpack_batch(const rf_arguments *arguments, rf_span packed)
{
    batch self = {rf_allocate(arguments->operand_count, sizeof *self.runs),
                  arguments->operand_count};
    const rf_setting *names = values_of(arguments, "name");
    const rf_setting *summaries = values_of(arguments, "summary");

    for (size_t i = 0; i < self.run_count; i++) {
        self.runs[i] =
            (indexed_run){names[i].value, summaries[i].value, rf_run_digest_unpack(&packed)};
        add_definitions(&self, &self.runs[i]);
    }
    uint32_t *new_ids = rf_regions_sort(&self.regions, NULL);

    for (indexed_run *run = self.runs; run < self.runs + self.run_count; run++) {
        for (size_t i = 0; i < rf_table_row_count(&run->digest.regions); i++) {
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
        rf_run_digest_release(&self->runs[i].digest);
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
    static const rf_column columns[] = {
        {"name", RF_COLUMN_TEXT},         {"summary", RF_COLUMN_TEXT},
        {"ranks", RF_COLUMN_INTEGER},     {"locations", RF_COLUMN_INTEGER},
        {"elapsed", RF_COLUMN_REAL, "s"}, {"bytes", RF_COLUMN_INTEGER, "B"},
        {"complete", RF_COLUMN_INTEGER},
    };
    rf_table table = rf_table_create("runs", columns, RF_COUNT_OF(columns));

    for (const indexed_run *run = self->runs; run < self->runs + self->run_count; run++) {
        rf_table_put_text(&table, run->name);
        rf_table_put_text(&table, run->summary);
        rf_table_put_integer(&table, run->digest.size.ranks);
        rf_table_put_integer(&table, run->digest.size.locations);
        rf_table_put_real(&table, run->digest.size.elapsed);
        rf_table_put_integer(&table, run->digest.size.bytes);
        rf_table_put_integer(&table, run->digest.size.complete);
    }
    write_and_release(file, &table);
}

static void write_metrics(const batch *self, rf_h5_writer *file)
{
    static const rf_column columns[] = {{"name", RF_COLUMN_TEXT}, {"unit", RF_COLUMN_TEXT}};
    rf_table table = rf_table_create("metrics", columns, RF_COUNT_OF(columns));

    for (size_t i = 0; i < self->metrics.count; i++) {
        rf_table_put_text(&table, self->metrics.items[i].name);
        rf_table_put_text(&table, self->metrics.items[i].unit);
    }
    write_and_release(file, &table);
}

static void write_parameters(const batch *self, rf_h5_writer *file)
{
    static const rf_column columns[] = {
        {"run", RF_COLUMN_INTEGER},
        {"key", RF_COLUMN_TEXT},
        {"value", RF_COLUMN_TEXT},
        {"number", RF_COLUMN_REAL},
    };
    rf_table table = rf_table_create("parameters", columns, RF_COUNT_OF(columns));

    for (size_t run = 0; run < self->run_count; run++) {
        const rf_table *parameters = &self->runs[run].digest.parameters;

        for (size_t i = 0; i < rf_table_row_count(parameters); i++) {
            const rf_cell *row = rf_table_row(parameters, i);
            double number;
            bool is_number = rf_parse_real(rf_span_of(row[RF_DIGEST_VALUE].text), &number);

            rf_table_put_size(&table, run);
            rf_table_put_text(&table, row[RF_DIGEST_KEY].text);
            rf_table_put_text(&table, row[RF_DIGEST_VALUE].text);
            rf_table_put_real(&table, is_number ? number : NAN);
        }
    }
    write_and_release(file, &table);
}

typedef struct {
    const batch *batch;
    size_t statistic;
} array_source;

static void fill_unknown(rf_share part, double *values)
{
    for (size_t i = 0; i < part.end - part.first; i++) {
        values[i] = NAN;
    }
}

static void place(rf_share part, uint32_t region, double value, double *values)
{
    if (region >= part.first && region < part.end) {
        values[region - part.first] = value;
    }
}

static void fill_calls(const void *source, size_t plane, rf_share part, void *values)
{
    const batch *self = source;
    const indexed_run *run = &self->runs[plane];

    fill_unknown(part, values);
    for (size_t i = 0; i < rf_table_row_count(&run->digest.regions); i++) {
        place(part, run->regions[i], rf_table_row(&run->digest.regions, i)[RF_DIGEST_CALLS].real,
              values);
    }
}

static void fill_statistic(const void *source, size_t plane, rf_share part, void *values)
{
    const array_source *from = source;
    const batch *self = from->batch;
    const char *wanted = self->metrics.items[plane / self->run_count].name;
    const indexed_run *run = &self->runs[plane % self->run_count];
    size_t metric_count = rf_table_row_count(&run->digest.metrics);
    size_t region_count = rf_table_row_count(&run->digest.regions);

    fill_unknown(part, values);
    for (size_t metric = 0; metric < metric_count; metric++) {
        const char *name = rf_table_row(&run->digest.metrics, metric)[RF_DIGEST_NAME].text;
        const rf_cell *cells =
            run->digest.values + (from->statistic * metric_count + metric) * region_count;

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
    static const rf_column columns[] = {
        {"name", RF_COLUMN_TEXT},
        {"module", RF_COLUMN_TEXT},
        {"group", RF_COLUMN_TEXT},
        {"additive", RF_COLUMN_INTEGER},
    };
    rf_table table = rf_table_create("regions", columns, RF_COUNT_OF(columns));

    for (size_t i = 0; i < self->regions.count; i++) {
        rf_table_put_text(&table, self->regions.items[i].name);
        rf_table_put_text(&table, self->regions.items[i].module);
        rf_table_put_text(&table, self->regions.items[i].group);
        rf_table_put_integer(&table, self->regions.items[i].additive);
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
    for (size_t i = 0; i < RF_DIGEST_STATISTICS; i++) {
        rf_h5_array statistic = {
            .name = rf_digest_statistics[i],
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
static bool write_index(const rf_arguments *arguments, rf_span digests, const char *path,
                        rf_error *error)
{
    rf_comm *alone = rf_comm_create_single();
    rf_h5_writer *file = rf_h5_create(alone, path);
    batch self = unpack_batch(arguments, digests);

    rf_h5_set_text(file, "format", INDEX_FORMAT_NAME);
    rf_h5_set_integer(file, "format_version", INDEX_FORMAT_VERSION);
    rf_h5_set_text(file, "job_name", rf_argument(arguments, "job"));
    rf_h5_set_text(file, "generator", "rankfold " RANKFOLD_VERSION);
    write_runs(&self, file);
    write_metrics(&self, file);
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
    rf_share own = rf_share_evenly(comm, arguments->operand_count);
    rf_buffer digests = {0};
    rf_target target;
    bool ok = true;

    if (!rf_target_begin(comm, output, RF_OUTPUT_FILE, NULL, &target, error)) {
        return false;
    }
    for (size_t i = own.first; ok && i < own.end; i++) {
        ok = rf_may_continue(error) && rf_run_digest_read(arguments->operands[i], &digests, error);
    }
    ok = rf_comm_agree(comm, ok, error);
    if (ok) {
        rf_comm_gather(comm, &digests);
        ok = !rf_comm_is_first(comm) ||
             write_index(arguments, rf_buffer_span(&digests), target.temporary, error);
    }
    rf_buffer_release(&digests);
    return rf_target_finish(comm, &target, ok, error);
}

/* As a command, the index is planned, locked and resumed like any other step. */
static const rf_option index_options[] = {
    {"output", "PATH"}, {"job", "NAME"}, {"name", "RUN"}, {"summary", "PATH"}, {NULL},
};

static const rf_command index_command = {
    .name = "index",
    .operands = "RUN.h5...",
    .option_groups = (const rf_option *const[]){index_options, NULL},
    .least_operands = 1,
    .run = make_index,
};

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

void rf_job_add_index_step(rf_job *job)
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
