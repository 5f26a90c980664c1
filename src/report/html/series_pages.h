/*
 * The pages of `diff` and `scaling`. Nothing here communicates. `path` is an empty
 * file, such as the temporary of an rf_target.
 */
#ifndef RF_REPORT_HTML_SERIES_PAGES_H
#define RF_REPORT_HTML_SERIES_PAGES_H

#include "model/comparison.h"
#include "model/scaling.h"
#include "report/markup.h"

bool rf_series_pages_write_comparison(const rf_comparison *comparison, rf_picture_style style,
                                      const char *path, rf_error *error);
bool rf_series_pages_write_scaling(const rf_scaling *scaling, rf_picture_style style,
                                   const char *path, rf_error *error);

#endif
