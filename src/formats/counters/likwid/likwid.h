/* The CSV of likwid-perfctr and likwid-mpirun. */
#ifndef RF_FORMATS_LIKWID_H
#define RF_FORMATS_LIKWID_H

#include "formats/format.h"

extern const rf_format rf_format_likwid;

#endif
