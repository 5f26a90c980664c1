/* SLOG-2, which Jumpshot reads: a tree over time, whose inner nodes hold previews of the rest. */
#ifndef RF_FORMATS_SLOG2_H
#define RF_FORMATS_SLOG2_H

#include "formats/format.h"

extern const rf_format rf_format_slog2;

#endif
