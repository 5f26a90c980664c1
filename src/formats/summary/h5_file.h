/*
 * The HDF5 calls behind h5_writer.h. Only the first process opens the file; on the others, and
 * after any failure, these do nothing.
 */
#ifndef RF_FORMATS_SUMMARY_H5_FILE_H
#define RF_FORMATS_SUMMARY_H5_FILE_H

#include "base/text.h"
#include "formats/summary/h5.h"
#include "formats/summary/h5_driver.h"

/* All zeros is a file that this process does not write. */
typedef struct {
    const char *path;
    bool is_writing;
    rf_h5_storage storage;
    rf_buffer attribute_checksums;
    hid_t file;
    hid_t group;
    hid_t text_type;
} rf_h5_file;

void rf_h5_file_create(rf_h5_file *file, const char *path);
bool rf_h5_file_close(rf_h5_file *file, rf_error *error);

void rf_h5_file_begin_group(rf_h5_file *file, const char *path);

/* `value` points to a value of `type`. */
void rf_h5_file_set(rf_h5_file *file, hid_t object, const char *name, hid_t type,
                    const void *value);
void rf_h5_file_set_text(rf_h5_file *file, hid_t object, const char *name, const char *value);

/*
 * Compressed in chunks along the last axis, unless `chunk_length` is 0.
 * Negative on failure.
 */
hid_t rf_h5_file_add_dataset(rf_h5_file *file, const char *name, hid_t type, const hsize_t *lengths,
                             size_t axis_count, hsize_t chunk_length);
void rf_h5_file_close_dataset(rf_h5_file *file, hid_t dataset);

void rf_h5_file_make_scale(rf_h5_file *file, hid_t dataset, const char *name);
void rf_h5_file_attach(rf_h5_file *file, hid_t dataset, size_t axis, hid_t scale);

void rf_h5_file_write_chunk(rf_h5_file *file, hid_t dataset, const hsize_t *start, rf_span encoded);
void rf_h5_file_write_texts(rf_h5_file *file, hid_t dataset, hsize_t first, const char **texts,
                            hsize_t count);

/* See checksum.h. */
void rf_h5_file_set_checksums(rf_h5_file *file, hid_t object, const void *checksums, hsize_t count);

#endif
