/*
 * Only a file's content tells its ranks, so each process first reads its files into slices. Then
 * all learn what was found, decide on the locations, and send the slices to their owners.
 */
#include "formats/chrome/read.h"

#include "formats/chrome/groups.h"
#include "formats/chrome/scan.h"
#include "formats/common/slice_layout.h"
#include "formats/common/sources.h"

#include <inttypes.h>

/* By this name a rank's file is known even when it is empty. */
rf_claim rf_chrome_read_claim_name(const char *path)
{
    static const char *const suffixes[] = {".pt.trace.json", ".pt.trace.json.gz", NULL};

    return rf_claim_without_rank(
        rf_span_ends_with_any(rf_span_of(path), suffixes) ? RF_PREFER_RANK_TRACES : RF_UNCLAIMED);
}

rf_claim rf_chrome_read_claim_content(const char *path, rf_span start)
{
    rf_span text = rf_span_trim(start);

    (void)path;
    if (rf_span_skip(&text, "[")) {
        bool has_events = rf_span_starts_with(rf_span_trim(text), "{") &&
                          rf_span_find(text, "\"ph\"") &&
                          (rf_span_find(text, "\"ts\"") || rf_span_find(text, "\"pid\""));

        return rf_claim_without_rank(has_events ? RF_PREFER_VIEWER_TRACES : RF_UNCLAIMED);
    }
    if (!rf_span_skip(&text, "{") || !rf_span_starts_with(rf_span_trim(text), "\"")) {
        return rf_claim_without_rank(RF_UNCLAIMED);
    }
    bool has_events = rf_span_find(text, "\"traceEvents\"");

    /* The process groups of a large run can fill all that is seen here. */
    if (rf_span_find(text, "\"distributedInfo\"") ||
        (rf_span_find(text, "\"schemaVersion\"") &&
         (has_events || rf_span_find(text, "\"deviceProperties\""))) ||
        (has_events && rf_span_find(text, "\"External id\""))) {
        return rf_claim_without_rank(RF_PREFER_RANK_TRACES);
    }
    return rf_claim_without_rank(has_events ? RF_PREFER_VIEWER_TRACES : RF_UNCLAIMED);
}

/* Collective. */
static bool open_scanned(const rf_context *context, rf_sources sources, rf_chrome_scan *scan,
                         rf_error *error)
{
    rf_trace *trace = scan->slices.trace;
    rf_slice_route *routes = rf_slice_layout_make(context, sources, &scan->slices, error);

    if (!routes) {
        return false;
    }
    rf_comm_sum(context->comm, &scan->python_frames, 1);
    if (scan->python_frames > 0) {
        rf_note(context->log,
                "left out %" PRIu64 " Python frame%s, which need not nest with the operators",
                scan->python_frames, rf_plural(scan->python_frames));
    }
    uint32_t *communicators = rf_chrome_groups_define(context->comm, scan->groups, trace);
    bool ok =
        rf_slice_trace_open(context->comm, &scan->slices.log, routes, communicators, trace, error);

    free(communicators);
    free(routes);
    return ok;
}

bool rf_chrome_read_trace(const rf_context *context, rf_sources sources, rf_trace *trace,
                          rf_error *error)
{
    rf_partition own = rf_sources_scatter(context->comm, sources);
    rf_chrome_scan scan = {rf_slice_scan_create(trace), rf_chrome_groups_create()};
    bool ok = true;

    for (size_t i = own.first; ok && i < own.end; i++) {
        ok = rf_chrome_scan_file(&scan, sources, i, error);
        rf_progress(context->log, (double)(i + 1 - own.first), (double)(own.end - own.first));
    }
    ok = rf_comm_agree(context->comm, ok, error) && open_scanned(context, sources, &scan, error);
    rf_slice_scan_release(&scan.slices);
    rf_chrome_groups_destroy(scan.groups);
    return ok;
}
