#include "formats/summary/h5_reader.h"

#include "base/memory.h"
#include "formats/summary/h5_sandboxed.h"

#include <math.h>
#include <sys/stat.h>

/* Deflate cannot do better, and every group's axis is stored. So a larger count is a lie. */
enum { MAX_ROWS_PER_BYTE = 1032 / 8 };

struct rf_h5_reader {
    char *path;
    uint64_t bytes;
    bool is_open;
    rf_sandbox sandbox;
    rf_buffer request;
    rf_buffer reply;
    char *fault; /* the object, or NULL */
    bool has_wrong_checksum;
    rf_strings strings;
};

/* False if the object is absent, or after a fault. Otherwise the answer is in reader->reply. */
static bool ask(rf_h5_reader *reader, rf_h5_request request, const char *name)
{
    rf_buffer *reply = &reader->reply;

    if (reader->fault) {
        return false;
    }
    reader->request.length = 0;
    rf_buffer_append(&reader->request, &request, sizeof request);
    rf_buffer_append(&reader->request, name, strlen(name) + 1);
    bool is_answered = rf_sandbox_call(&reader->sandbox, rf_buffer_span(&reader->request), reply) &&
                       reply->length > 0;
    int outcome = is_answered ? (uint8_t)reply->data[--reply->length] : RF_H5_DAMAGED;

    reader->has_wrong_checksum = outcome == RF_H5_WRONG_CHECKSUM;
    return outcome != RF_H5_ABSENT && rf_h5_require(reader, outcome == RF_H5_FOUND, name);
}

/* Leaves `value` as it is unless the answer is one of that size. */
static void ask_for_value(rf_h5_reader *reader, rf_h5_operation operation, const char *name,
                          void *value, size_t bytes)
{
    if (ask(reader, (rf_h5_request){operation}, name) &&
        rf_h5_require(reader, reader->reply.length == bytes, name)) {
        memcpy(value, reader->reply.data, bytes);
    }
}

rf_h5_reader *rf_h5_open(const char *path)
{
    rf_h5_reader *reader = rf_allocate_zeroed(1, sizeof *reader);
    struct stat status;

    reader->path = rf_text_copy(path);
    reader->bytes = stat(path, &status) == 0 ? (uint64_t)status.st_size : 0;
    rf_sandbox_start(&reader->sandbox, rf_h5_sandboxed_answer, reader->bytes);
    reader->is_open = ask(reader, (rf_h5_request){RF_H5_OPEN}, path);
    return reader;
}

void rf_h5_close(rf_h5_reader *reader)
{
    if (reader) {
        rf_sandbox_stop(&reader->sandbox);
        rf_buffer_release(&reader->request);
        rf_buffer_release(&reader->reply);
        rf_strings_release(&reader->strings);
        free(reader->path);
        free(reader->fault);
        free(reader);
    }
}

bool rf_h5_has_fault(const rf_h5_reader *reader)
{
    return reader->fault != NULL;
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
    if (!rf_sandbox_check(&reader->sandbox, error)) {
        return false;
    }
    if (!reader->is_open) {
        return rf_fail(error,
                       "%s: not a whole HDF5 file; copy it again, or summarize the run again",
                       reader->path);
    }
    if (reader->has_wrong_checksum) {
        return rf_fail(error,
                       "%s: /%s is damaged or was edited, for it fails its checksum; copy the file "
                       "again, or summarize the run again",
                       reader->path, reader->fault);
    }
    if (reader->fault) {
        return rf_fail(error, "%s: /%s is missing or damaged; summarize the run again",
                       reader->path, reader->fault);
    }
    return true;
}

const char *rf_h5_text_attribute(rf_h5_reader *reader, const char *name)
{
    return ask(reader, (rf_h5_request){RF_H5_TEXT_ATTRIBUTE}, name)
               ? rf_strings_keep_text(&reader->strings, rf_buffer_text(&reader->reply))
               : "";
}

double rf_h5_number_attribute(rf_h5_reader *reader, const char *name)
{
    double value = NAN;

    ask_for_value(reader, RF_H5_NUMBER_ATTRIBUTE, name, &value, sizeof value);
    return value;
}

bool rf_h5_has_group(rf_h5_reader *reader, const char *group)
{
    return ask(reader, (rf_h5_request){RF_H5_LINK}, group);
}

void rf_h5_list_names(rf_h5_reader *reader, rf_strings *names)
{
    if (!ask(reader, (rf_h5_request){RF_H5_NAMES}, "")) {
        return;
    }
    const char *start = rf_buffer_text(&reader->reply);

    for (const char *name = start; name < start + reader->reply.length; name += strlen(name) + 1) {
        rf_strings_add(names, rf_span_of(name));
    }
}

size_t rf_h5_row_count(rf_h5_reader *reader, const char *group)
{
    return rf_h5_axis_length(reader, group, "row");
}

size_t rf_h5_axis_length(rf_h5_reader *reader, const char *group, const char *axis)
{
    char *path = rf_text_format("%s/%s", group, axis);
    uint64_t count = 0;

    ask_for_value(reader, RF_H5_LENGTH, path, &count, sizeof count);
    bool ok = rf_h5_require(reader, count / MAX_ROWS_PER_BYTE <= reader->bytes, path);

    free(path);
    return ok ? count : 0;
}

/* The next two return how many rows the reply has, or 0 if it is malformed. */
static size_t take_numbers(rf_span reply, size_t max_count, rf_cell *cells)
{
    size_t count = reply.length / sizeof *cells;

    if (count > max_count) {
        return 0;
    }
    memcpy(cells, reply.start, count * sizeof *cells);
    return count;
}

static size_t take_texts(rf_span reply, size_t max_count, rf_buffer *texts)
{
    size_t count = 0;

    if (reply.length == 0 || reply.start[reply.length - 1] != '\0') {
        return 0;
    }
    for (const char *text = reply.start; text < rf_span_end(reply); text += strlen(text) + 1) {
        count++;
    }
    rf_buffer_append(texts, reply.start, reply.length);
    return count <= max_count ? count : 0;
}

/* Numbers go to `cells`. Texts are appended to `texts`, each with its NUL. */
static void read_column(rf_h5_reader *reader, const char *group, rf_column column, size_t plane,
                        rf_partition rows, rf_cell *cells, rf_buffer *texts)
{
    char *path = rf_text_format("%s/%s", group, column.name);
    rf_h5_request request = {RF_H5_CELLS, column.type, plane, rows.first, rows.end};

    while (request.first_row < rows.end &&
           rf_h5_require(reader, ask(reader, request, path), path)) {
        rf_span reply = rf_buffer_span(&reader->reply);
        size_t left = rows.end - request.first_row;
        size_t count = column.type == RF_COLUMN_TEXT
                           ? take_texts(reply, left, texts)
                           : take_numbers(reply, left, cells + (request.first_row - rows.first));

        rf_h5_require(reader, count > 0, path);
        request.first_row += count;
    }
    if (reader->fault) {
        memset(cells, 0, (rows.end - rows.first) * sizeof *cells);
    }
    free(path);
}

void rf_h5_read_cells(rf_h5_reader *reader, const char *group, rf_column column, size_t plane,
                      rf_partition rows, rf_cell *cells)
{
    read_column(reader, group, column, plane, rows, cells, NULL);
}

rf_table rf_h5_read_rows(rf_h5_reader *reader, const char *group, const rf_column *columns,
                         size_t column_count, rf_partition rows)
{
    rf_table table = rf_table_create(group, columns, column_count);
    size_t count = rows.end - rows.first;
    rf_cell *cells = rf_allocate_zeroed(count, column_count * sizeof *cells);
    rf_buffer *texts = rf_allocate_zeroed(column_count, sizeof *texts);

    for (size_t column = 0; column < column_count; column++) {
        read_column(reader, group, columns[column], 0, rows, cells + column * count,
                    &texts[column]);
        const char *text = texts[column].data;

        for (size_t row = 0; text && !reader->fault && row < count; row++) {
            cells[column * count + row].text = text;
            text += strlen(text) + 1;
        }
    }
    rf_table_reserve(&table, count);
    for (size_t row = 0; row < count; row++) {
        for (size_t column = 0; column < column_count; column++) {
            rf_cell cell = cells[column * count + row];

            if (columns[column].type == RF_COLUMN_TEXT) {
                rf_table_put_text(&table, cell.text ? cell.text : "");
            } else if (columns[column].type == RF_COLUMN_REAL) {
                rf_table_put_real(&table, cell.real);
            } else {
                rf_table_put_integer(&table, cell.integer);
            }
        }
    }
    for (size_t column = 0; column < column_count; column++) {
        rf_buffer_release(&texts[column]);
    }
    free(texts);
    free(cells);
    return table;
}

rf_table rf_h5_read_table(rf_h5_reader *reader, const char *group, const rf_column *columns,
                          size_t column_count)
{
    rf_partition all = {0, rf_h5_row_count(reader, group)};

    return rf_h5_read_rows(reader, group, columns, column_count, all);
}
