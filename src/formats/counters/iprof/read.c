#include "formats/counters/iprof/iprof.h"

#include "base/number.h"
#include "formats/common/local_number.h"
#include "formats/counters/common/counter_report.h"
#include "io/path.h"

#define ROOT "$total"

static bool recognises(rf_span text)
{
    return rf_span_find(text, "\n" ROOT "|");
}

/* Seconds have six decimals, so fewer at the end of the file mean that it was cut. */
static bool has_all_decimals(rf_span seconds)
{
    return seconds.length > 7 && !rf_is_digit(seconds.start[seconds.length - 7]);
}

/* "PATH CALLS SECONDS". A path may hold blanks. */
static bool parse_line(rf_counter_report *counter_report, uint32_t location, rf_span line,
                       bool is_unfinished)
{
    uint32_t entry = RF_NONE;
    rf_span seconds_text = rf_span_take_last_word(&line);
    rf_span calls_text = rf_span_take_last_word(&line);
    double seconds;
    int64_t calls;

    if (line.length == 0 || !rf_local_number_parse(seconds_text, &seconds) ||
        (is_unfinished && !has_all_decimals(seconds_text)) ||
        !rf_number_parse_integer(calls_text, &calls)) {
        return false;
    }
    for (rf_span frame; rf_span_next_field(&line, "|", &frame);) {
        entry = rf_counter_report_named_entry(counter_report, location, entry, frame);
    }
    rf_counter_report_add_calls(counter_report, entry, (double)calls);
    rf_counter_report_add(counter_report, entry,
                          rf_counter_report_metric(counter_report, rf_span_of(RF_TIME), "s"),
                          seconds);
    return true;
}

static void parse(rf_counter_report *counter_report, rf_rank_text rank_text)
{
    uint32_t location = rf_counter_report_location(counter_report, rank_text.rank, 0);

    rf_profile_raise_tree_kind(rf_counter_report_profile(counter_report), RF_TREE_EXACT);
    for (rf_span rest = rank_text.text, line; rf_span_next_line(&rest, &line);) {
        bool is_unfinished = rf_span_end(line) == rf_span_end(rank_text.text);

        line = rf_span_trim(line);
        if (!rf_span_starts_with(line, ROOT)) {
            continue;
        }
        if (!parse_line(counter_report, location, line, is_unfinished)) {
            rf_counter_report_damage(counter_report, RF_INPUT_CUT, line.start,
                                     "expected a call path, its calls and its seconds");
        }
    }
    if (rf_counter_report_lack_a_parent(counter_report, location)) {
        rf_counter_report_damage(counter_report, RF_INPUT_CUT, NULL,
                                 "ends early: some calls lack their callers");
    }
}

static const rf_counter_report_parser parser = {
    .recognises = recognises,
    .parse = parse,
    .expected = "lines that start with " ROOT,
    .tool = "iprof",
};

static rf_claim claim_name(const char *path)
{
    rf_span name = rf_span_of(rf_path_base(path));
    rf_claim claim = {RF_PREFER_PROFILES};

    return rf_span_skip(&name, "iprof.") && rf_number_parse_index(name, &claim.rank)
               ? claim
               : (rf_claim){0};
}

static rf_claim claim_content(const char *path, rf_span start)
{
    return rf_counter_report_claim(&parser, path, start);
}

static bool read_profile(const rf_context *context, rf_sources sources, rf_profile *profile,
                         rf_error *error)
{
    return rf_counter_report_read(&parser, context, sources, profile, error);
}

const rf_format rf_format_iprof = {
    .name = "iprof",
    .description = "OpenMDAO 2 and 3 instance profiles: iprof.N",
    .claim_content = claim_content,
    .claim_name = claim_name,
    .read_profile = read_profile,
};
