#include "formats/summary/h5_writer.h"

#include "base/memory.h"
#include "formats/summary/chunk_writer.h"
#include "formats/summary/text_heap.h"

#include <assert.h>

enum { MOST_AXES = 8 };

/* Fewer are left to the library, which is slow but lets short columns share a heap. */
enum { MANY_TEXTS = 4096 };

enum { PREFETCH_DISTANCE = 16 }; /* in rows */

typedef struct {
    uint64_t *offsets; /* where each process's positions start, then the length */
    hid_t scale;
} axis;

struct rf_h5_writer {
    const rf_comm *comm;
    rf_h5_file file;
    axis axes[MOST_AXES];
    size_t axis_count;
    rf_chunk_writer chunks;
};

rf_h5_writer *rf_h5_create(const rf_comm *comm, const char *path)
{
    rf_h5_writer *writer = rf_allocate_zeroed(1, sizeof *writer);

    writer->comm = comm;
    writer->chunks = (rf_chunk_writer){comm, &writer->file};
    if (rf_comm_is_first(comm)) {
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
        [RF_H5_INT32] = H5T_NATIVE_INT32,      [RF_H5_INT64] = H5T_NATIVE_INT64,
        [RF_H5_UINT64] = H5T_NATIVE_UINT64,    [RF_H5_REAL] = H5T_NATIVE_DOUBLE,
        [RF_H5_TEXT] = writer->file.text_type,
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
        [RF_H5_INT32] = sizeof(int32_t),          [RF_H5_INT64] = sizeof(int64_t),
        [RF_H5_UINT64] = sizeof(uint64_t),        [RF_H5_REAL] = sizeof(double),
        [RF_H5_TEXT] = sizeof(rf_text_reference),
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
    for (size_t plane = 0; array->fill && shape.chunk_length > 0 && plane < planes; plane++) {
        rf_write_chunks(&writer->chunks, &shape, plane);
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

static const char *text_at(table_column source, size_t row)
{
    return rf_table_row(source.table, row)[source.column].text;
}

static hid_t write_few_texts(rf_h5_writer *writer, rf_h5_axis along, table_column source)
{
    hsize_t length = length_of(writer, along);
    hid_t dataset = rf_h5_file_add_dataset(&writer->file, source.table->columns[source.column].name,
                                           writer->file.text_type, &length, 1, 0);
    const char **texts = rf_allocate(length, sizeof *texts);
    rf_buffer packed = {0};
    size_t count = 0;

    for (size_t row = 0; row < rf_table_row_count(source.table); row++) {
        rf_pack_text(&packed, text_at(source, row));
    }
    rf_comm_gather(writer->comm, &packed);
    for (rf_span rest = rf_buffer_span(&packed); rest.length > 0;) {
        texts[count++] = rf_unpack_text(&rest);
    }
    rf_h5_file_write_texts(&writer->file, dataset, texts, count);
    rf_buffer_release(&packed);
    free(texts);
    return dataset;
}

/* Stores the heaps of all processes in one block, and uses up their collections. */
static void store_heaps(rf_h5_writer *writer, rf_text_heap *heap)
{
    const rf_comm *comm = writer->comm;
    size_t size = rf_comm_size(comm);
    uint64_t *offsets = rf_comm_offsets(comm, heap->collections.length);
    uint64_t address = 0;
    hid_t block = rf_h5_file_add_block(&writer->file, offsets[size], &address);

    rf_comm_broadcast(comm, 0, &address, sizeof address);
    rf_text_heap_move(heap, address + offsets[rf_comm_process(comm)]);
    if (!rf_comm_is_first(comm) && heap->count > 0) {
        rf_comm_send(comm, 0, rf_buffer_span(&heap->collections));
    }
    for (size_t process = 0; rf_comm_is_first(comm) && process < size; process++) {
        if (process > 0 && offsets[process + 1] > offsets[process]) {
            rf_comm_receive(comm, process, &heap->collections);
        }
        rf_h5_file_write_bytes(&writer->file, block, offsets[process],
                               rf_buffer_span(&heap->collections));
        heap->collections.length = 0;
    }
    rf_h5_file_close_dataset(&writer->file, block);
    free(offsets);
}

static void fill_references(const void *source, size_t plane, rf_share part, void *values)
{
    const rf_text_heap *heap = source;

    (void)plane;
    memcpy(values, heap->references + part.first,
           (part.end - part.first) * sizeof *heap->references);
}

static hid_t write_many_texts(rf_h5_writer *writer, rf_h5_axis along, table_column source)
{
    const char *name = source.table->columns[source.column].name;
    size_t row_count = rf_table_row_count(source.table);
    rf_text_heap heap = {0};

    for (size_t row = 0; row < row_count; row++) {
        if (row + PREFETCH_DISTANCE < row_count) {
            __builtin_prefetch(text_at(source, row + PREFETCH_DISTANCE));
        }
        rf_text_heap_add(&heap, rf_span_of(text_at(source, row)));
    }
    rf_text_heap_close(&heap);
    store_heaps(writer, &heap);
    hid_t dataset = write_chunked(
        writer, &(rf_h5_array){name, RF_H5_TEXT, NULL, {along}, 1, fill_references, &heap});

    rf_text_heap_release(&heap);
    return dataset;
}

static void fill_from_table(const void *source, size_t plane, rf_share part, void *values)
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
        return length_of(writer, along) < MANY_TEXTS ? write_few_texts(writer, along, source)
                                                     : write_many_texts(writer, along, source);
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
    assert(writer->axis_count < MOST_AXES);
    writer->axes[writer->axis_count] = (axis){rf_comm_offsets(writer->comm, own), H5I_INVALID_HID};
    return writer->axis_count++;
}

static void fill_positions(const void *source, size_t plane, rf_share part, void *values)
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
