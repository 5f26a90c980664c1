/* Takes a region's name apart into what another build keeps and what it may change. */
#ifndef RF_ANALYSIS_COMPARE_REGION_NAME_H
#define RF_ANALYSIS_COMPARE_REGION_NAME_H

#include "base/text.h"

#include <stdint.h>

/* The spans point into the name. */
typedef struct {
    rf_span stem; /* without a source position, an empty list of parameters or TAU's " C" */
    rf_span file; /* empty if the name has none */
    int32_t line; /* -1 if the name has none */
} rf_region_name;

rf_region_name rf_region_name_parse(const char *name);

#endif
