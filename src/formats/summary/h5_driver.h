/*
 * The file driver through which libhdf5 reaches our files. It takes no locks, which many cluster
 * file systems lack. And it hides a failed write from the library, which then could not close the
 * file and would crash when the process or MPI ends.
 */
#ifndef RF_FORMATS_SUMMARY_H5_DRIVER_H
#define RF_FORMATS_SUMMARY_H5_DRIVER_H

#include "base/buffer.h"
#include "io/file.h"

#include <hdf5.h>

/* The caller opens `file` and zeroes the rest, and releases both after H5Fclose(). */
typedef struct {
    rf_file file;
    rf_error failure;    /* the first; the caller stops writing once it has a status */
    rf_buffer unwritten; /* the writes from then on, which the library may want to read back */
} rf_h5_storage;

/* The properties with which H5Fopen() or H5Fcreate() uses `storage`. The caller closes them. */
hid_t rf_h5_driver_access(rf_h5_storage *storage);

#endif
