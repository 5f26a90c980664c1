/* Stands in for the folder otf2/ in a build without libotf2, so that an archive gets an answer. */
#include "formats/otf2/otf2_format.h"

#ifndef RANKFOLD_WITH_OTF2

static rf_claim claim_name(const char *path)
{
    bool is_anchor = rf_span_ends_with(rf_span_of(path), ".otf2");

    return rf_claim_without_rank(is_anchor ? RF_PREFER_RANK_TRACES : RF_UNCLAIMED);
}

static bool refuse(const rf_context *context, rf_sources sources, rf_trace *trace, rf_error *error)
{
    (void)context;
    (void)trace;
    return rf_fail(error,
                   "%s: this rankfold was built without OTF2; rebuild it with "
                   "-DRANKFOLD_WITH_OTF2=ON, or choose other files with --from",
                   sources.items[0].path);
}

static bool refuse_to_write(const rf_context *context, rf_trace *trace, const char *path,
                            rf_event_counts *event_counts, rf_error *error)
{
    (void)context;
    (void)trace;
    (void)event_counts;
    return rf_fail(error,
                   "%s: this rankfold was built without OTF2; rebuild it with "
                   "-DRANKFOLD_WITH_OTF2=ON, or choose another format with --to",
                   path);
}

const rf_format rf_format_otf2 = {
    .name = "otf2",
    .description = "OTF2 trace (not in this build)",
    .claim_name = claim_name,
    .open_trace = refuse,
    .output_kind = RF_OUTPUT_DIRECTORY,
    .write_trace = refuse_to_write,
};

#endif
