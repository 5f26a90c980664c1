/* Options that several commands share, and the requests that they make. */
#ifndef RF_CLI_OPTIONS_H
#define RF_CLI_OPTIONS_H

#include "command/command.h"
#include "pipeline/summarize.h"
#include "report/markup.h"

extern const rf_option rf_input_options[];     /* --from, --strict, --quiet */
extern const rf_option rf_analysis_options[];  /* overhead and clusters */
extern const rf_option rf_selection_options[]; /* --under, --fold, --time and the like */
extern const rf_option rf_wait_options[];      /* --no-waits, --clocks */
extern const rf_option rf_clock_options[];     /* --clocks, for commands that write events */
extern const rf_option rf_privacy_options[];   /* --include-private */
extern const rf_option rf_output_options[];    /* -o, --force */
extern const rf_option rf_removal_options[];   /* --remove-inputs */

/* The operands are the inputs. */
bool rf_options_parse_input(const rf_arguments *arguments, rf_input_request *request,
                            rf_error *error);
bool rf_options_parse_analysis(const rf_arguments *arguments, rf_analysis_request *request,
                               rf_error *error);
bool rf_options_parse_output(const rf_arguments *arguments, rf_output_request *request,
                             rf_error *error);

/* Without --clocks, `mode` becomes `preset`. */
bool rf_options_parse_clocks(const rf_arguments *arguments, rf_clock_mode preset,
                             rf_clock_mode *mode, rf_error *error);

/* Checks that each --set is KEY=VALUE. */
bool rf_options_check_settings(const rf_metadata *options, rf_error *error);

/* Fails unless the options of a selection are well formed. */
bool rf_options_check_selection(const rf_metadata *options, rf_error *error);

/* Checks the input options, for a command that has no others. */
bool rf_options_check_input(const rf_arguments *arguments, rf_error *error);

/* Parses the input, analysis and output options together. */
bool rf_options_parse_summarize(const rf_arguments *arguments, rf_summarize_request *request,
                                rf_error *error);

/* Leaves `ranks` empty without --ranks. */
bool rf_options_parse_ranks(const rf_arguments *arguments, rf_ranges *ranks, rf_error *error);

rf_picture_style rf_options_parse_picture_style(const rf_arguments *arguments);

#endif
