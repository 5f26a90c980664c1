#include "formats/nsys/read.h"

#include "formats/common/slice_layout.h"
#include "formats/common/sources.h"
#include "formats/nsys/scan.h"

bool rf_nsys_read_trace(const rf_context *context, rf_sources sources, rf_trace *trace,
                        rf_error *error)
{
    rf_partition own = rf_sources_scatter(context->comm, sources);
    rf_slice_scan scan = rf_slice_scan_create(trace);
    bool ok = true;

    for (size_t i = own.first; ok && i < own.end; i++) {
        ok = rf_nsys_scan_file(&scan, sources, i, error);
        rf_progress(context->log, (double)(i + 1 - own.first), (double)(own.end - own.first));
    }
    rf_slice_route *routes = rf_comm_agree(context->comm, ok, error)
                                 ? rf_slice_layout_make(context, sources, &scan, error)
                                 : NULL;

    /* An export does not say which group a collective is of, so there are no communicators. */
    ok = routes && rf_slice_trace_open(context->comm, &scan.log, routes, NULL, trace, error);
    free(routes);
    rf_slice_scan_release(&scan);
    return ok;
}
