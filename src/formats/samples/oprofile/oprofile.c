#include "formats/samples/oprofile/oprofile.h"

#include "formats/common/rank_labels.h"
#include "formats/samples/common/collect.h"
#include "formats/samples/oprofile/annotate.h"
#include "formats/samples/oprofile/report.h"

static bool is_oprofile_text(rf_span start)
{
    return rf_oprofile_annotate_is_listing(start) || rf_oprofile_report_is_one(start);
}

static rf_claim claim_content(const char *path, rf_span start)
{
    return rf_collect_claim(path, rf_rank_labels_matches(start, is_oprofile_text),
                            RF_PREFER_PROFILES);
}

static void parse_report(rf_lines *lines, rf_sample_tally *tally)
{
    rf_opreport report = {0};

    rf_oprofile_report_parse(lines, &report, tally);
    rf_oprofile_report_count(&report, tally);
    rf_oprofile_report_release(&report);
}

static const rf_sample_parser *choose_parser(rf_span start)
{
    static const rf_sample_parser listing = {rf_oprofile_annotate_parse, .is_listing = true};
    static const rf_sample_parser report = {parse_report};

    return rf_oprofile_annotate_is_listing(start) ? &listing : &report;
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
