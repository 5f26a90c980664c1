#include "formats/summary/h5_file.h"

#include "base/utf8.h"

#include <errno.h>
#include <hdf5_hl.h>
#include <sys/stat.h>
#include <unistd.h>

/* Without this, xarray lists columns by name. */
enum { IN_ORDER_OF_CREATION = H5P_CRT_ORDER_TRACKED | H5P_CRT_ORDER_INDEXED };

static hid_t check(rf_h5_file *file, hid_t result)
{
    if (result < 0 && !file->has_failed) {
        file->has_failed = true;
        file->is_writing = false;
        file->error_number = errno;
    }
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

/* ext4 starts writing a truncated file to disk when it is closed, and close() waits for that. */
static unsigned avoid_truncation(const char *path)
{
    struct stat status;
    bool is_placeholder =
        lstat(path, &status) == 0 && S_ISREG(status.st_mode) && status.st_size == 0;

    return is_placeholder && unlink(path) == 0 ? H5F_ACC_EXCL : H5F_ACC_TRUNC;
}

void rf_h5_file_create(rf_h5_file *file, const char *path)
{
    hid_t access = rf_h5_start();
    hid_t creation = create_properties(H5P_FILE_CREATE);
    unsigned mode = avoid_truncation(path);

    errno = 0;
    *file = (rf_h5_file){.path = path, .is_writing = true, .text_type = rf_h5_create_text_type()};
    file->file = check(file, H5Fcreate(path, mode, creation, access));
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
    end_group(file);
    H5Tclose(file->text_type);
    if (file->file > 0) {
        check(file, H5Fclose(file->file));
    }
    if (!file->has_failed) {
        return true;
    }
    errno = file->error_number ? file->error_number : EIO;
    return rf_fail_system(error, file->path, "write");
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

void rf_h5_file_set(rf_h5_file *file, hid_t object, const char *name, hid_t type, const void *value)
{
    if (!file->is_writing) {
        return;
    }
    hid_t space = H5Screate(H5S_SCALAR);
    hid_t attribute = check(file, H5Acreate2(object, name, type, space, H5P_DEFAULT, H5P_DEFAULT));

    check(file, H5Awrite(attribute, type, value));
    check(file, H5Aclose(attribute));
    H5Sclose(space);
}

void rf_h5_file_set_text(rf_h5_file *file, hid_t object, const char *name, const char *value)
{
    rf_buffer repaired = {0};

    rf_utf8_append_repaired(&repaired, rf_span_of(value ? value : ""));
    value = rf_buffer_text(&repaired);
    rf_h5_file_set(file, object, name, file->text_type, &value);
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
    }
    if (chunk_length > 0 && type != file->text_type) {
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

void rf_h5_file_write_texts(rf_h5_file *file, hid_t dataset, const char **texts, hsize_t count)
{
    if (!file->is_writing || count == 0) {
        return;
    }
    hid_t transfer = rf_h5_create_transfer(count);

    check(file, H5Dwrite(dataset, file->text_type, H5S_ALL, H5S_ALL, transfer, texts));
    H5Pclose(transfer);
}

hid_t rf_h5_file_add_block(rf_h5_file *file, hsize_t bytes, uint64_t *address)
{
    if (!file->is_writing) {
        return H5I_INVALID_HID;
    }
    hid_t space = H5Screate_simple(1, &bytes, NULL);
    hid_t creation = create_properties(H5P_DATASET_CREATE);

    H5Pset_alloc_time(creation, H5D_ALLOC_TIME_EARLY);
    H5Pset_fill_time(creation, H5D_FILL_TIME_NEVER);
    hid_t block =
        check(file, H5Dcreate_anon(file->file, H5T_NATIVE_UINT8, space, creation, H5P_DEFAULT));

    /* Or else the library would free it on closing, as no link leads to it. */
    check(file, H5Oincr_refcount(block));
    *address = H5Dget_offset(block);
    check(file, *address == HADDR_UNDEF ? H5I_INVALID_HID : block);
    H5Pclose(creation);
    H5Sclose(space);
    return block;
}

void rf_h5_file_write_bytes(rf_h5_file *file, hid_t block, hsize_t offset, rf_span bytes)
{
    if (!file->is_writing || bytes.length == 0) {
        return;
    }
    hsize_t count = bytes.length;
    hid_t in_memory = H5Screate_simple(1, &count, NULL);
    hid_t in_file = H5Dget_space(block);

    H5Sselect_hyperslab(in_file, H5S_SELECT_SET, &offset, NULL, &count, NULL);
    check(file, H5Dwrite(block, H5T_NATIVE_UINT8, in_memory, in_file, H5P_DEFAULT, bytes.start));
    H5Sclose(in_file);
    H5Sclose(in_memory);
}
