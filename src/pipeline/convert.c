#include "pipeline/convert.h"

#include "pipeline/load.h"

static bool write_events(const rf_context *context, const rf_discovery *discovery,
                         const rf_format *format, const char *path, rf_account *account,
                         rf_error *error)
{
    rf_trace trace;
    bool complete;
    bool ok = rf_load_trace(context, discovery, &trace, error);

    if (ok) {
        rf_phase(context->log, "write");
        ok = rf_comm_agree(context->comm,
                           format->write_trace(context, &trace, path, account, error), error) &&
             rf_review_trace(context, discovery, &trace, &complete, error);
    }
    rf_trace_release(&trace);
    return ok;
}

bool rf_convert_trace(const rf_context *context, const rf_convert_request *request,
                      const rf_format *format, rf_account *account, rf_error *error)
{
    rf_discovery discovery;
    rf_target target;
    bool ok = rf_discover(context, request->input, &discovery, error) &&
              rf_target_begin(context->comm, request->output, format->output_kind, &discovery,
                              &target, error);

    *account = (rf_account){0};
    if (ok) {
        ok = write_events(context, &discovery, format, target.temporary, account, error);
        ok = rf_target_finish(context->comm, &target, ok, error);
        rf_phase(context->log, "");
    }
    rf_discovery_release(&discovery);
    return ok;
}
