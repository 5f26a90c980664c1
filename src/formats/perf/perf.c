#include "formats/perf/perf.h"

#include "formats/messy_text.h"
#include "formats/perf/annotate.h"
#include "formats/perf/script.h"
#include "formats/sampling/collect.h"

static bool is_perf_text(rf_span start)
{
    return rf_is_perf_listing(start) || rf_is_perf_script(start);
}

static bool is_recording(rf_span start)
{
    return rf_span_starts_with(start, "PERFILE2") || rf_span_starts_with(start, "2ELIFREP");
}

/* perf.data usually lies beside its text. It is claimed, last of all, to say what to do with it. */
static rf_claim claim_content(const char *path, rf_span start)
{
    if (is_recording(start)) {
        return rf_claim_samples(path, true, RF_PREFER_SUMMARIES);
    }
    return rf_claim_samples(path, rf_messy_text_matches(start, is_perf_text), RF_PREFER_PROFILES);
}

static void refuse_recording(rf_lines *lines, rf_sample_tally *tally)
{
    (void)lines;
    rf_sample_tally_fault(
        tally, "is perf's binary recording; print it with 'perf script -i FILE > perf.txt'");
}

static const rf_sample_parser *choose_parser(rf_span start)
{
    static const rf_sample_parser recording = {refuse_recording};
    static const rf_sample_parser listing = {rf_parse_perf_listing, .is_listing = true};
    static const rf_sample_parser script = {rf_parse_perf_script, .takes_pieces = true};

    if (is_recording(start)) {
        return &recording;
    }
    return rf_is_perf_listing(start) ? &listing : &script;
}

static bool read_profile(const rf_context *context, rf_sources sources, rf_profile *profile,
                         rf_error *error)
{
    return rf_collect_samples(context, sources, choose_parser, profile, error);
}

const rf_format rf_format_perf = {
    .name = "perf",
    .description = "the text of 'perf script' and 'perf annotate --stdio'",
    .claim_content = claim_content,
    .read_profile = read_profile,
};
