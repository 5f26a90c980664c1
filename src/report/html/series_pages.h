/*
 * The pages of `diff` and `scaling`. Nothing here communicates. `title` may be NULL, and `path` is
 * an empty file, such as the temporary of an rf_target.
 */
#ifndef RF_REPORT_HTML_SERIES_PAGES_H
#define RF_REPORT_HTML_SERIES_PAGES_H

#include "model/comparison.h"
#include "model/scaling.h"

bool rf_write_comparison_page(const rf_comparison *comparison, const char *title, const char *path,
                              rf_error *error);
bool rf_write_scaling_page(const rf_scaling *scaling, const char *title, const char *path,
                           rf_error *error);

#endif
