/* The instance profiles of OpenMDAO 2 and 3. */
#ifndef RF_FORMATS_IPROF_H
#define RF_FORMATS_IPROF_H

#include "formats/format.h"

extern const rf_format rf_format_iprof;

#endif
