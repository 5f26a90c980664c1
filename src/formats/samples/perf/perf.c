#include "formats/samples/perf/perf.h"

#include "base/memory.h"
#include "formats/common/rank_labels.h"
#include "formats/samples/common/collect.h"
#include "formats/samples/perf/annotate.h"
#include "formats/samples/perf/script.h"

static bool is_perf_text(rf_span start)
{
    return rf_perf_annotate_is_listing(start) || rf_perf_script_is_one(start);
}

static bool is_recording(rf_span start)
{
    return rf_span_starts_with(start, "PERFILE2") || rf_span_starts_with(start, "2ELIFREP");
}

/* perf.data is claimed only to say what to do with it, where it is named without its text. */
static rf_claim claim_content(const char *path, rf_span start)
{
    if (is_recording(start)) {
        return (rf_claim){RF_PREFER_SUMMARIES, .is_companion = true, .rank = -1};
    }
    return rf_collect_claim(path, rf_rank_labels_matches(start, is_perf_text), RF_PREFER_PROFILES);
}

static const rf_sample_parser *choose_parser(rf_span start)
{
    static const rf_sample_parser listing = {rf_perf_annotate_parse, .is_listing = true};
    static const rf_sample_parser script = {rf_perf_script_parse, .takes_pieces = true};

    return rf_perf_annotate_is_listing(start) ? &listing : &script;
}

static bool read_profile(const rf_context *context, rf_sources sources, rf_profile *profile,
                         rf_error *error)
{
    rf_source *texts = rf_allocate(sources.count, sizeof *texts);
    size_t count = 0;
    bool ok = true;

    for (size_t i = 0; i < sources.count; i++) {
        if (!sources.items[i].claim.is_companion) {
            texts[count++] = sources.items[i];
        }
    }
    if (count > 0) {
        ok = rf_collect_samples(context, (rf_sources){texts, count}, choose_parser, profile, error);
    } else if (!sources.items->was_listed) {
        ok = rf_fail(
            error, "%s: is perf's binary recording; print it with 'perf script -i FILE > perf.txt'",
            sources.items->path);
    }
    free(texts);
    return ok;
}

const rf_format rf_format_perf = {
    .name = "perf",
    .description = "the text of 'perf script' and 'perf annotate --stdio'",
    .claim_content = claim_content,
    .recognises = is_perf_text,
    .read_profile = read_profile,
};
