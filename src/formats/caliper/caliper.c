#include "formats/caliper/caliper.h"

#include "formats/caliper/profile.h"
#include "formats/caliper/trace.h"

/* A run may leave all three kinds, and each tells less than the one before. */
static rf_preference preference_of(rf_span start)
{
    if (rf_span_find(start, ",data=time.offset") &&
        (rf_span_find(start, ",data=event.begin#") || rf_span_find(start, ",data=event.end#"))) {
        return RF_PREFER_RANK_TRACES;
    }
    return rf_span_find(start, ",data=spot.channel") ? RF_PREFER_PROFILES : RF_PREFER_CUBE_PROFILES;
}

static rf_claim claim_content(const char *path, rf_span start)
{
    bool is_caliper =
        rf_span_starts_with(start, "__rec=") || rf_span_find(start, "\n__rec=node,id=");

    (void)path;
    return rf_claim_without_rank(is_caliper ? preference_of(start) : RF_UNCLAIMED);
}

static bool check_one_kind(rf_sources sources, rf_error *error)
{
    for (size_t i = 1; i < sources.count; i++) {
        if (sources.items[i].claim.preference != sources.items->claim.preference) {
            return rf_fail(error,
                           "%s and %s are different kinds of Caliper output; name only the traces, "
                           "or one profile",
                           sources.items->path, sources.items[i].path);
        }
    }
    return true;
}

static bool read_profile(const rf_context *context, rf_sources sources, rf_profile *profile,
                         rf_error *error)
{
    return check_one_kind(sources, error) &&
           rf_caliper_profile_read(context, sources, profile, error);
}

static bool open_trace(const rf_context *context, rf_sources sources, rf_trace *trace,
                       rf_error *error)
{
    return check_one_kind(sources, error) && rf_caliper_trace_open(context, sources, trace, error);
}

const rf_format rf_format_caliper = {
    .name = "caliper",
    .description = "Caliper traces, profiles by rank and aggregates: *.cali",
    .claim_content = claim_content,
    .read_profile = read_profile,
    .open_trace = open_trace,
};
