/* The nested JSON of Hatchet's GraphFrame.from_literal(), summed over all locations. */
#ifndef RF_FORMATS_VIEWERS_HATCHET_HATCHET_H
#define RF_FORMATS_VIEWERS_HATCHET_HATCHET_H

#include "formats/format.h"

extern const rf_format rf_format_hatchet;

#endif
