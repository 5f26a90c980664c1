/* What reading and writing HDF5 have in common. */
#ifndef RF_FORMATS_SUMMARY_H5_H
#define RF_FORMATS_SUMMARY_H5_H

#include <hdf5.h>

/* Creates the type of variable-length UTF-8 text. The caller closes it. */
hid_t rf_h5_create_text_type(void);

/* The properties for reading or writing `count` values. The caller closes them. */
hid_t rf_h5_create_transfer(hsize_t count);

#endif
