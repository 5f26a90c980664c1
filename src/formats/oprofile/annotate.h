/* `opannotate` with --assembly, --source or both: counts to the left of each line of code. */
#ifndef RF_FORMATS_OPROFILE_ANNOTATE_H
#define RF_FORMATS_OPROFILE_ANNOTATE_H

#include "formats/common/sampling/lines.h"
#include "formats/common/sampling/tally.h"

bool rf_is_opannotate_listing(rf_span start);
void rf_parse_opannotate_listing(rf_lines *lines, rf_sample_tally *tally);

#endif
