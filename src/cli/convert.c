#include "cli/commands.h"

#include "cli/options.h"
#include "pipeline/convert.h"

static const rf_option convert_options[] = {
    {"to", "FORMAT", "the format to write"},
    {NULL},
};

static const rf_format *parse(const rf_arguments *arguments, rf_summarize_request *request,
                              rf_error *error)
{
    const char *to = rf_argument(arguments, "to");

    if (!to) {
        rf_error_set(error, RF_WRONG_USAGE, "no format was given; name it with --to");
        return NULL;
    }
    return rf_parse_summarize(arguments, request, error)
               ? rf_format_find(to, rf_format_can_write, "--to", error)
               : NULL;
}

static bool check(const rf_arguments *arguments, rf_error *error)
{
    rf_summarize_request request;

    return parse(arguments, &request, error) != NULL;
}

static bool run(const rf_call *call, rf_error *error)
{
    rf_summarize_request request;
    rf_summary summary = {0};
    const rf_format *format = parse(call->arguments, &request, error);

    if (format && format->write_trace) {
        rf_account account;

        return rf_convert_trace(&call->context,
                                &(rf_convert_request){request.input, request.output}, format,
                                &account, error);
    }
    bool ok = format && rf_summarize(&call->context, &request, format, &summary, error);

    rf_summary_release(&summary);
    return ok;
}

const rf_command rf_command_convert = {
    .name = "convert",
    .operands = "INPUT... --to FORMAT -o OUT",
    .summary = "write a run in another format",
    .examples = "rankfold convert run/ --to summary -o run.h5\n",
    .option_groups = (const rf_option *const[]){convert_options, rf_output_options,
                                                rf_input_options, rf_analysis_options, NULL},
    .least_operands = 1,
    .check = check,
    .run = run,
};
