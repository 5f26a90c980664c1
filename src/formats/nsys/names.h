/* What the names in an export's tables mean. */
#ifndef RF_FORMATS_NSYS_NAMES_H
#define RF_FORMATS_NSYS_NAMES_H

#include "formats/common/slice.h"
#include "model/regions.h"

typedef enum {
    RF_NSYS_RANGE, /* of NVTX */
    RF_NSYS_MPI_CALL,
    RF_NSYS_CUDA_CALL,
    RF_NSYS_KERNEL,
    RF_NSYS_GRAPH, /* traced as a whole, without its kernels */
    RF_NSYS_MEMORY_COPY,
    RF_NSYS_MEMORY_SET,
} rf_nsys_row_kind;

/* The name of a memory copy, by its copyKind. */
const char *rf_nsys_names_of_copy(int64_t copy_kind);

/* Returns the part of a slice that its name decides, and adds its region. */
rf_slice rf_nsys_names_define(rf_regions *regions, rf_nsys_row_kind kind, rf_span name);

#endif
