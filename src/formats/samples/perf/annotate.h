/* `perf annotate --stdio`: for each symbol a title, then its source and instructions. */
#ifndef RF_FORMATS_SAMPLES_PERF_ANNOTATE_H
#define RF_FORMATS_SAMPLES_PERF_ANNOTATE_H

#include "formats/samples/common/sample_tally.h"
#include "io/lines.h"

bool rf_perf_annotate_is_listing(rf_span start);
void rf_perf_annotate_parse(rf_lines *lines, rf_sample_tally *tally);

#endif
