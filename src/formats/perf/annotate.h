/* `perf annotate --stdio`: for each symbol a title, then its source and instructions. */
#ifndef RF_FORMATS_PERF_ANNOTATE_H
#define RF_FORMATS_PERF_ANNOTATE_H

#include "formats/common/sampling/lines.h"
#include "formats/common/sampling/tally.h"

bool rf_is_perf_listing(rf_span start);
void rf_parse_perf_listing(rf_lines *lines, rf_sample_tally *tally);

#endif
