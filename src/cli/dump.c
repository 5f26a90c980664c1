#include "cli/commands.h"

#include "cli/options.h"
#include "input/load.h"
#include "pipeline/summarize.h"
#include "report/text/listing.h"

static const rf_option dump_options[] = {
    {"ranks", "RANKS", "list only these ranks, as in 0-3,64"},
    {NULL},
};

static bool dump_trace(const rf_context *context, const rf_discovery *discovery,
                       const rf_ranges *ranks, FILE *out, rf_error *error)
{
    rf_trace trace;
    bool complete;
    bool ok = rf_load_trace(context, discovery, &trace, error);

    rf_phase(context->log, "");
    ok = ok && rf_listing_events(&trace, ranks, out, error) &&
         rf_load_review_trace(context, discovery, &trace, &complete, error);
    rf_trace_release(&trace);
    return ok;
}

static bool dump_profile(const rf_context *context, const rf_discovery *discovery,
                         const rf_ranges *ranks, FILE *out, rf_error *error)
{
    rf_summary summary = {0};
    bool ok = rf_analyze(context, discovery, RF_READ_ONLY, &summary, error);

    rf_phase(context->log, "");
    ok = ok && rf_listing_values(&summary.profile, ranks, out, error);
    rf_summary_release(&summary);
    return ok;
}

/* One stream of text gains nothing from more processes. */
static bool dump_alone(const rf_call *call, rf_error *error)
{
    rf_comm *alone = rf_comm_create_single();
    rf_context context = {alone, call->context.log};
    rf_input_request request;
    rf_discovery discovery = {0};
    rf_ranges ranks;
    bool ok = rf_options_parse_ranks(call->arguments, &ranks, error) &&
              rf_options_parse_input(call->arguments, &request, error) &&
              rf_discover(&context, request, &discovery, error);

    if (ok) {
        const rf_ranges *chosen = ranks.count > 0 ? &ranks : NULL;

        ok = rf_discovery_is_trace(&discovery)
                 ? dump_trace(&context, &discovery, chosen, call->out, error)
                 : dump_profile(&context, &discovery, chosen, call->out, error);
    }
    rf_ranges_release(&ranks);
    rf_discovery_release(&discovery);
    rf_comm_destroy(alone);
    return ok;
}

static bool check(const rf_arguments *arguments, rf_error *error)
{
    rf_ranges ranks;
    bool ok = rf_options_parse_ranks(arguments, &ranks, error) &&
              rf_options_check_input(arguments, error);

    rf_ranges_release(&ranks);
    return ok;
}

static bool run(const rf_call *call, rf_error *error)
{
    return rf_comm_agree(call->context.comm, !call->out || dump_alone(call, error), error);
}

const rf_command rf_command_dump = {
    .name = "dump",
    .operands = "INPUT...",
    .summary = "list a trace's events or a profile's rows as text",
    .examples = "rankfold dump run/ --ranks 3 | less\n"
                "rankfold dump run/traces.otf2 | grep MPI_Send\n",
    .option_groups = (const rf_option *const[]){dump_options, rf_input_options, NULL},
    .min_operands = 1,
    .check = check,
    .run = run,
};
