/* rankfold's own HDF5 file. docs/summary.md gives its layout. */
#ifndef RF_FORMATS_SUMMARY_FORMAT_H
#define RF_FORMATS_SUMMARY_FORMAT_H

#include "formats/format.h"

#define RF_SUMMARY_FORMAT_NAME "rankfold-summary"
#define RF_SUMMARY_FORMAT_VERSION 1

extern const rf_format rf_format_summary;

bool rf_summary_read(const rf_context *context, rf_sources sources, rf_profile *profile,
                     rf_error *error);
bool rf_summary_write(const rf_context *context, const rf_summary *summary, const char *path,
                      rf_error *error);

#endif
