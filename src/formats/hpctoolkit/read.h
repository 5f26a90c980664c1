/* Makes a profile of a database. */
#ifndef RF_FORMATS_HPCTOOLKIT_READ_H
#define RF_FORMATS_HPCTOOLKIT_READ_H

#include "formats/format.h"

/* Reads the two files, as a format's read_profile() does. */
bool rf_hpctoolkit_read(const rf_context *context, const rf_source *meta, const rf_source *values,
                        rf_profile *profile, rf_error *error);

#endif
