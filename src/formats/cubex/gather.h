/* Turns Cube's matrices, one at a time, into the sparse values of some locations. */
#ifndef RF_FORMATS_CUBEX_GATHER_H
#define RF_FORMATS_CUBEX_GATHER_H

#include "formats/cubex/matrix.h"

typedef struct rf_cube_gatherer rf_cube_gatherer;

/*
 * `locations` are the profile's for the columns that will be read. With `drops_root`, the first
 * node is left out, and its children become roots.
 */
rf_cube_gatherer *rf_cubex_gatherer_create(const rf_cube_anchor *anchor, rf_profile *profile,
                                           rf_location *locations, size_t location_count,
                                           bool drops_root);
void rf_cubex_gatherer_destroy(rf_cube_gatherer *gatherer);

/* Returns the matrix that rf_cubex_matrix_read() should fill. */
double *rf_cubex_gatherer_matrix(rf_cube_gatherer *gatherer);

/* Each takes what was read into the matrix: as the calls, or as the locations' metric `place`. */
void rf_cubex_gather_visits(rf_cube_gatherer *gatherer, const rf_cube_metric *metric);
void rf_cubex_gather_metric(rf_cube_gatherer *gatherer, const rf_cube_metric *metric, size_t place,
                            rf_aggregation aggregation);

#endif
