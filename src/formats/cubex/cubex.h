/* Cube4 profiles, as Score-P and Scalasca write them: a tar archive of definitions and matrices. */
#ifndef RF_FORMATS_CUBEX_H
#define RF_FORMATS_CUBEX_H

#include "formats/format.h"

extern const rf_format rf_format_cubex;

/* The rest is for the files of this folder. */

#define RF_CUBE_ANCHOR "anchor.xml"
#define RF_CUBE_VISITS "visits"
#define RF_CUBE_INDEX_MAGIC "CUBEX.INDEX"
#define RF_CUBE_DATA_MAGIC "CUBEX.DATA"

enum { RF_CUBE_SPARSE = 1, RF_CUBE_DENSE = 3 };

bool rf_cubex_read(const rf_context *context, rf_sources sources, rf_profile *profile,
                   rf_error *error);
bool rf_cubex_write(const rf_context *context, const rf_summary *summary, const char *path,
                    rf_error *error);

#endif
