#include "pipeline/job/digest.h"

#include "base/memory.h"
#include "formats/summary/h5_reader.h"

const char *const rf_digest_statistics[RF_DIGEST_STATISTICS] = {
    "inclusive_sum", "inclusive_mean", "inclusive_max",
    "exclusive_sum", "exclusive_mean", "exclusive_max",
};

static const rf_column metric_columns[] = {{"name", RF_COLUMN_TEXT}, {"unit", RF_COLUMN_TEXT}};
static const rf_column parameter_columns[] = {{"key", RF_COLUMN_TEXT}, {"value", RF_COLUMN_TEXT}};
static const rf_column region_columns[] = {
    {"name", RF_COLUMN_TEXT},        {"module", RF_COLUMN_TEXT}, {"group", RF_COLUMN_TEXT},
    {"additive", RF_COLUMN_INTEGER}, {"calls", RF_COLUMN_REAL},
};

static int64_t integer_attribute(rf_h5_reader *file, const char *name)
{
    double value = rf_h5_number_attribute(file, name);

    return value >= 0 && value <= INT32_MAX ? (int64_t)value : -1;
}

static rf_run_size read_size(rf_h5_reader *file)
{
    rf_table inputs = rf_h5_read_table(file, "inputs", &(rf_column){"bytes", RF_COLUMN_INTEGER}, 1);
    uint64_t bytes = 0;

    for (size_t i = 0; i < inputs.cell_count; i++) {
        bytes += (uint64_t)RF_MAX(inputs.cells[i].integer, 0);
    }
    rf_table_release(&inputs);
    return (rf_run_size){
        .ranks = integer_attribute(file, "ranks"),
        .locations = (int64_t)rf_h5_row_count(file, "locations"),
        .bytes = (int64_t)bytes,
        .complete = integer_attribute(file, "complete"),
        .elapsed = rf_h5_number_attribute(file, "elapsed"),
    };
}

/* The settings of the whole run come first, before those of each location. */
static rf_share common_settings(rf_h5_reader *file)
{
    rf_table places =
        rf_h5_read_table(file, "metadata", &(rf_column){"location", RF_COLUMN_INTEGER}, 1);
    rf_share rows = {0, 0};

    while (rows.end < places.cell_count && places.cells[rows.end].integer < 0) {
        rows.end++;
    }
    rf_table_release(&places);
    return rows;
}

/* Releases the table, and returns its number of rows. */
static size_t pack_table(rf_table table, rf_buffer *packed)
{
    size_t count = rf_table_row_count(&table);
    rf_buffer rows = {0};

    rf_table_pack_rows(&table, &rows);
    rf_pack_span(packed, rf_buffer_span(&rows));
    rf_buffer_release(&rows);
    rf_table_release(&table);
    return count;
}

bool rf_run_digest_read(const char *path, rf_buffer *packed, rf_error *error)
{
    rf_h5_reader *file = rf_h5_open(path);
    rf_run_size size = read_size(file);

    rf_buffer_append(packed, &size, sizeof size);
    size_t metric_count = pack_table(
        rf_h5_read_table(file, "metrics", metric_columns, RF_COUNT_OF(metric_columns)), packed);
    size_t region_count = pack_table(
        rf_h5_read_table(file, "regions", region_columns, RF_COUNT_OF(region_columns)), packed);
    rf_cell *cells = rf_allocate(region_count, sizeof *cells);

    pack_table(rf_h5_read_rows(file, "metadata", parameter_columns, RF_COUNT_OF(parameter_columns),
                               common_settings(file)),
               packed);
    for (size_t i = 0; i < RF_DIGEST_STATISTICS * metric_count && rf_h5_check(file, error); i++) {
        rf_column column = {rf_digest_statistics[i / metric_count], RF_COLUMN_REAL};

        rf_h5_read_cells(file, "regions", column, i % metric_count, (rf_share){0, region_count},
                         cells);
        rf_buffer_append(packed, cells, region_count * sizeof *cells);
    }
    bool ok = rf_h5_check(file, error);

    free(cells);
    rf_h5_close(file);
    return ok;
}

static rf_table unpack_table(rf_span *packed, const rf_column *columns, size_t column_count)
{
    rf_table table = rf_table_create("", columns, column_count);

    rf_table_append_rows(&table, rf_unpack_span(packed));
    return table;
}

rf_run_digest rf_run_digest_unpack(rf_span *packed)
{
    rf_run_digest digest;

    rf_unpack(packed, &digest.size, sizeof digest.size);
    digest.metrics = unpack_table(packed, metric_columns, RF_COUNT_OF(metric_columns));
    digest.regions = unpack_table(packed, region_columns, RF_COUNT_OF(region_columns));
    digest.parameters = unpack_table(packed, parameter_columns, RF_COUNT_OF(parameter_columns));

    size_t count = RF_DIGEST_STATISTICS * rf_table_row_count(&digest.metrics) *
                   rf_table_row_count(&digest.regions);

    digest.values = rf_allocate(count, sizeof *digest.values);
    rf_unpack(packed, digest.values, count * sizeof *digest.values);
    return digest;
}

void rf_run_digest_release(rf_run_digest *digest)
{
    rf_table_release(&digest->metrics);
    rf_table_release(&digest->regions);
    rf_table_release(&digest->parameters);
    free(digest->values);
    *digest = (rf_run_digest){0};
}
