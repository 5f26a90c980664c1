/* The JSON of PAPI's high-level API. */
#ifndef RF_FORMATS_PAPI_H
#define RF_FORMATS_PAPI_H

#include "formats/format.h"

extern const rf_format rf_format_papi;

#endif
