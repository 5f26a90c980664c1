/* Folded stacks, as flame graphs are drawn from: ROOT;...;LEAF WEIGHT on each line. */
#ifndef RF_FORMATS_SAMPLES_FOLDED_FOLDED_H
#define RF_FORMATS_SAMPLES_FOLDED_FOLDED_H

#include "formats/format.h"

/* The format has no comments, so an estimated tree is marked by a first frame on every line. */
#define RF_FOLDED_ESTIMATE_MARK "[estimated tree];"

extern const rf_format rf_format_folded;

bool rf_folded_write(const rf_context *context, const rf_summary *summary, const char *path,
                     rf_error *error);

#endif
