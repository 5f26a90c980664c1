#include "formats/summary/h5_sandboxed.h"

#include "formats/summary/checksum.h"
#include "formats/summary/chunks.h"
#include "formats/summary/h5.h"
#include "formats/summary/h5_driver.h"
#include "formats/summary/h5_names.h"

typedef struct {
    rf_h5_storage storage;
    hid_t file;
    hid_t text_type;

    /* The dataset that was read last stays open, since a column is read a chunk at a time. */
    char *dataset_name;
    hid_t dataset;
    rf_buffer checksums;
    rf_h5_outcome checksum_state;
} session;

/* The rows of one plane that one checksum covers. */
typedef struct {
    hsize_t plane;
    hsize_t first;
    hsize_t count;
    size_t number; /* among all of the dataset's */
} chunk;

static rf_h5_outcome found_if(bool condition)
{
    return condition ? RF_H5_FOUND : RF_H5_DAMAGED;
}

static rf_h5_outcome existence(htri_t exists)
{
    return exists == 0 ? RF_H5_ABSENT : found_if(exists > 0);
}

static rf_h5_outcome open_file(session *self, const char *path)
{
    if (!rf_file_open(&self->storage.file, path, &self->storage.failure)) {
        return RF_H5_DAMAGED;
    }
    self->file = H5Fopen(path, H5F_ACC_RDONLY, rf_h5_driver_access(&self->storage));
    self->text_type = rf_h5_create_text_type();
    return found_if(self->file >= 0);
}

static rf_h5_outcome read_checksums(hid_t object, rf_buffer *checksums)
{
    rf_h5_outcome outcome = existence(H5Aexists(object, RF_CHECKSUMS));

    checksums->length = 0;
    if (outcome != RF_H5_FOUND) {
        return outcome;
    }
    hid_t attribute = H5Aopen(object, RF_CHECKSUMS, H5P_DEFAULT);
    hid_t space = H5Aget_space(attribute);
    hssize_t count = H5Sget_simple_extent_npoints(space);
    bool ok =
        count > 0 && H5Aread(attribute, H5T_NATIVE_INT32,
                             rf_buffer_extend(checksums, (size_t)count * sizeof(int32_t))) >= 0;

    H5Sclose(space);
    H5Aclose(attribute);
    return found_if(ok);
}

static bool holds_checksum(const rf_buffer *checksums, size_t number, uint32_t checksum)
{
    return number < checksums->length / sizeof checksum &&
           memcmp(checksums->data + number * sizeof checksum, &checksum, sizeof checksum) == 0;
}

/* Whether a user has set the attribute since the file was written. */
static bool is_newer_than_checksums(hid_t file, const char *name)
{
    H5A_info_t own;
    H5A_info_t checksums;

    return H5Aget_info_by_name(file, ".", name, &own, H5P_DEFAULT) >= 0 &&
           H5Aget_info_by_name(file, ".", RF_CHECKSUMS, &checksums, H5P_DEFAULT) >= 0 &&
           own.corder > checksums.corder;
}

static rf_h5_outcome verify_attribute(hid_t file, const char *name, const char *text)
{
    rf_buffer checksums = {0};
    rf_h5_outcome state = read_checksums(file, &checksums);
    bool ok = state == RF_H5_ABSENT || !rf_checksum_covers_attribute(name);

    for (size_t i = 0; state == RF_H5_FOUND && i < checksums.length / sizeof(uint32_t); i++) {
        ok |= holds_checksum(&checksums, i, rf_checksum_attribute(name, text));
    }
    rf_buffer_release(&checksums);
    return ok || is_newer_than_checksums(file, name) ? RF_H5_FOUND : RF_H5_WRONG_CHECKSUM;
}

static bool is_convertible(hid_t stored, hid_t wanted)
{
    H5T_class_t kind = H5Tget_class(stored);

    return H5Tis_variable_str(wanted) > 0 ? H5Tis_variable_str(stored) > 0
                                          : kind == H5T_INTEGER || kind == H5T_FLOAT;
}

/* Other programs' files may have an attribute of the name but of another shape. That is absent. */
static rf_h5_outcome read_attribute(hid_t file, const char *name, hid_t type, void *value)
{
    rf_h5_outcome outcome = existence(H5Aexists(file, name));

    if (outcome != RF_H5_FOUND) {
        return outcome;
    }
    hid_t attribute = H5Aopen(file, name, H5P_DEFAULT);
    hid_t space = H5Aget_space(attribute);
    hid_t stored = H5Aget_type(attribute);

    if (attribute >= 0 &&
        (H5Sget_simple_extent_npoints(space) != 1 || !is_convertible(stored, type))) {
        outcome = RF_H5_ABSENT;
    } else {
        outcome = found_if(H5Aread(attribute, type, value) >= 0);
    }
    H5Tclose(stored);
    H5Sclose(space);
    H5Aclose(attribute);
    return outcome;
}

static rf_h5_outcome read_text_attribute(const session *self, const char *name, rf_buffer *reply)
{
    char *read = NULL;
    rf_h5_outcome outcome = read_attribute(self->file, name, self->text_type, (void *)&read);
    const char *text = read ? read : "";

    if (outcome == RF_H5_FOUND) {
        rf_buffer_append(reply, text, strlen(text) + 1);
        outcome = verify_attribute(self->file, name, text);
        H5free_memory(read);
    }
    return outcome;
}

static bool open_dataset(session *self, const char *name)
{
    if (!self->dataset_name || strcmp(self->dataset_name, name) != 0) {
        H5Dclose(self->dataset);
        free(self->dataset_name);
        self->dataset_name = rf_text_copy(name);
        self->dataset = H5Dopen2(self->file, name, H5P_DEFAULT);
        self->checksum_state = read_checksums(self->dataset, &self->checksums);
    }
    return self->dataset >= 0 && self->checksum_state != RF_H5_DAMAGED;
}

static rf_h5_outcome read_length(session *self, const char *name, rf_buffer *reply)
{
    hid_t space = open_dataset(self, name) ? H5Dget_space(self->dataset) : H5I_INVALID_HID;
    int64_t count = H5Sget_simple_extent_npoints(space);

    H5Sclose(space);
    rf_buffer_append(reply, &count, sizeof count);
    return found_if(space >= 0 && count >= 0);
}

/* Finds the chunk that has the request's first row. False if the dataset lacks any of its rows. */
static bool find_chunk(hid_t dataset, const rf_h5_request *request, chunk *found)
{
    hid_t space = H5Dget_space(dataset);
    int axes = H5Sget_simple_extent_ndims(space);
    hsize_t lengths[] = {1, 0};
    bool ok = (axes == 1 || axes == 2) &&
              H5Sget_simple_extent_dims(space, &lengths[2 - axes], NULL) >= 0 &&
              request->plane < lengths[0] && request->end_row <= lengths[1];
    size_t length = ok ? rf_chunk_length(lengths[1]) : 0;

    H5Sclose(space);
    if (length == 0) {
        return false;
    }
    found->plane = request->plane;
    found->first = request->first_row / length * length;
    found->count = RF_MIN(length, lengths[1] - found->first);
    found->number = request->plane * ((lengths[1] + length - 1) / length) + found->first / length;
    return true;
}

static bool read_chunk(hid_t dataset, chunk part, hid_t type, void *values)
{
    hsize_t start[] = {part.plane, part.first};
    hsize_t count[] = {1, part.count};
    hid_t in_file = H5Dget_space(dataset);
    int skipped = 2 - H5Sget_simple_extent_ndims(in_file);

    /* The library copies much faster between spaces that have the same shape. */
    hid_t in_memory = H5Screate_simple(2 - skipped, &count[skipped], NULL);
    hid_t transfer = rf_h5_create_transfer(part.count);
    bool ok = H5Sselect_hyperslab(in_file, H5S_SELECT_SET, &start[skipped], NULL, &count[skipped],
                                  NULL) >= 0 &&
              H5Dread(dataset, type, in_memory, in_file, transfer, values) >= 0;

    H5Pclose(transfer);
    H5Sclose(in_memory);
    H5Sclose(in_file);
    return ok;
}

static rf_h5_outcome verify_chunk(const session *self, chunk part, uint32_t checksum)
{
    return self->checksum_state == RF_H5_ABSENT ||
                   holds_checksum(&self->checksums, part.number, checksum)
               ? RF_H5_FOUND
               : RF_H5_WRONG_CHECKSUM;
}

static rf_h5_outcome read_texts(const session *self, const rf_h5_request *request, chunk part,
                                rf_buffer *reply)
{
    char **texts = rf_allocate_zeroed(part.count, sizeof *texts);
    bool ok = read_chunk(self->dataset, part, self->text_type, (void *)texts);
    uint32_t checksum = 0;

    for (size_t i = 0; ok && i < part.count; i++) {
        const char *text = texts[i] ? texts[i] : "";

        checksum = rf_checksum_text(checksum, text);
        if (part.first + i >= request->first_row && part.first + i < request->end_row) {
            rf_buffer_append(reply, text, strlen(text) + 1);
        }
        H5free_memory(texts[i]);
    }
    free((void *)texts);
    return ok ? verify_chunk(self, part, checksum) : RF_H5_DAMAGED;
}

/* The checksum is of the numbers as they are stored, so they are converted only after it. */
static rf_h5_outcome read_numbers(const session *self, const rf_h5_request *request, chunk part,
                                  rf_buffer *reply)
{
    hid_t wanted[] = {
        [RF_COLUMN_INTEGER] = H5T_NATIVE_INT64,
        [RF_COLUMN_HASH] = H5T_NATIVE_UINT64,
        [RF_COLUMN_REAL] = H5T_NATIVE_DOUBLE,
    };
    hid_t stored = H5Dget_type(self->dataset);
    size_t value_bytes = H5Tget_size(stored);
    rf_cell *cells = rf_buffer_extend(reply, part.count * sizeof *cells);
    size_t count = RF_MIN(part.first + part.count, request->end_row) - request->first_row;
    rf_h5_outcome outcome =
        found_if(is_convertible(stored, wanted[request->type]) && value_bytes <= sizeof *cells &&
                 read_chunk(self->dataset, part, stored, cells));

    if (outcome == RF_H5_FOUND) {
        outcome = verify_chunk(self, part, rf_checksum_numbers(cells, part.count * value_bytes));
    }
    if (outcome == RF_H5_FOUND) {
        memmove(cells, (char *)cells + (request->first_row - part.first) * value_bytes,
                count * value_bytes);
        outcome = found_if(
            H5Tconvert(stored, wanted[request->type], count, cells, NULL, H5P_DEFAULT) >= 0);
    }
    reply->length = count * sizeof *cells;
    H5Tclose(stored);
    return outcome;
}

static rf_h5_outcome carry_out(session *self, const rf_h5_request *request, const char *name,
                               rf_buffer *reply)
{
    chunk part;

    switch (request->operation) {
    case RF_H5_OPEN:
        return open_file(self, name);
    case RF_H5_TEXT_ATTRIBUTE:
        return read_text_attribute(self, name, reply);
    case RF_H5_NUMBER_ATTRIBUTE:
        return read_attribute(self->file, name, H5T_NATIVE_DOUBLE,
                              rf_buffer_extend(reply, sizeof(double)));
    case RF_H5_LINK:
        return existence(H5Lexists(self->file, name, H5P_DEFAULT));
    case RF_H5_NAMES:
        return found_if(rf_h5_names_list(self->file, reply));
    case RF_H5_LENGTH:
        return read_length(self, name, reply);
    case RF_H5_CELLS:
        if (open_dataset(self, name) && find_chunk(self->dataset, request, &part)) {
            return request->type == RF_COLUMN_TEXT ? read_texts(self, request, part, reply)
                                                   : read_numbers(self, request, part, reply);
        }
    }
    return RF_H5_DAMAGED;
}

void rf_h5_sandboxed_answer(void **state, rf_span request, rf_buffer *reply)
{
    rf_h5_request fixed;

    if (!*state) {
        *state = rf_allocate_zeroed(1, sizeof(session));
    }
    rf_unpack(&request, &fixed, sizeof fixed);
    uint8_t outcome = (uint8_t)carry_out(*state, &fixed, request.start, reply);

    rf_buffer_append(reply, &outcome, sizeof outcome);
}
