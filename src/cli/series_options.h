/* The options of the commands that set several runs side by side. */
#ifndef RF_CLI_SERIES_OPTIONS_H
#define RF_CLI_SERIES_OPTIONS_H

#include "cli/options.h"
#include "pipeline/gather_runs.h"
#include "report/markup.h"
#include "report/render.h"
#include "report/reshape.h"

extern const rf_option rf_series_options[];     /* --metric, --format, --top, --allow-partial */
extern const rf_option rf_regression_options[]; /* --threshold, --min-share */

typedef struct {
    rf_series_request request;
    rf_style style;
    rf_top top;
} rf_series_settings;

bool rf_series_options_parse(const rf_arguments *arguments, rf_series_settings *settings,
                             rf_error *error);

/*
 * Collective. Analyses the runs into a series on the first process. Results from the store are
 * named as the store has them.
 */
bool rf_series_options_load(const rf_context *context, const rf_series_settings *settings,
                            rf_series *series, rf_error *error);

/* A page or picture to write besides what is printed. */
extern const rf_option rf_picture_options[]; /* -o, --force, --title */

typedef struct {
    rf_output_request output; /* without a path if none is wanted */
    rf_picture_kind kind;
    rf_picture_style style;
} rf_picture_settings;

bool rf_series_options_parse_picture(const rf_arguments *arguments, rf_picture_settings *settings,
                                     rf_error *error);

/* Collective. As rf_target_begin() and rf_target_finish(), if a picture is wanted. */
bool rf_series_options_picture_begin(const rf_comm *comm, const rf_picture_settings *settings,
                                     rf_input_request runs, rf_target *target, rf_error *error);
bool rf_series_options_picture_finish(const rf_comm *comm, rf_target *target, bool ok,
                                      rf_error *error);

/* Sets `share` from an option such as "10%" or "10", and leaves it if that is not given. */
bool rf_series_options_parse_share(const rf_arguments *arguments, const char *option, double *share,
                                   rf_error *error);

#endif
