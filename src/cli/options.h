/* Options that several commands share, and the requests that they make. */
#ifndef RF_CLI_OPTIONS_H
#define RF_CLI_OPTIONS_H

#include "pipeline/command.h"
#include "pipeline/summarize.h"

extern const rf_option rf_input_options[];    /* --from, --strict, --quiet */
extern const rf_option rf_analysis_options[]; /* overhead and clusters */
extern const rf_option rf_wait_options[];     /* --no-waits, --clocks */
extern const rf_option rf_clock_options[];    /* --clocks, for commands that write events */
extern const rf_option rf_output_options[];   /* -o, --force */
extern const rf_option rf_removal_options[];  /* --remove-inputs */

/* The operands are the inputs. */
bool rf_parse_input(const rf_arguments *arguments, rf_input_request *request, rf_error *error);
bool rf_parse_analysis(const rf_arguments *arguments, rf_analysis_request *request,
                       rf_error *error);
bool rf_parse_output(const rf_arguments *arguments, rf_output_request *request, rf_error *error);

/* Without --clocks, `mode` becomes `preset`. */
bool rf_parse_clocks(const rf_arguments *arguments, rf_clock_mode preset, rf_clock_mode *mode,
                     rf_error *error);

/* That each --set is KEY=VALUE. */
bool rf_check_settings(const rf_metadata *options, rf_error *error);

/* For a command that has no other options. */
bool rf_check_input(const rf_arguments *arguments, rf_error *error);

/* Input, analysis and output. */
bool rf_parse_summarize(const rf_arguments *arguments, rf_summarize_request *request,
                        rf_error *error);

/* Leaves `ranks` empty without --ranks. */
bool rf_parse_ranks(const rf_arguments *arguments, rf_ranges *ranks, rf_error *error);

#endif
