#include "formats/summary/h5_reader.h"

#include "base/memory.h"
#include "formats/summary/h5.h"

#include <math.h>

/* Deflate cannot do better, and every group's axis is stored. So a larger count is a lie. */
enum { MOST_ROWS_PER_BYTE = 1032 / 8 };

struct rf_h5_reader {
    char *path;
    hid_t file;
    hid_t text_type;
    hsize_t bytes;
    char *fault; /* the object, or NULL */
    rf_strings strings;
};

rf_h5_reader *rf_h5_open(const char *path)
{
    rf_h5_reader *reader = rf_allocate_zeroed(1, sizeof *reader);
    hid_t access = rf_h5_start();

    reader->path = rf_text_copy(path);
    reader->file = H5Fopen(path, H5F_ACC_RDONLY, access);
    reader->text_type = rf_h5_create_text_type();
    H5Pclose(access);
    rf_h5_require(reader, reader->file >= 0 && H5Fget_filesize(reader->file, &reader->bytes) >= 0,
                  "");
    return reader;
}

void rf_h5_close(rf_h5_reader *reader)
{
    if (reader) {
        H5Tclose(reader->text_type);
        H5Fclose(reader->file);
        rf_strings_release(&reader->strings);
        free(reader->path);
        free(reader->fault);
        free(reader);
    }
}

bool rf_h5_is_open(const rf_h5_reader *reader)
{
    return reader->file >= 0;
}

bool rf_h5_require(rf_h5_reader *reader, bool condition, const char *object)
{
    if (!condition && !reader->fault) {
        reader->fault = rf_text_copy(object);
    }
    return condition && !reader->fault;
}

bool rf_h5_check(const rf_h5_reader *reader, rf_error *error)
{
    if (!rf_h5_is_open(reader)) {
        return rf_fail(error,
                       "%s: not a whole HDF5 file; copy it again, or summarize the run again",
                       reader->path);
    }
    if (reader->fault) {
        return rf_fail(error, "%s: /%s is missing or damaged; summarize the run again",
                       reader->path, reader->fault);
    }
    return true;
}

static bool read_attribute(const rf_h5_reader *reader, const char *name, hid_t type, void *value)
{
    hid_t attribute = H5Aopen(reader->file, name, H5P_DEFAULT);
    hid_t space = H5Aget_space(attribute);
    bool ok = H5Sget_simple_extent_npoints(space) == 1 && H5Aread(attribute, type, value) >= 0;

    H5Sclose(space);
    H5Aclose(attribute);
    return ok;
}

const char *rf_h5_text_attribute(rf_h5_reader *reader, const char *name)
{
    char *text = NULL;

    if (!read_attribute(reader, name, reader->text_type, &text) || !text) {
        return "";
    }
    const char *kept = rf_strings_keep_text(&reader->strings, text);

    H5free_memory(text);
    return kept;
}

double rf_h5_number_attribute(rf_h5_reader *reader, const char *name)
{
    double value;

    return read_attribute(reader, name, H5T_NATIVE_DOUBLE, &value) ? value : NAN;
}

bool rf_h5_has_group(rf_h5_reader *reader, const char *group)
{
    return H5Lexists(reader->file, group, H5P_DEFAULT) > 0;
}

size_t rf_h5_row_count(rf_h5_reader *reader, const char *group)
{
    return rf_h5_axis_length(reader, group, "row");
}

size_t rf_h5_axis_length(rf_h5_reader *reader, const char *group, const char *axis)
{
    char *path = rf_text_format("%s/%s", group, axis);
    hid_t dataset = H5Dopen2(reader->file, path, H5P_DEFAULT);
    hid_t space = H5Dget_space(dataset);
    hssize_t count = H5Sget_simple_extent_npoints(space);
    bool ok = rf_h5_require(
        reader, space >= 0 && count >= 0 && (hsize_t)count / MOST_ROWS_PER_BYTE <= reader->bytes,
        path);

    H5Sclose(space);
    H5Dclose(dataset);
    free(path);
    return ok ? (size_t)count : 0;
}

static bool read_slice(hid_t dataset, hid_t type, size_t plane, rf_share rows, void *values)
{
    hsize_t start[] = {plane, rows.first};
    hsize_t count[] = {1, rows.end - rows.first};
    hid_t in_file = H5Dget_space(dataset);
    hid_t in_memory = H5Screate_simple(1, &count[1], NULL);
    hid_t transfer = rf_h5_create_transfer(count[1]);
    int axes = H5Sget_simple_extent_ndims(in_file);
    bool ok = (axes == 2 || (axes == 1 && plane == 0)) &&
              H5Sselect_hyperslab(in_file, H5S_SELECT_SET, &start[2 - axes], NULL, &count[2 - axes],
                                  NULL) >= 0 &&
              H5Sselect_valid(in_file) > 0 &&
              H5Dread(dataset, type, in_memory, in_file, transfer, values) >= 0;

    H5Pclose(transfer);
    H5Sclose(in_memory);
    H5Sclose(in_file);
    return ok;
}

void rf_h5_read_cells(rf_h5_reader *reader, const char *group, rf_column column, size_t plane,
                      rf_share rows, rf_cell *cells)
{
    hid_t types[] = {
        [RF_COLUMN_INTEGER] = H5T_NATIVE_INT64,
        [RF_COLUMN_HASH] = H5T_NATIVE_UINT64,
        [RF_COLUMN_REAL] = H5T_NATIVE_DOUBLE,
        [RF_COLUMN_TEXT] = reader->text_type,
    };
    size_t bytes = (rows.end - rows.first) * sizeof *cells;

    _Static_assert(sizeof(rf_cell) == sizeof(char *), "texts are read straight into cells");
    if (reader->fault || bytes == 0) {
        memset(cells, 0, bytes);
        return;
    }
    char *path = rf_text_format("%s/%s", group, column.name);
    hid_t dataset = H5Dopen2(reader->file, path, H5P_DEFAULT);

    if (!rf_h5_require(reader, read_slice(dataset, types[column.type], plane, rows, cells), path)) {
        memset(cells, 0, bytes);
    }
    H5Dclose(dataset);
    free(path);
}

rf_table rf_h5_read_rows(rf_h5_reader *reader, const char *group, const rf_column *columns,
                         size_t column_count, rf_share rows)
{
    rf_table table = rf_table_create(group, columns, column_count);
    size_t count = rows.end - rows.first;
    rf_cell *cells = rf_allocate_zeroed(count, column_count * sizeof *cells);

    for (size_t column = 0; column < column_count; column++) {
        rf_h5_read_cells(reader, group, columns[column], 0, rows, cells + column * count);
    }
    for (size_t row = 0; row < count; row++) {
        for (size_t column = 0; column < column_count; column++) {
            rf_cell cell = cells[column * count + row];

            if (columns[column].type == RF_COLUMN_TEXT) {
                rf_table_put_text(&table, cell.text ? cell.text : "");
                H5free_memory((void *)cell.text);
            } else if (columns[column].type == RF_COLUMN_REAL) {
                rf_table_put_real(&table, cell.real);
            } else {
                rf_table_put_integer(&table, cell.integer);
            }
        }
    }
    free(cells);
    return table;
}

rf_table rf_h5_read_table(rf_h5_reader *reader, const char *group, const rf_column *columns,
                          size_t column_count)
{
    rf_share all = {0, rf_h5_row_count(reader, group)};

    return rf_h5_read_rows(reader, group, columns, column_count, all);
}
