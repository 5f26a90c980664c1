/* Reads one export into slices, and notes which processes, threads and streams it has. */
#ifndef RF_FORMATS_NSYS_SCAN_H
#define RF_FORMATS_NSYS_SCAN_H

#include "formats/common/slice_scan.h"
#include "formats/format.h"

/*
 * Adds the file at `position`, as one of the scan's files for each process in it. Damage is listed,
 * and is no error.
 */
bool rf_nsys_scan_file(rf_slice_scan *scan, rf_sources sources, size_t position, rf_error *error);

#endif
