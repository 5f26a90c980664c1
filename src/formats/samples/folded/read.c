#include "formats/samples/folded/folded.h"

#include "base/memory.h"
#include "formats/common/local_number.h"
#include "formats/common/log_search.h"
#include "formats/common/rank_labels.h"
#include "formats/samples/common/collect.h"

#include <fnmatch.h>
#include <math.h>

enum { LONGEST_QUOTE = 60, MIN_STACKS_IN_LOG = 3 };

typedef struct {
    rf_span stack;
    rf_span weight_text;
    double weight;
} folded_line;

typedef struct {
    rf_lines *lines;
    rf_sample_tally *tally;
    bool has_only_stacks; /* as its name says; any other file may be a log */
    rf_buffer doubtful;   /* lines that may be a program's output */
    bool has_single_counts;
    rf_strings bare_stacks; /* without their last number, until there are single counts */
} reader;

/* The stack is empty if the line has only a weight. */
static bool parse_line(rf_span line, folded_line *parsed)
{
    const char *weight = rf_span_end(line);

    while (weight > line.start && !rf_is_blank(weight[-1])) {
        weight--;
    }
    parsed->stack = rf_span_trim(rf_span_between(line.start, weight));
    parsed->weight_text = rf_span_between(weight, rf_span_end(line));
    return parsed->weight_text.length > 0 && rf_is_digit(*weight) &&
           !memchr(line.start, '\0', line.length) &&
           rf_local_number_parse(parsed->weight_text, &parsed->weight) && isfinite(parsed->weight);
}

/* A sentence has a blank after its semicolon. */
static bool has_several_frames(rf_span text)
{
    const char *separator = rf_span_find(text, ";");

    return separator && separator > text.start && separator + 1 < rf_span_end(text) &&
           separator[1] != ' ';
}

/* Tabs are those of a table that has paths in one column, and a quoted key is JSON's. */
static bool looks_like_stack(rf_span line)
{
    folded_line parsed;

    return parse_line(line, &parsed) && parsed.stack.length > 0 &&
           !rf_span_find(parsed.stack, "\t") && !rf_span_find(parsed.stack, "\":");
}

/* What speaks for and against a text being folded stacks. */
typedef struct {
    size_t stacks;      /* of several frames */
    size_t non_stacks;  /* lines that have such semicolons, yet are no stacks */
    size_t longest_run; /* of stacks, with no other text between them */
    int64_t lead;       /* of all lines that have a weight over those that have none */
} evidence;

static evidence weigh(rf_span text)
{
    rf_lines lines = rf_lines_of(text);
    evidence found = {0};
    size_t run = 0;

    for (rf_span line; rf_lines_next(&lines, &line);) {
        if (line.length == 0 || (lines.lacks_newline && text.length > RF_SNIFF_BYTES / 2)) {
            continue;
        }
        bool is_stack = looks_like_stack(line);
        bool is_deep = has_several_frames(line);

        found.stacks += is_deep && is_stack;
        found.non_stacks += is_deep && !is_stack;
        found.lead += is_stack ? 1 : -(line.start[0] != '#');
        run = is_stack ? run + is_deep : 0;
        found.longest_run = RF_MAX(found.longest_run, run);
    }
    return found;
}

/* Amid much other text a line or two may look like a stack by chance, but hardly three in a row. */
static bool is_folded(rf_span text)
{
    evidence found = weigh(text);

    return found.stacks > found.non_stacks &&
           (found.lead >= 0 || found.longest_run >= MIN_STACKS_IN_LOG);
}

static bool is_surely_folded(rf_span text)
{
    return weigh(text).stacks >= MIN_STACKS_IN_LOG && is_folded(text);
}

/* Such a start spares reading further, in each of a run's many files. */
static bool is_full_of_stacks(rf_span start)
{
    evidence found = weigh(start);

    return start.length > RF_SNIFF_BYTES / 2 && found.longest_run == found.stacks &&
           found.non_stacks == 0 && found.lead >= (int64_t)RF_MAX(found.stacks, MIN_STACKS_IN_LOG);
}

/* They are usually made from a recording, which says more and so goes first if it is there. */
static rf_claim claim(const char *path, bool is_mine)
{
    return rf_collect_claim(path, is_mine, RF_PREFER_PARTIAL_PROFILES);
}

static bool has_folded_name(const char *path)
{
    static const char *const patterns[] = {"*.folded", "*.folded.gz", "*.collapsed",
                                           "*.collapsed.gz"};
    bool matches = false;

    for (size_t i = 0; i < RF_COUNT_OF(patterns); i++) {
        matches |= fnmatch(patterns[i], path, FNM_CASEFOLD) == 0;
    }
    return matches;
}

static rf_claim claim_name(const char *path)
{
    return claim(path, has_folded_name(path));
}

static rf_claim claim_content(const char *path, rf_span start)
{
    return claim(path, !memchr(start.start, '\0', start.length) &&
                           rf_rank_labels_matches(start, is_folded) &&
                           (is_full_of_stacks(start) || rf_log_search_matches(path, is_folded)));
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

/*
 * difffolded.pl gives each stack once, with two counts. So a stack that ends in no number, or two
 * that differ only in that, show that such numbers belong to the names.
 */
static void count_counts(reader *self, rf_span stack)
{
    size_t known = self->bare_stacks.count;
    folded_line bare;

    /* The last line may be cut after its first count. */
    if (self->has_single_counts || (self->lines->lacks_newline && known > 1)) {
        return;
    }
    self->has_single_counts = !parse_line(stack, &bare) || bare.stack.length == 0 ||
                              rf_strings_add(&self->bare_stacks, bare.stack) < known;
}

static void take_line(reader *self, rf_span line)
{
    const rf_lines *lines = self->lines;
    folded_line parsed;

    if (!parse_line(line, &parsed) || (lines->lacks_newline && lines->input.damage)) {
        if (self->has_only_stacks || has_several_frames(line)) {
            rf_sample_tally_fault(self->tally, "line %zu: a stack has no weight, and was left out",
                                  lines->number);
        }
    } else if (is_ambiguous(parsed.weight_text)) {
        rf_sample_tally_fault(self->tally,
                              "line %zu: the comma in %.*s may mark thousands or decimals; "
                              "write the weight without one",
                              lines->number, (int)parsed.weight_text.length,
                              parsed.weight_text.start);
    } else if (!self->has_only_stacks && could_be_sentence(parsed.stack)) {
        rf_buffer_append(&self->doubtful, line.start, line.length);
        rf_buffer_append_text(&self->doubtful, "\n");
    } else if (self->has_only_stacks || parsed.stack.length > 0) {
        count_counts(self, parsed.stack);
        add_stack(self->tally, parsed);
    }
}

/* Quotes the first line that has a weight, yet was not counted. */
static void remark_on(rf_span line, const char *taken_for, rf_sample_tally *tally)
{
    if (!tally->remark) {
        char *remark =
            rf_text_format("lines like '%.*s' were taken for %s",
                           (int)RF_MIN(line.length, LONGEST_QUOTE), line.start, taken_for);

        tally->remark = rf_strings_keep_text(&tally->strings, remark);
        free(remark);
    }
}

/* Among deeper stacks, such a line counts only if it names one of their frames. */
static void take_doubtful_lines(rf_span text, rf_sample_tally *tally)
{
    size_t known = tally->regions.count;
    folded_line parsed;

    for (rf_span line; rf_span_next_line(&text, &line) && parse_line(line, &parsed);) {
        if (tally->tree_kind == RF_TREE_FLAT ||
            rf_regions_add(&tally->regions, parsed.stack) < known) {
            add_stack(tally, parsed);
        } else {
            remark_on(line, "other output", tally);
        }
    }
}

/* A thread's name may start with '#' too, as in "#1_worker". */
static bool is_comment(rf_span line, rf_sample_tally *tally)
{
    folded_line parsed;

    if (line.start[0] != '#') {
        return false;
    }
    if (!parse_line(line, &parsed)) {
        return true;
    }
    if (!rf_is_blank(line.start[1])) {
        return false;
    }
    remark_on(line, "comments", tally);
    return true;
}

static void parse(rf_lines *lines, rf_sample_tally *tally)
{
    reader self = {lines, tally, has_folded_name(lines->path)};

    for (rf_span line; rf_lines_next(lines, &line);) {
        if (line.length > 0 && !is_comment(line, tally)) {
            take_line(&self, line);
        }
    }
    if (!self.has_single_counts && tally->tree_kind != RF_TREE_FLAT) {
        rf_sample_tally_release(tally);
        rf_sample_tally_fault(tally,
                              "each stack has two counts, as difffolded.pl writes them; give "
                              "the two original files to 'rankfold diff'");
    } else {
        take_doubtful_lines(rf_buffer_span(&self.doubtful), tally);
    }
    rf_buffer_release(&self.doubtful);
    rf_strings_release(&self.bare_stacks);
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
