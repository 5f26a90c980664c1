#include "formats/summary/records.h"

#include "formats/summary/chunks.h"

rf_records rf_records_open(rf_h5_reader *file, const rf_schema *schema, rf_partition rows)
{
    return (rf_records){
        .file = file,
        .schema = schema,
        .unread = rows,
        .chunk_length = RF_MAX(rf_chunk_length(rf_h5_row_count(file, schema->name)), 1),
        .columns = rf_allocate_zeroed(schema->field_count, sizeof(rf_table)),
    };
}

rf_records rf_records_open_all(rf_h5_reader *file, const rf_schema *schema)
{
    return rf_records_open(file, schema, (rf_partition){0, rf_h5_row_count(file, schema->name)});
}

static bool is_to_be_read(const rf_records *self, const rf_field *field)
{
    char *path = rf_text_format("%s/%s", self->schema->name, field->name);
    bool is_wanted =
        !field->is_derived && (!field->is_optional || rf_h5_has_group(self->file, path));

    free(path);
    return is_wanted;
}

static void read_chunk(rf_records *self)
{
    size_t first = self->unread.first;
    size_t end = RF_MIN((first / self->chunk_length + 1) * self->chunk_length, self->unread.end);

    self->next_row = 0;
    self->row_count = first < end && !rf_h5_has_fault(self->file) ? end - first : 0;
    self->unread.first += self->row_count;
    for (size_t i = 0; i < self->schema->field_count; i++) {
        const rf_field *field = &self->schema->fields[i];
        rf_column column = rf_field_column(field);

        rf_table_release(&self->columns[i]);
        if (self->row_count > 0 && is_to_be_read(self, field)) {
            self->columns[i] = rf_h5_read_rows(self->file, self->schema->name, &column, 1,
                                               (rf_partition){first, end});
        }
    }
}

static bool fill_record(rf_records *self, void *record)
{
    bool fits = true;

    memset(record, 0, self->schema->record_bytes);
    for (size_t i = 0; i < self->schema->field_count; i++) {
        const rf_field *field = &self->schema->fields[i];
        const rf_table *column = &self->columns[i];

        fits &= rf_field_set(
            field, column->cell_count > 0 ? column->cells[self->next_row] : field->fallback,
            record);
    }
    self->next_row++;
    return rf_records_require(self, fits);
}

bool rf_records_next(rf_records *records, void *record)
{
    if (records->next_row == records->row_count) {
        read_chunk(records);
    }
    if (records->row_count > 0 && fill_record(records, record)) {
        return true;
    }
    for (size_t i = 0; i < records->schema->field_count; i++) {
        rf_table_release(&records->columns[i]);
    }
    free(records->columns);
    records->columns = NULL;
    return false;
}

bool rf_records_require(const rf_records *records, bool condition)
{
    return rf_h5_require(records->file, condition, records->schema->name);
}

/* Bisects until the rest is short enough to be read at once. */
static size_t count_rows_before(rf_h5_reader *file, const char *group, int64_t location)
{
    enum { SHORT_RANGE = 4096 };
    static const rf_column column = {"location", RF_COLUMN_INTEGER};
    rf_partition range = {0, rf_h5_row_count(file, group)};
    rf_cell cells[SHORT_RANGE];

    while (range.end - range.first > SHORT_RANGE) {
        size_t middle = (range.first + range.end) / 2;

        rf_h5_read_cells(file, group, column, 0, (rf_partition){middle, middle + 1}, cells);
        *(cells[0].integer < location ? &range.first : &range.end) = middle;
    }
    size_t count = range.first;

    rf_h5_read_cells(file, group, column, 0, range, cells);
    for (size_t i = 0; i < range.end - range.first; i++) {
        count += cells[i].integer < location;
    }
    return count;
}

rf_partition rf_records_of_locations(rf_h5_reader *file, const rf_schema *schema, int64_t first,
                                     int64_t end)
{
    return (rf_partition){first < 0 ? 0 : count_rows_before(file, schema->name, first),
                          count_rows_before(file, schema->name, end)};
}
