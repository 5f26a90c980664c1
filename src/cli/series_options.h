/* The options of the commands that set several runs side by side. */
#ifndef RF_CLI_SERIES_OPTIONS_H
#define RF_CLI_SERIES_OPTIONS_H

#include "cli/options.h"
#include "pipeline/gather_runs.h"
#include "report/render.h"
#include "report/reshape.h"

extern const rf_option rf_series_options[];     /* --metric, --format, --top, --allow-partial */
extern const rf_option rf_regression_options[]; /* --threshold, --min-share */

typedef struct {
    rf_series_request request;
    rf_style style;
    rf_top top;
} rf_series_settings;

bool rf_parse_series(const rf_arguments *arguments, rf_series_settings *settings, rf_error *error);

/* Sets `share` from an option such as "10%" or "10", and leaves it if that is not given. */
bool rf_parse_share(const rf_arguments *arguments, const char *option, double *share,
                    rf_error *error);

#endif
