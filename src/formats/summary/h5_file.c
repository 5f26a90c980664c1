#include "formats/summary/h5_file.h"

#include "base/utf8.h"
#include "formats/summary/checksum.h"

#include <hdf5_hl.h>

/* Without this, xarray lists columns by name. */
enum { IN_ORDER_OF_CREATION = H5P_CRT_ORDER_TRACKED | H5P_CRT_ORDER_INDEXED };

static hid_t check(rf_h5_file *file, hid_t result)
{
    rf_error *failure = &file->storage.failure;

    if (result < 0 && failure->status == RF_OK) {
        rf_error_set(failure, RF_FAILED, "%s: libhdf5 failed to write it; it may lack memory",
                     file->path);
    }
    file->is_writing = failure->status == RF_OK;
    return result;
}

/* Leaving out times makes equal contents give equal bytes. */
static hid_t create_properties(hid_t kind)
{
    hid_t properties = H5Pcreate(kind);

    H5Pset_obj_track_times(properties, 0);
    H5Pset_attr_creation_order(properties, IN_ORDER_OF_CREATION);
    if (kind != H5P_DATASET_CREATE) {
        H5Pset_link_creation_order(properties, IN_ORDER_OF_CREATION);
    }
    return properties;
}

void rf_h5_file_create(rf_h5_file *file, const char *path)
{
    *file = (rf_h5_file){.path = path};
    if (!rf_file_open_for_writing(&file->storage.file, path, &file->storage.failure)) {
        return;
    }
    /* The library must take it for empty. It sets the length when it closes the file. */
    file->storage.file.bytes = 0;
    hid_t access = rf_h5_driver_access(&file->storage);
    hid_t creation = create_properties(H5P_FILE_CREATE);

    /* This is the first format with checksums, and the last that HDF5 1.8 reads. */
    H5Pset_libver_bounds(access, H5F_LIBVER_V18, H5F_LIBVER_V18);
    file->text_type = rf_h5_create_text_type();
    file->file = check(file, H5Fcreate(path, H5F_ACC_TRUNC, creation, access));
    H5Pclose(creation);
    H5Pclose(access);
}

static void end_group(rf_h5_file *file)
{
    if (file->group > 0) {
        check(file, H5Gclose(file->group));
        file->group = 0;
    }
}

bool rf_h5_file_close(rf_h5_file *file, rf_error *error)
{
    if (!file->path) {
        return true;
    }
    rf_h5_storage *storage = &file->storage;

    end_group(file);
    rf_h5_file_set_checksums(file, file->file, file->attribute_checksums.data,
                             file->attribute_checksums.length / sizeof(uint32_t));
    if (file->text_type > 0) {
        H5Tclose(file->text_type);
    }
    if (file->file > 0) {
        check(file, H5Fclose(file->file));
    }
    bool ok = storage->failure.status == RF_OK && rf_file_finish(&storage->file, &storage->failure);

    if (!ok) {
        *error = storage->failure;
    }
    rf_file_close(&storage->file);
    rf_buffer_release(&storage->unwritten);
    rf_buffer_release(&file->attribute_checksums);
    return ok;
}

void rf_h5_file_begin_group(rf_h5_file *file, const char *path)
{
    end_group(file);
    if (file->is_writing) {
        hid_t creation = create_properties(H5P_GROUP_CREATE);

        file->group = check(file, H5Gcreate2(file->file, path, H5P_DEFAULT, creation, H5P_DEFAULT));
        H5Pclose(creation);
    }
}

/* Closes `space`. */
static void add_attribute(rf_h5_file *file, hid_t object, const char *name, hid_t type, hid_t space,
                          const void *values)
{
    hid_t attribute = check(file, H5Acreate2(object, name, type, space, H5P_DEFAULT, H5P_DEFAULT));

    check(file, H5Awrite(attribute, type, values));
    check(file, H5Aclose(attribute));
    H5Sclose(space);
}

void rf_h5_file_set(rf_h5_file *file, hid_t object, const char *name, hid_t type, const void *value)
{
    if (file->is_writing) {
        add_attribute(file, object, name, type, H5Screate(H5S_SCALAR), value);
    }
}

/* They are stored as signed numbers, since R and classic netCDF have no others. */
void rf_h5_file_set_checksums(rf_h5_file *file, hid_t object, const void *checksums, hsize_t count)
{
    if (file->is_writing && count > 0) {
        add_attribute(file, object, RF_CHECKSUMS, H5T_NATIVE_INT32,
                      H5Screate_simple(1, &count, NULL), checksums);
    }
}

void rf_h5_file_set_text(rf_h5_file *file, hid_t object, const char *name, const char *value)
{
    rf_buffer repaired = {0};

    rf_utf8_append_repaired(&repaired, rf_span_of(value ? value : ""));
    value = rf_buffer_text(&repaired);
    rf_h5_file_set(file, object, name, file->text_type, &value);
    if (file->is_writing && object == file->file && rf_checksum_covers_attribute(name)) {
        uint32_t checksum = rf_checksum_attribute(name, value);

        rf_buffer_append(&file->attribute_checksums, &checksum, sizeof checksum);
    }
    rf_buffer_release(&repaired);
}

hid_t rf_h5_file_add_dataset(rf_h5_file *file, const char *name, hid_t type, const hsize_t *lengths,
                             size_t axis_count, hsize_t chunk_length)
{
    if (!file->is_writing) {
        return H5I_INVALID_HID;
    }
    hid_t space = H5Screate_simple((int)axis_count, lengths, NULL);
    hid_t creation = create_properties(H5P_DATASET_CREATE);

    if (chunk_length > 0) {
        hsize_t chunk[] = {1, 1, 1};

        chunk[axis_count - 1] = chunk_length;
        H5Pset_chunk(creation, (int)axis_count, chunk);
        H5Pset_shuffle(creation);
        H5Pset_deflate(creation, 1);
    }
    hid_t dataset =
        check(file, H5Dcreate2(file->group, name, type, space, H5P_DEFAULT, creation, H5P_DEFAULT));

    H5Pclose(creation);
    H5Sclose(space);
    return dataset;
}

void rf_h5_file_close_dataset(rf_h5_file *file, hid_t dataset)
{
    if (dataset > 0) {
        check(file, H5Dclose(dataset));
    }
}

void rf_h5_file_make_scale(rf_h5_file *file, hid_t dataset, const char *name)
{
    if (file->is_writing) {
        check(file, H5DSset_scale(dataset, name));
    }
}

void rf_h5_file_attach(rf_h5_file *file, hid_t dataset, size_t axis, hid_t scale)
{
    if (file->is_writing) {
        check(file, H5DSattach_scale(dataset, scale, (unsigned)axis));
    }
}

void rf_h5_file_write_chunk(rf_h5_file *file, hid_t dataset, const hsize_t *start, rf_span encoded)
{
    if (file->is_writing) {
        check(file, H5Dwrite_chunk(dataset, H5P_DEFAULT, 0, start, encoded.length, encoded.start));
    }
}

void rf_h5_file_write_texts(rf_h5_file *file, hid_t dataset, hsize_t first, const char **texts,
                            hsize_t count)
{
    if (!file->is_writing) {
        return;
    }
    hid_t in_memory = H5Screate_simple(1, &count, NULL);
    hid_t in_file = H5Dget_space(dataset);
    hid_t transfer = rf_h5_create_transfer(count);

    H5Sselect_hyperslab(in_file, H5S_SELECT_SET, &first, NULL, &count, NULL);
    check(file, H5Dwrite(dataset, file->text_type, in_memory, in_file, transfer, texts));
    H5Pclose(transfer);
    H5Sclose(in_file);
    H5Sclose(in_memory);
}
