/* One metric's stored values: a row for each call path, and a column for each location. */
#ifndef RF_FORMATS_CUBEX_MATRIX_H
#define RF_FORMATS_CUBEX_MATRIX_H

#include "comm/partition.h"
#include "formats/cubex/anchor.h"
#include "formats/cubex/tar.h"

typedef struct {
    const char *name;
    size_t bytes;
    enum { RF_CUBE_REAL, RF_CUBE_SIGNED, RF_CUBE_UNSIGNED } encoding;
    rf_aggregation aggregation;
    size_t offset; /* of the number within the value */
} rf_cube_data_type;

/* Looks up a data type by name. It returns NULL for a type whose values are not single numbers. */
const rf_cube_data_type *rf_cubex_find_data_type(const char *name);

static inline bool rf_cubex_is_inclusive(const rf_cube_metric *metric)
{
    return strcmp(metric->type, "INCLUSIVE") == 0;
}

/*
 * Reads the given columns of a metric of known data type into `values`, which has a row for each
 * of the anchor's nodes, in their order. Whether the data is damaged does not depend on `columns`.
 */
bool rf_cubex_matrix_read(const rf_tar *tar, const rf_cube_anchor *anchor,
                          const rf_cube_metric *metric, rf_partition columns, double *values,
                          rf_error *damage);

#endif
