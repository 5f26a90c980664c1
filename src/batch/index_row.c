#include "batch/index_row.h"

#include "base/memory.h"
#include "formats/summary/records.h"
#include "model/summary_schema.h"

const char *const rf_index_row_statistics[RF_INDEX_ROW_STATISTICS] = {
    "inclusive_sum", "inclusive_mean", "inclusive_max",
    "exclusive_sum", "exclusive_mean", "exclusive_max",
};

static int64_t integer_attribute(rf_h5_reader *file, const char *name)
{
    double value = rf_h5_number_attribute(file, name);

    return value >= 0 && value <= INT32_MAX ? (int64_t)value : -1;
}

static rf_run_size read_size(rf_h5_reader *file)
{
    rf_records rows = rf_records_open_all(file, &rf_inputs_schema);
    rf_input_record record;
    uint64_t bytes = 0;

    while (rf_records_next(&rows, &record)) {
        bytes += (uint64_t)RF_MAX(record.input.bytes, 0);
    }
    return (rf_run_size){
        .ranks = integer_attribute(file, "ranks"),
        .locations = (int64_t)rf_h5_row_count(file, rf_locations_schema.name),
        .bytes = (int64_t)bytes,
        .complete = integer_attribute(file, "complete"),
        .elapsed = rf_h5_number_attribute(file, "elapsed"),
    };
}

/* Packs the records as the rows of a table, and returns their number. */
static size_t pack_records(rf_records records, rf_buffer *packed)
{
    rf_table table = rf_schema_create_table(records.schema);
    void *record = rf_allocate(1, records.schema->record_bytes);
    rf_buffer rows = {0};
    size_t count = 0;

    for (; rf_records_next(&records, record); count++) {
        rf_schema_put_copy(records.schema, record, &table);
    }
    rf_table_pack_rows(&table, &rows);
    rf_pack_span(packed, rf_buffer_span(&rows));
    rf_buffer_release(&rows);
    rf_table_release(&table);
    free(record);
    return count;
}

bool rf_index_row_read(const char *path, rf_buffer *packed, rf_error *error)
{
    rf_h5_reader *file = rf_h5_open(path);
    rf_run_size size = read_size(file);

    rf_buffer_append(packed, &size, sizeof size);
    size_t metric_count = pack_records(rf_records_open_all(file, &rf_metrics_schema), packed);
    size_t region_count = pack_records(rf_records_open_all(file, &rf_regions_schema), packed);
    rf_partition common_settings = rf_records_of_locations(file, &rf_metadata_schema, -1, 0);
    rf_cell *cells = rf_allocate(region_count, sizeof *cells);

    pack_records(rf_records_open(file, &rf_metadata_schema, common_settings), packed);
    rf_h5_read_cells(file, "regions", (rf_column){"calls", RF_COLUMN_REAL}, 0,
                     (rf_partition){0, region_count}, cells);
    rf_buffer_append(packed, cells, region_count * sizeof *cells);
    for (size_t i = 0; i < RF_INDEX_ROW_STATISTICS * metric_count && rf_h5_check(file, error);
         i++) {
        rf_column column = {rf_index_row_statistics[i / metric_count], RF_COLUMN_REAL};

        rf_h5_read_cells(file, "regions", column, i % metric_count, (rf_partition){0, region_count},
                         cells);
        rf_buffer_append(packed, cells, region_count * sizeof *cells);
    }
    bool ok = rf_h5_check(file, error);

    free(cells);
    rf_h5_close(file);
    return ok;
}

static rf_table unpack_table(rf_span *packed, const rf_schema *schema)
{
    rf_table table = rf_schema_create_table(schema);

    rf_table_append_rows(&table, rf_unpack_span(packed));
    return table;
}

rf_index_row rf_index_row_unpack(rf_span *packed)
{
    rf_index_row index_row;

    rf_unpack(packed, &index_row.size, sizeof index_row.size);
    index_row.metrics = unpack_table(packed, &rf_metrics_schema);
    index_row.regions = unpack_table(packed, &rf_regions_schema);
    index_row.parameters = unpack_table(packed, &rf_metadata_schema);

    size_t region_count = rf_table_row_count(&index_row.regions);
    size_t count = RF_INDEX_ROW_STATISTICS * rf_table_row_count(&index_row.metrics) * region_count;

    index_row.calls = rf_allocate(region_count, sizeof *index_row.calls);
    index_row.values = rf_allocate(count, sizeof *index_row.values);
    rf_unpack(packed, index_row.calls, region_count * sizeof *index_row.calls);
    rf_unpack(packed, index_row.values, count * sizeof *index_row.values);
    return index_row;
}

void rf_index_row_release(rf_index_row *index_row)
{
    rf_table_release(&index_row->metrics);
    rf_table_release(&index_row->regions);
    rf_table_release(&index_row->parameters);
    free(index_row->calls);
    free(index_row->values);
    *index_row = (rf_index_row){0};
}
