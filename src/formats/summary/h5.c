#include "formats/summary/h5.h"

#include "base/memory.h"

hid_t rf_h5_create_text_type(void)
{
    hid_t type = H5Tcopy(H5T_C_S1);

    H5Tset_size(type, H5T_VARIABLE);
    H5Tset_cset(type, H5T_CSET_UTF8);
    return type;
}

/* By default, each transfer of text clears a megabyte: half the time of a small summary. */
hid_t rf_h5_create_transfer(hsize_t count)
{
    enum { LARGEST_VALUE = 32, MAX_VALUES_AT_ONCE = 32768 };
    hid_t transfer = H5Pcreate(H5P_DATASET_XFER);

    H5Pset_buffer(transfer, LARGEST_VALUE * RF_MIN(count + 1, MAX_VALUES_AT_ONCE), NULL, NULL);
    return transfer;
}
