/* speedscope's JSON: the sum over all locations for each metric, then each location. */
#ifndef RF_FORMATS_VIEWERS_SPEEDSCOPE_SPEEDSCOPE_H
#define RF_FORMATS_VIEWERS_SPEEDSCOPE_SPEEDSCOPE_H

#include "formats/format.h"

extern const rf_format rf_format_speedscope;

#endif
