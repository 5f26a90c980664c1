/* HPCToolkit's databases of format 4, as hpcprof writes them. */
#ifndef RF_FORMATS_HPCTOOLKIT_HPCTOOLKIT_H
#define RF_FORMATS_HPCTOOLKIT_HPCTOOLKIT_H

#include "formats/format.h"

extern const rf_format rf_format_hpctoolkit;

/* The names of a database's files and folders, ending in NULL. */
extern const char *const rf_hpctoolkit_parts[];

/* What to do about raw measurements or an older database. NULL if `path` is named like neither. */
const char *rf_hpctoolkit_advice(const char *path);

#endif
