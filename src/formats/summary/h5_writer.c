#include "formats/summary/h5_writer.h"

#include "base/memory.h"
#include "formats/summary/chunk_writer.h"
#include "formats/summary/text_writer.h"

#include <assert.h>

enum { MAX_AXES = 8 };

typedef struct {
    uint64_t *offsets; /* where each process's positions start, then the length */
    hid_t scale;
} axis;

struct rf_h5_writer {
    const rf_comm *comm;
    rf_h5_file file;
    axis axes[MAX_AXES];
    size_t axis_count;
    rf_chunk_writer chunks;
};

rf_h5_writer *rf_h5_create(const rf_comm *comm, const char *path)
{
    rf_h5_writer *writer = rf_allocate_zeroed(1, sizeof *writer);

    writer->comm = comm;
    writer->chunks = (rf_chunk_writer){comm, &writer->file};
    if (rf_comm_is_root(comm)) {
        rf_h5_file_create(&writer->file, path);
    }
    return writer;
}

static void release_axes(rf_h5_writer *writer)
{
    for (size_t i = 0; i < writer->axis_count; i++) {
        free(writer->axes[i].offsets);
        rf_h5_file_close_dataset(&writer->file, writer->axes[i].scale);
    }
    writer->axis_count = 0;
}

bool rf_h5_finish(rf_h5_writer *writer, rf_error *error)
{
    release_axes(writer);
    bool ok = rf_comm_agree(writer->comm, rf_h5_file_close(&writer->file, error), error);

    rf_chunk_writer_release(&writer->chunks);
    free(writer);
    return ok;
}

void rf_h5_set_text(rf_h5_writer *writer, const char *name, const char *value)
{
    rf_h5_file_set_text(&writer->file, writer->file.file, name, value);
}

/* Naming a native type starts the library, which only the first process needs. */
static hid_t native_type(const rf_h5_writer *writer, rf_h5_type type)
{
    if (!writer->file.is_writing) {
        return H5I_INVALID_HID;
    }
    hid_t types[] = {
        [RF_H5_INT32] = H5T_NATIVE_INT32,
        [RF_H5_INT64] = H5T_NATIVE_INT64,
        [RF_H5_UINT64] = H5T_NATIVE_UINT64,
        [RF_H5_REAL] = H5T_NATIVE_DOUBLE,
    };
    return types[type];
}

void rf_h5_set_integer(rf_h5_writer *writer, const char *name, int64_t value)
{
    rf_h5_file_set(&writer->file, writer->file.file, name, native_type(writer, RF_H5_INT64),
                   &value);
}

void rf_h5_set_real(rf_h5_writer *writer, const char *name, double value)
{
    rf_h5_file_set(&writer->file, writer->file.file, name, native_type(writer, RF_H5_REAL), &value);
}

void rf_h5_begin_group(rf_h5_writer *writer, const char *path)
{
    release_axes(writer);
    rf_h5_file_begin_group(&writer->file, path);
}

static uint64_t length_of(const rf_h5_writer *writer, rf_h5_axis which)
{
    return writer->axes[which].offsets[rf_comm_size(writer->comm)];
}

/* Returns the open dataset. */
static hid_t write_chunked(rf_h5_writer *writer, const rf_h5_array *array)
{
    static const size_t value_bytes[] = {
        [RF_H5_INT32] = sizeof(int32_t),
        [RF_H5_INT64] = sizeof(int64_t),
        [RF_H5_UINT64] = sizeof(uint64_t),
        [RF_H5_REAL] = sizeof(double),
    };
    rf_h5_axis last = array->axes[array->axis_count - 1];
    rf_chunk_layout shape = {
        .array = array,
        .offsets = writer->axes[last].offsets,
        .value_bytes = value_bytes[array->type],
    };
    uint64_t planes = 1;

    for (size_t i = 0; i < array->axis_count; i++) {
        shape.lengths[i] = length_of(writer, array->axes[i]);
        planes *= i + 1 < array->axis_count ? shape.lengths[i] : 1;
    }
    shape.chunk_length = planes > 0 ? rf_chunk_length(length_of(writer, last)) : 0;
    shape.dataset =
        rf_h5_file_add_dataset(&writer->file, array->name, native_type(writer, array->type),
                               shape.lengths, array->axis_count, shape.chunk_length);
    if (array->unit && *array->unit) {
        rf_h5_file_set_text(&writer->file, shape.dataset, "units", array->unit);
    }
    if (array->fill && shape.chunk_length > 0) {
        rf_chunk_writer_write(&writer->chunks, &shape, planes);
    }
    return shape.dataset;
}

void rf_h5_write_array(rf_h5_writer *writer, const rf_h5_array *array)
{
    hid_t dataset = write_chunked(writer, array);

    for (size_t i = 0; i < array->axis_count; i++) {
        rf_h5_file_attach(&writer->file, dataset, i, writer->axes[array->axes[i]].scale);
    }
    rf_h5_file_close_dataset(&writer->file, dataset);
}

typedef struct {
    const rf_table *table;
    size_t column;
} table_column;

static void fill_from_table(const void *source, size_t plane, rf_partition part, void *values)
{
    const table_column *from = source;

    (void)plane;
    for (size_t row = part.first; row < part.end; row++) {
        ((rf_cell *)values)[row - part.first] = rf_table_row(from->table, row)[from->column];
    }
}

/* Returns the open dataset. */
static hid_t write_column(rf_h5_writer *writer, rf_h5_axis along, table_column source)
{
    static const rf_h5_type types[] = {
        [RF_COLUMN_INTEGER] = RF_H5_INT64,
        [RF_COLUMN_HASH] = RF_H5_UINT64,
        [RF_COLUMN_REAL] = RF_H5_REAL,
    };
    const rf_column *column = &source.table->columns[source.column];

    if (column->type == RF_COLUMN_TEXT) {
        return rf_text_writer_write(writer->comm, &writer->file, writer->axes[along].offsets,
                                    source.table, source.column);
    }
    return write_chunked(
        writer,
        &(rf_h5_array){
            column->name, types[column->type], column->unit, {along}, 1, fill_from_table, &source});
}

static void write_columns_from(rf_h5_writer *writer, rf_h5_axis along, const rf_table *table,
                               size_t first)
{
    for (size_t column = first; column < table->column_count; column++) {
        hid_t dataset = write_column(writer, along, (table_column){table, column});

        rf_h5_file_attach(&writer->file, dataset, 0, writer->axes[along].scale);
        rf_h5_file_close_dataset(&writer->file, dataset);
    }
}

static rf_h5_axis begin_axis(rf_h5_writer *writer, size_t own)
{
    assert(writer->axis_count < MAX_AXES);
    writer->axes[writer->axis_count] = (axis){rf_comm_offsets(writer->comm, own), H5I_INVALID_HID};
    return writer->axis_count++;
}

static void fill_positions(const void *source, size_t plane, rf_partition part, void *values)
{
    uint64_t first = *(const uint64_t *)source + part.first;

    (void)plane;
    for (size_t i = 0; i < part.end - part.first; i++) {
        ((uint64_t *)values)[i] = first + i;
    }
}

rf_h5_axis rf_h5_add_axis(rf_h5_writer *writer, const char *name, size_t own)
{
    rf_h5_axis added = begin_axis(writer, own);
    const uint64_t *own_offset = writer->axes[added].offsets + rf_comm_process(writer->comm);

    writer->axes[added].scale = write_chunked(
        writer, &(rf_h5_array){name, RF_H5_INT64, NULL, {added}, 1, fill_positions, own_offset});
    rf_h5_file_make_scale(&writer->file, writer->axes[added].scale, name);
    return added;
}

rf_h5_axis rf_h5_add_labelled_axis(rf_h5_writer *writer, const rf_table *labels)
{
    rf_h5_axis added = begin_axis(writer, rf_table_row_count(labels));

    writer->axes[added].scale = write_column(writer, added, (table_column){labels, 0});
    rf_h5_file_make_scale(&writer->file, writer->axes[added].scale, labels->columns[0].name);
    write_columns_from(writer, added, labels, 1);
    return added;
}

rf_h5_axis rf_h5_write_table(rf_h5_writer *writer, const rf_table *table)
{
    rf_h5_begin_group(writer, table->name);
    rf_h5_axis rows = rf_h5_add_axis(writer, "row", rf_table_row_count(table));

    write_columns_from(writer, rows, table, 0);
    return rows;
}
