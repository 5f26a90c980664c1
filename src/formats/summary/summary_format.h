/* rankfold's own HDF5 file. docs/summary.md gives its layout. */
#ifndef RF_FORMATS_SUMMARY_FORMAT_H
#define RF_FORMATS_SUMMARY_FORMAT_H

#include "formats/format.h"
#include "model/summary_parts.h"

#define RF_SUMMARY_FORMAT_NAME "rankfold-summary"
#define RF_SUMMARY_FORMAT_VERSION 1

extern const rf_format rf_format_summary;

bool rf_summary_read(const rf_context *context, rf_sources sources, rf_profile *profile,
                     rf_error *error);
bool rf_summary_write(const rf_context *context, const rf_summary *summary, const char *path,
                      rf_error *error);

/*
 * Collective. If the file's results are of the present revision of the analyses, this sets
 * `is_current` and fills the empty `summary` with those results and with `parts`. It does not set
 * the summary's `complete`.
 */
bool rf_summary_read_results(const rf_comm *comm, const char *path, rf_summary_parts parts,
                             rf_summary *summary, bool *is_current, rf_error *error);

#endif
