#include "formats/summary/h5.h"

#include "base/memory.h"

hid_t rf_h5_start(void)
{
    /* After a close that failed, the library's exit handler would crash. */
    H5dont_atexit();
    H5Eset_auto2(H5E_DEFAULT, NULL, NULL);
    hid_t access = H5Pcreate(H5P_FILE_ACCESS);

#if H5_VERSION_GE(1, 10, 7)
    /* Summaries never change in place, and many cluster file systems have no locks. */
    H5Pset_file_locking(access, 0, 1);
#endif
    return access;
}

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
    enum { LARGEST_VALUE = 32, MOST_VALUES_AT_ONCE = 32768 };
    hid_t transfer = H5Pcreate(H5P_DATASET_XFER);

    H5Pset_buffer(transfer, LARGEST_VALUE * RF_MIN(count + 1, MOST_VALUES_AT_ONCE), NULL, NULL);
    return transfer;
}
