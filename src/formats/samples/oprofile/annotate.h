/* `opannotate` with --assembly, --source or both: counts to the left of each line of code. */
#ifndef RF_FORMATS_SAMPLES_OPROFILE_ANNOTATE_H
#define RF_FORMATS_SAMPLES_OPROFILE_ANNOTATE_H

#include "formats/samples/common/sample_tally.h"
#include "io/lines.h"

bool rf_oprofile_annotate_is_listing(rf_span start);
void rf_oprofile_annotate_parse(rf_lines *lines, rf_sample_tally *tally);

#endif
