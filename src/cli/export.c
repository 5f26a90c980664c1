#include "cli/commands.h"

#include "cli/options.h"
#include "pipeline/export/export.h"

static bool check(const rf_arguments *arguments, rf_error *error)
{
    rf_output_request output;

    return rf_options_check_input(arguments, error) &&
           rf_options_parse_output(arguments, &output, error);
}

static bool run(const rf_call *call, rf_error *error)
{
    rf_input_request input;
    rf_output_request output;

    return rf_options_parse_input(call->arguments, &input, error) &&
           rf_options_parse_output(call->arguments, &output, error) &&
           rf_export(&call->context, input, output, error);
}

const rf_command rf_command_export = {
    .name = "export",
    .operands = "RUN -o DIR",
    .summary = "pack all that a run holds into a few files for sending on",
    .details = "Traces become .tgz, TAU's merged XML .xml.gz and TAU's profiles .ppk. Files such\n"
               "as .cubex and .slog2 are copied. rankfold reads the packed files as they are,\n"
               "except .slog2 and .pftrace, which it only writes.\n",
    .examples = "rankfold export run/ -o outbox/\n"
                "mpirun -n 64 rankfold export run/ --from otf2 -o outbox/\n",
    .option_groups = (const rf_option *const[]){rf_output_options, rf_input_options, NULL},
    .min_operands = 1,
    .check = check,
    .run = run,
};
