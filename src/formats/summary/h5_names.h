/* Lists all that an HDF5 file has. It calls the library, so it is for the sandbox alone. */
#ifndef RF_FORMATS_SUMMARY_H5_NAMES_H
#define RF_FORMATS_SUMMARY_H5_NAMES_H

#include "base/buffer.h"
#include "formats/summary/h5.h"

/* Appends each group's and dataset's path, and PATH@NAME for each attribute, each with a NUL. */
bool rf_h5_names_list(hid_t file, rf_buffer *names);

#endif
