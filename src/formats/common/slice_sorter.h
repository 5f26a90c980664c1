/*
 * Sorts any number of slices in a fixed amount of memory. Sorted runs go to a scratch file, and are
 * merged whenever a location is read. Nothing here communicates.
 */
#ifndef RF_FORMATS_COMMON_SLICE_SORTER_H
#define RF_FORMATS_COMMON_SLICE_SORTER_H

#include "base/error.h"
#include "formats/common/slice.h"

#include <stddef.h>

typedef struct rf_slice_sorter rf_slice_sorter;

/* It holds at most `run_length` slices in memory. */
rf_slice_sorter *rf_slice_sorter_create(size_t run_length);
void rf_slice_sorter_destroy(rf_slice_sorter *sorter);

/* These two fail only if the scratch file does. Nothing may be added after the second. */
bool rf_slice_sorter_add(rf_slice_sorter *sorter, const rf_slice *slice, rf_error *error);
bool rf_slice_sorter_finish(rf_slice_sorter *sorter, rf_error *error);

/*
 * Gives `take` the slices of one `track`: by start, then the longer first unless they have a depth,
 * then by `order`. Stops and fails when `take` returns false, which must then have set the error.
 */
bool rf_slice_sorter_read(const rf_slice_sorter *sorter, uint32_t track,
                          bool (*take)(void *state, const rf_slice *slice), void *state,
                          rf_error *error);

#endif
