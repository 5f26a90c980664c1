/* One metric's stored values: a row for each call path, and a column for each location. */
#ifndef RF_FORMATS_CUBEX_MATRIX_H
#define RF_FORMATS_CUBEX_MATRIX_H

#include "formats/cubex/anchor.h"
#include "formats/cubex/tar.h"
#include "parallel/share.h"

typedef enum { RF_CUBE_ADD, RF_CUBE_LEAST, RF_CUBE_GREATEST } rf_cube_combining;

typedef struct {
    const char *name;
    size_t bytes;
    enum { RF_CUBE_REAL, RF_CUBE_SIGNED, RF_CUBE_UNSIGNED } encoding;
    rf_cube_combining combining;
    size_t offset; /* of the number within the value */
} rf_cube_data_type;

/* NULL for one that is not a single number. */
const rf_cube_data_type *rf_cube_find_data_type(const char *name);

static inline bool rf_cube_is_inclusive(const rf_cube_metric *metric)
{
    return strcmp(metric->type, "INCLUSIVE") == 0;
}

/*
 * Reads the given columns of a metric of known data type into `values`, which has a row for each
 * of the anchor's nodes, in their order. Whether the data is damaged does not depend on `columns`.
 */
bool rf_cube_matrix_read(const rf_tar *tar, const rf_cube_anchor *anchor,
                         const rf_cube_metric *metric, rf_share columns, double *values,
                         rf_error *damage);

#endif
