#include "formats/folded/folded.h"

#include "base/memory.h"
#include "formats/common/local_number.h"
#include "formats/common/messy_text.h"
#include "formats/common/sampling/collect.h"

#include <math.h>

enum { LONGEST_QUOTE = 60 };

typedef struct {
    rf_span stack;
    rf_span weight_text;
    double weight;
} folded_line;

static bool parse_line(rf_span line, folded_line *parsed)
{
    const char *weight = rf_span_end(line);

    while (weight > line.start && !rf_is_blank(weight[-1])) {
        weight--;
    }
    parsed->stack = rf_span_trim(rf_span_between(line.start, weight));
    parsed->weight_text = rf_span_between(weight, rf_span_end(line));
    return parsed->stack.length > 0 && rf_is_digit(*weight) &&
           !memchr(line.start, '\0', line.length) &&
           rf_parse_local_real(parsed->weight_text, &parsed->weight) && isfinite(parsed->weight);
}

/* A sentence has a blank after its semicolon. */
static bool has_several_frames(rf_span text)
{
    const char *separator = rf_span_find(text, ";");

    return separator && separator > text.start && separator + 1 < rf_span_end(text) &&
           separator[1] != ' ';
}

static bool has_stacks(rf_span start, size_t least)
{
    rf_lines lines = rf_lines_of(start);
    size_t stacks = 0;
    size_t others = 0;
    folded_line parsed;

    for (rf_span line; rf_lines_next(&lines, &line);) {
        bool is_cut_off = lines.lacks_newline && start.length > RF_SNIFF_BYTES / 2;

        if (has_several_frames(line) && !is_cut_off) {
            /* Tabs are those of a table that has paths in one column. */
            bool is_stack = parse_line(line, &parsed) && !rf_span_find(parsed.stack, "\t");

            stacks += is_stack;
            others += !is_stack;
        }
    }
    return stacks > others && stacks >= least;
}

static bool is_folded(rf_span start)
{
    return has_stacks(start, 1);
}

/* Somewhere in a long log, a line or two may look like a stack by chance. */
static bool is_surely_folded(rf_span text)
{
    return has_stacks(text, 3);
}

/* They are usually made from a recording, which says more and so goes first if it is there. */
static rf_claim claim(const char *path, bool is_mine)
{
    return rf_claim_samples(path, is_mine, RF_PREFER_PARTIAL_PROFILES);
}

static rf_claim claim_name(const char *path)
{
    static const char *const suffixes[] = {".folded", ".folded.gz", ".collapsed", ".collapsed.gz",
                                           NULL};
    bool is_mine = false;

    for (const char *const *suffix = suffixes; *suffix; suffix++) {
        is_mine |= rf_span_ends_with(rf_span_of(path), *suffix);
    }
    return claim(path, is_mine);
}

static rf_claim claim_content(const char *path, rf_span start)
{
    return claim(path, !memchr(start.start, '\0', start.length) &&
                           rf_messy_text_matches(start, is_folded));
}

static void add_stack(rf_sample_tally *tally, folded_line parsed)
{
    uint32_t event = rf_strings_add(&tally->events, rf_span_of(""));
    uint32_t node = RF_NONE;

    if (rf_span_skip(&parsed.stack, RF_FOLDED_ESTIMATE_MARK)) {
        tally->tree_kind = RF_TREE_ESTIMATED;
    }
    for (rf_span name; rf_span_next_field(&parsed.stack, ";", &name);) {
        if (node != RF_NONE && tally->tree_kind == RF_TREE_FLAT) {
            tally->tree_kind = RF_TREE_EXACT;
        }
        name = rf_span_trim(name).length > 0 ? name : rf_span_of("[unknown]");
        node = rf_tree_child(&tally->tree, node, rf_regions_add(&tally->regions, name));
    }
    rf_sample_tally_add(tally,
                        (rf_sample_tally_count){rf_sample_tally_add_thread(tally, -1, -1, ""),
                                                event, node, parsed.weight});
}

/* 1,234 is a thousand times more to some than to others. */
static bool is_ambiguous(rf_span weight)
{
    const char *comma = rf_span_find(weight, ",");

    return comma && comma - weight.start <= 3 && weight.start[0] != '0' &&
           rf_span_end(weight) - comma == 4;
}

/* Such as "Running on node 3", which also has the form of a stack of one frame. */
static bool could_be_sentence(rf_span stack)
{
    for (size_t i = 0; i < stack.length; i++) {
        if (strchr(";(<[", stack.start[i])) {
            return false;
        }
    }
    return rf_span_find(stack, " ");
}

static void take_line(const rf_lines *lines, rf_span line, rf_buffer *doubtful,
                      rf_sample_tally *tally)
{
    folded_line parsed;

    if (!parse_line(line, &parsed) || (lines->lacks_newline && lines->broke_off)) {
        if (has_several_frames(line)) {
            rf_sample_tally_fault(tally, "line %zu: a stack has no weight, and was left out",
                                  lines->number);
        }
    } else if (is_ambiguous(parsed.weight_text)) {
        rf_sample_tally_fault(tally,
                              "line %zu: the comma in %.*s may mark thousands or decimals; "
                              "write the weight without one",
                              lines->number, (int)parsed.weight_text.length,
                              parsed.weight_text.start);
    } else if (could_be_sentence(parsed.stack)) {
        rf_buffer_append(doubtful, line.start, line.length);
        rf_buffer_append_text(doubtful, "\n");
    } else {
        add_stack(tally, parsed);
    }
}

/* Among deeper stacks, such a line counts only if it names one of their frames. */
static void take_doubtful_lines(rf_span text, rf_sample_tally *tally)
{
    size_t known = tally->regions.count;
    size_t left_out = 0;
    folded_line parsed;

    for (rf_span line; rf_span_next_line(&text, &line) && parse_line(line, &parsed);) {
        if (tally->tree_kind == RF_TREE_FLAT ||
            rf_regions_add(&tally->regions, parsed.stack) < known) {
            add_stack(tally, parsed);
        } else if (left_out++ == 0) {
            char *remark = rf_text_format("lines like '%.*s' were taken for other output",
                                          (int)RF_MIN(line.length, LONGEST_QUOTE), line.start);

            tally->remark = rf_strings_keep_text(&tally->strings, remark);
            free(remark);
        }
    }
}

static void parse(rf_lines *lines, rf_sample_tally *tally)
{
    rf_buffer doubtful = {0};

    for (rf_span line; rf_lines_next(lines, &line);) {
        if (line.length > 0 && line.start[0] != '#') {
            take_line(lines, line, &doubtful, tally);
        }
    }
    take_doubtful_lines(rf_buffer_span(&doubtful), tally);
    rf_buffer_release(&doubtful);
}

static const rf_sample_parser *choose_parser(rf_span start)
{
    static const rf_sample_parser parser = {parse};

    (void)start;
    return &parser;
}

static bool read_profile(const rf_context *context, rf_sources sources, rf_profile *profile,
                         rf_error *error)
{
    return rf_collect_samples(context, sources, choose_parser, profile, error);
}

const rf_format rf_format_folded = {
    .name = "folded",
    .description = "folded stacks, for flame graphs",
    .claim_name = claim_name,
    .claim_content = claim_content,
    .recognises = is_surely_folded,
    .read_profile = read_profile,
    .output_kind = RF_OUTPUT_FILE,
    .write_profile = rf_folded_write,
    .favours_one_metric = true,
};
