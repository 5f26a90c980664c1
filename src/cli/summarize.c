#include "cli/commands.h"

#include "cli/options.h"
#include "formats/summary/summary_format.h"
#include "report/headline.h"

static bool check(const rf_arguments *arguments, rf_error *error)
{
    rf_summarize_request request;

    return rf_parse_summarize(arguments, &request, error);
}

static bool run(const rf_call *call, rf_error *error)
{
    rf_summarize_request request;
    rf_summary summary = {0};
    bool ok = rf_parse_summarize(call->arguments, &request, error) &&
              rf_summarize(&call->context, &request, &rf_format_summary, &summary, error);

    if (ok && !rf_argument(call->arguments, "quiet")) {
        ok = rf_print_headline((rf_view_request){call->context.comm, &summary}, call->out, error);
    }
    rf_summary_release(&summary);
    return ok;
}

const rf_command rf_command_summarize = {
    .name = "summarize",
    .operands = "INPUT... -o RUN.h5",
    .summary = "fold a run's profiles or traces into one HDF5 summary",
    .details =
        "Builds one call tree over all ranks, corrects it for overhead, clusters the ranks and\n"
        "prints what stands out. The result is the same on any number of processes.\n",
    .examples = "rankfold summarize run/ -o run.h5\n"
                "mpirun -n 64 rankfold summarize run/ -o run.h5\n"
                "rankfold summarize run/ --from tau-profile --overhead 2.9us,2.2us -o run.h5\n"
                "rankfold summarize run/ --baseline-time 41.5s -o run.h5\n",
    .option_groups = (const rf_option *const[]){rf_output_options, rf_input_options,
                                                rf_analysis_options, rf_wait_options, NULL},
    .least_operands = 1,
    .check = check,
    .run = run,
};
