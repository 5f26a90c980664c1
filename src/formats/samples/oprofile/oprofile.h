/* What OProfile prints: `opreport --xml`, and the listings of `opannotate`. */
#ifndef RF_FORMATS_SAMPLES_OPROFILE_OPROFILE_H
#define RF_FORMATS_SAMPLES_OPROFILE_OPROFILE_H

#include "formats/format.h"

/* The event of a recording that used no counter. */
#define RF_OPROFILE_TIMER "TIMER"

extern const rf_format rf_format_oprofile;

#endif
