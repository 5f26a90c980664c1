#include "cli/commands.h"

#include "cli/options.h"
#include "formats/summary/summary_format.h"
#include "report/text/headline.h"
#include "store/pending.h"

#include <stdlib.h>

static const rf_option summarize_options[] = {
    {"pending", NULL, "instead of -o: leave the summary in the store, to be added to a commit",
     .is_rare = true},
    {NULL},
};

static bool parse(const rf_arguments *arguments, rf_summarize_request *request, rf_error *error)
{
    if (!rf_argument(arguments, "pending")) {
        return rf_options_parse_summarize(arguments, request, error);
    }
    if (rf_argument(arguments, "output")) {
        return rf_fail_usage(error, "give either --pending or -o");
    }
    *request = (rf_summarize_request){.command = arguments->line};
    return rf_options_parse_input(arguments, &request->input, error) &&
           rf_options_parse_analysis(arguments, &request->analysis, error);
}

static bool check(const rf_arguments *arguments, rf_error *error)
{
    rf_summarize_request request;

    return parse(arguments, &request, error);
}

static bool summarize(const rf_call *call, const rf_summarize_request *request, rf_error *error)
{
    rf_summary summary = {0};
    bool ok = rf_summarize(&call->context, request, &rf_format_summary, &summary, error);

    if (ok && !rf_argument(call->arguments, "quiet")) {
        ok = rf_headline_print((rf_view_request){call->context.comm, &summary}, call->out, error);
    }
    rf_summary_release(&summary);
    return ok;
}

/* Only the first process needs the store, and the output's name. */
static bool summarize_into_store(const rf_call *call, rf_summarize_request *request,
                                 rf_error *error)
{
    const rf_comm *comm = call->context.comm;
    bool is_root = rf_comm_is_root(comm);
    rf_store store = {0};
    char *path = NULL;
    bool ok =
        !is_root || (rf_store_open(&store, error) &&
                     (path = rf_pending_path(&store, request->input.paths[0], error)) != NULL);

    request->output.path = path ? path : "";
    ok = rf_comm_agree(comm, ok, error) && summarize(call, request, error) &&
         rf_comm_agree(comm, !is_root || rf_pending_settle(call->context.log, &store, path, error),
                       error);
    free(path);
    rf_store_close(&store);
    return ok;
}

static bool run(const rf_call *call, rf_error *error)
{
    rf_summarize_request request;

    if (!parse(call->arguments, &request, error)) {
        return false;
    }
    return request.output.path ? summarize(call, &request, error)
                               : summarize_into_store(call, &request, error);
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
    .option_groups =
        (const rf_option *const[]){rf_output_options, summarize_options, rf_selection_options,
                                   rf_input_options, rf_analysis_options, rf_wait_options, NULL},
    .min_operands = 1,
    .check = check,
    .run = run,
};
