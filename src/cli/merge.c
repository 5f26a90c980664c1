#include "cli/commands.h"

#include "cli/options.h"
#include "pipeline/merge/merge.h"

static bool parse(const rf_arguments *arguments, rf_merge_request *request, rf_error *error)
{
    *request = (rf_merge_request){.remove_inputs = rf_argument(arguments, "remove-inputs") != NULL};
    return rf_options_parse_input(arguments, &request->input, error) &&
           rf_options_parse_clocks(arguments, RF_CLOCKS_KEEP, &request->clocks, error) &&
           rf_options_parse_output(arguments, &request->output, error);
}

static bool check(const rf_arguments *arguments, rf_error *error)
{
    rf_merge_request request;

    return parse(arguments, &request, error) && rf_merge_check_name(request.output.path, error);
}

static bool run(const rf_call *call, rf_error *error)
{
    rf_merge_request request;

    return parse(call->arguments, &request, error) && rf_merge(&call->context, &request, error);
}

const rf_command rf_command_merge = {
    .name = "merge",
    .operands = "INPUT... -o DIR/tau.trc",
    .summary = "merge TAU's per-rank traces into one, for TAU's own tools",
    .details = "Writes tau.edf beside tau.trc. Records go by time, then rank and thread, then the\n"
               "order of their file; the bytes are the same on any number of processes.\n"
               "No other command of rankfold needs a merge first.\n",
    .examples = "rankfold merge run/ -o merged/tau.trc\n"
                "mpirun -n 64 rankfold merge run/ -o run/tau.trc --remove-inputs\n",
    .option_groups = (const rf_option *const[]){rf_output_options, rf_removal_options,
                                                rf_input_options, rf_clock_options, NULL},
    .min_operands = 1,
    .name_companion = rf_merge_name_edf,
    .check = check,
    .run = run,
};
