/* The files that tell TAU and Score-P which regions to leave out of the next measurement. */
#ifndef RF_FORMATS_FILTERS_FILTERS_H
#define RF_FORMATS_FILTERS_FILTERS_H

#include "formats/format.h"

extern const rf_format rf_format_tau_select;
extern const rf_format rf_format_scorep_filter;

#endif
