#include "formats/oprofile/oprofile.h"

#include "formats/common/messy_text.h"
#include "formats/common/sampling/collect.h"
#include "formats/oprofile/annotate.h"
#include "formats/oprofile/report.h"

static bool is_oprofile_text(rf_span start)
{
    return rf_is_opannotate_listing(start) || rf_is_opreport(start);
}

static rf_claim claim_content(const char *path, rf_span start)
{
    return rf_claim_samples(path, rf_messy_text_matches(start, is_oprofile_text),
                            RF_PREFER_PROFILES);
}

static void parse_report(rf_lines *lines, rf_sample_tally *tally)
{
    rf_opreport report = {0};

    rf_opreport_parse(lines, &report, tally);
    rf_opreport_count(&report, tally);
    rf_opreport_release(&report);
}

static const rf_sample_parser *choose_parser(rf_span start)
{
    static const rf_sample_parser listing = {rf_parse_opannotate_listing, .is_listing = true};
    static const rf_sample_parser report = {parse_report};

    return rf_is_opannotate_listing(start) ? &listing : &report;
}

static bool read_profile(const rf_context *context, rf_sources sources, rf_profile *profile,
                         rf_error *error)
{
    return rf_collect_samples(context, sources, choose_parser, profile, error);
}

const rf_format rf_format_oprofile = {
    .name = "oprofile",
    .description = "the output of 'opreport --xml' and 'opannotate'",
    .claim_content = claim_content,
    .recognises = is_oprofile_text,
    .read_profile = read_profile,
};
