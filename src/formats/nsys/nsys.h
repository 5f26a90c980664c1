/* The SQLite exports of NVIDIA's Nsight Systems. */
#ifndef RF_FORMATS_NSYS_NSYS_H
#define RF_FORMATS_NSYS_NSYS_H

#include "formats/format.h"

extern const rf_format rf_format_nsys;

/* What to do with a file that has the name of one of its own reports, or NULL for another. */
const char *rf_nsys_advice(const char *path);

#endif
