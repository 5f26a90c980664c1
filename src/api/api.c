/* The public API, as a thin layer over the pipeline. */
#include "rankfold/rankfold.h"

#include "base/memory.h"
#include "formats/summary/summary_format.h"
#include "pipeline/summarize.h"

#include <stdio.h>

typedef struct {
    rf_log log;
    const rankfold_options *options;
} caller_log;

const char *rankfold_version(void)
{
    return RANKFOLD_VERSION;
}

static void pass_on(rf_log *log, rf_log_kind kind, const char *text)
{
    const rankfold_options *options = ((caller_log *)log)->options;

    if (kind == RF_LOG_WARNING && options->on_warning) {
        options->on_warning(text, options->user_data);
    }
}

static bool summarize(const rf_comm *comm, rf_summarize_request *request,
                      const rankfold_options *options, rf_error *error)
{
    caller_log log = {{pass_on, NULL}, options};
    rf_context context = {comm, rf_comm_is_root(comm) ? &log.log : NULL};
    rf_summary summary = {0};

    if (options->overhead &&
        !rf_overhead_parse(options->overhead, &request->analysis.correction, error)) {
        return false;
    }
    bool ok = rf_summarize(&context, request, &rf_format_summary, &summary, error);

    rf_summary_release(&summary);
    return ok;
}

int rankfold_summarize(const char *const *inputs, size_t input_count, const char *output,
                       const rankfold_options *options, char *message, size_t message_size)
{
    /* A caller built against an older header has fewer members. */
    rankfold_options known = {0};
    rf_error error = {0};

    if (options) {
        memcpy(&known, options, RF_MIN(options->size, sizeof known));
    }
    rf_summarize_request request = {
        .input = {inputs, input_count, known.from, known.strict != 0},
        .analysis.cluster_count = (size_t)RF_MAX(known.clusters, 0),
        .output = {output, known.force != 0},
    };
    rf_comm *comm = known.communicator ? rf_comm_create_from_handle(*known.communicator)
                                       : rf_comm_create_single();
    bool ok = summarize(comm, &request, &known, &error);

    rf_comm_destroy(comm);
    if (message && message_size > 0) {
        snprintf(message, message_size, "%s", ok ? "" : error.message);
    }
    return ok ? RF_OK : (int)error.status;
}
