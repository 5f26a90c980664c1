/* What pages and pictures leave out unless asked, since they are made to be passed on. */
#ifndef RF_REPORT_PRIVACY_H
#define RF_REPORT_PRIVACY_H

#include "model/series.h"
#include "report/markup.h"

/* Appends any text, such as a region's name or a message, with each path cut to its last part. */
void rf_privacy_print_text(const char *text, rf_buffer *out);

/* The same for a text that is one path. */
void rf_privacy_print_path(const char *path, rf_buffer *out);

/* The same for source code, in which only absolute paths are cut, and the cut is marked. */
void rf_privacy_print_code(const char *code, rf_buffer *out);

/* True only for the keys that are known to hold no command line, directory or user name. */
bool rf_privacy_allows(rf_setting setting);

/* The style's title, or else what may be shown of the run's name. The caller frees it. */
char *rf_privacy_run_title(const rf_profile *profile, rf_picture_style style);

/* Names each run by the last part of its path, and numbers them if that leaves two alike. */
void rf_privacy_rename_runs(rf_series *series);

#endif
