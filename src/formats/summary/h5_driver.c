#include "formats/summary/h5_driver.h"

#include <unistd.h>

/* NOLINTBEGIN(readability-non-const-parameter, misc-unused-parameters) */
#pragma GCC diagnostic ignored "-Wunused-parameter" /* libhdf5 fixes the callbacks' parameters. */

/* The library leaves the numbers from 256 to 511 to drivers that are not published. */
enum { DRIVER_NUMBER = 500 };

typedef struct {
    H5FD_t base;
    rf_h5_storage *storage;
    haddr_t allocated;
} handle;

static H5FD_t *open_handle(const char *name, unsigned flags, hid_t access, haddr_t max_address)
{
    handle *self = rf_allocate_zeroed(1, sizeof *self);

    self->storage = *(rf_h5_storage *const *)H5Pget_driver_info(access);
    return &self->base;
}

static herr_t close_handle(H5FD_t *file)
{
    free(file);
    return 0;
}

static herr_t list_features(const H5FD_t *file, unsigned long *features)
{
    *features = H5FD_FEAT_AGGREGATE_METADATA | H5FD_FEAT_ACCUMULATE_METADATA |
                H5FD_FEAT_DATA_SIEVE | H5FD_FEAT_AGGREGATE_SMALLDATA;
    return 0;
}

static haddr_t get_allocated(const H5FD_t *file, H5FD_mem_t kind)
{
    return ((const handle *)file)->allocated;
}

static herr_t set_allocated(H5FD_t *file, H5FD_mem_t kind, haddr_t end)
{
    ((handle *)file)->allocated = end;
    return 0;
}

static haddr_t get_size(const H5FD_t *file, H5FD_mem_t kind)
{
    return ((const handle *)file)->storage->file.bytes;
}

static void overlay_unwritten(rf_span writes, haddr_t address, size_t bytes, char *data)
{
    while (writes.length > 0) {
        haddr_t start = rf_unpack_size(&writes);
        rf_span content = rf_unpack_span(&writes);
        haddr_t first = RF_MAX(start, address);
        haddr_t end = RF_MIN(start + content.length, address + bytes);

        if (first < end) {
            memcpy(data + (first - address), content.start + (first - start), end - first);
        }
    }
}

/* What lies past the end of the file reads as zeros. */
static herr_t read_bytes(H5FD_t *file, H5FD_mem_t kind, hid_t transfer, haddr_t address,
                         size_t bytes, void *data)
{
    rf_h5_storage *storage = ((handle *)file)->storage;
    size_t stored = RF_MIN(bytes, storage->file.bytes - RF_MIN(address, storage->file.bytes));

    if (!rf_file_read(&storage->file, address, data, stored, &storage->failure)) {
        return -1;
    }
    memset((char *)data + stored, 0, bytes - stored);
    overlay_unwritten(rf_buffer_span(&storage->unwritten), address, bytes, data);
    return 0;
}

static herr_t write_bytes(H5FD_t *file, H5FD_mem_t kind, hid_t transfer, haddr_t address,
                          size_t bytes, const void *data)
{
    rf_h5_storage *storage = ((handle *)file)->storage;

    if (storage->failure.status == RF_OK &&
        rf_file_write(&storage->file, address, data, bytes, &storage->failure)) {
        storage->file.bytes = RF_MAX(storage->file.bytes, address + bytes);
    } else {
        rf_pack_size(&storage->unwritten, address);
        rf_pack_span(&storage->unwritten, (rf_span){data, bytes});
    }
    return 0;
}

/* Readers take a file that is shorter than its allocated space for one that was cut. */
static herr_t set_size(H5FD_t *file, hid_t transfer, hbool_t is_closing)
{
    const handle *self = (const handle *)file;
    rf_h5_storage *storage = self->storage;

    if (storage->failure.status != RF_OK || storage->file.bytes == self->allocated) {
        return 0;
    }
    if (ftruncate(storage->file.descriptor, (off_t)self->allocated) == 0) {
        storage->file.bytes = self->allocated;
    } else {
        rf_error_set_system(&storage->failure, storage->file.path, "write");
    }
    return 0;
}
/* NOLINTEND(readability-non-const-parameter, misc-unused-parameters) */

/* A program that uses the library may call H5close(), after which the driver is unknown again. */
static hid_t registered = H5I_INVALID_HID;

static herr_t forget_driver(void)
{
    registered = H5I_INVALID_HID;
    return 0;
}

hid_t rf_h5_driver_access(rf_h5_storage *storage)
{
    static const H5FD_class_t driver = {
#ifdef H5FD_CLASS_VERSION
        .version = H5FD_CLASS_VERSION,
        .value = DRIVER_NUMBER,
#endif
        .name = "rankfold",
        .maxaddr = INT64_MAX,
        .fc_degree = H5F_CLOSE_STRONG,
        .terminate = forget_driver,
        .fapl_size = sizeof(rf_h5_storage *),
        .open = open_handle,
        .close = close_handle,
        .query = list_features,
        .get_eoa = get_allocated,
        .set_eoa = set_allocated,
        .get_eof = get_size,
        .read = read_bytes,
        .write = write_bytes,
        .truncate = set_size,
        .fl_map = H5FD_FLMAP_DICHOTOMY,
    };
    hid_t access = H5Pcreate(H5P_FILE_ACCESS);

    H5Eset_auto2(H5E_DEFAULT, NULL, NULL);
    if (registered < 0) {
        registered = H5FDregister(&driver);
    }
    H5Pset_driver(access, registered, (const void *)&storage);
    return access;
}
