/* `perf script` text: a heading for each sample, then its frames, the leaf first. */
#ifndef RF_FORMATS_PERF_SCRIPT_H
#define RF_FORMATS_PERF_SCRIPT_H

#include "formats/common/sampling/lines.h"
#include "formats/common/sampling/tally.h"

bool rf_is_perf_script(rf_span start);

/* Reads the samples whose headings start in the piece. */
void rf_parse_perf_script(rf_lines *lines, rf_sample_tally *tally);

#endif
