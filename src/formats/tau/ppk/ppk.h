/* ParaProf's packed profiles: one gzip stream of big-endian numbers and Java strings. */
#ifndef RF_FORMATS_PPK_H
#define RF_FORMATS_PPK_H

#include "formats/format.h"

extern const rf_format rf_format_ppk;

/* The rest is for the files of this folder. */

#define RF_PPK_MAGIC "\0P\0P\0K"
enum { RF_PPK_MAGIC_BYTES = 6, RF_PPK_VERSION = 2 };

bool rf_ppk_read(const rf_context *context, rf_sources sources, rf_profile *profile,
                 rf_error *error);
bool rf_ppk_write(const rf_context *context, const rf_summary *summary, const char *path,
                  rf_error *error);

#endif
