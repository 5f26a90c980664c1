/* Reads a process's files into slices, and notes what each file and each of its tracks is. */
#ifndef RF_FORMATS_CHROME_SCAN_H
#define RF_FORMATS_CHROME_SCAN_H

#include "formats/common/slice_scan.h"
#include "formats/format.h"

typedef struct {
    rf_slice_scan slices;
    struct rf_chrome_groups *groups;
    uint64_t python_frames; /* that were left out */
} rf_chrome_scan;

/* Adds the file at `position`. Damage is listed, and is no error. */
bool rf_chrome_scan_file(rf_chrome_scan *scan, rf_sources sources, size_t position,
                         rf_error *error);

#endif
