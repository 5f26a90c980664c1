/* `perf script` text: a heading for each sample, then its frames, the leaf first. */
#ifndef RF_FORMATS_SAMPLES_PERF_SCRIPT_H
#define RF_FORMATS_SAMPLES_PERF_SCRIPT_H

#include "formats/samples/common/sample_tally.h"
#include "io/lines.h"

bool rf_perf_script_is_one(rf_span start);

/* Reads the samples whose headings start in the piece. */
void rf_perf_script_parse(rf_lines *lines, rf_sample_tally *tally);

#endif
