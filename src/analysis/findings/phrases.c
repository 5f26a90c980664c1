#include "analysis/findings/phrases.h"

#include "base/memory.h"
#include "base/units.h"
#include "base/utf8.h"

enum { RANGES_SHOWN = 6, NAME_WIDTH = 60 };

/* A larger ratio, or one to fewer samples, says less than the times do. */
#define MAX_RATIO 100
#define MIN_SAMPLES 10

void rf_phrase_region(const rf_workload *workload, uint32_t region, rf_buffer *out)
{
    rf_span name = rf_span_of(workload->summary->profile.regions.items[region].name);
    const char *parameters = strchr(name.start, '(');
    size_t shown = rf_utf8_offset(name, NAME_WIDTH);

    if (shown == name.length) {
        rf_buffer_append(out, name.start, name.length);
    } else if (parameters && parameters > name.start && parameters < name.start + shown &&
               parameters[-1] != ' ') {
        rf_buffer_print(out, "%.*s(...)", (int)(parameters - name.start), name.start);
    } else {
        /* The end of such a name is often the file and line that tell it from its namesakes. */
        rf_buffer_print(out, "%.*s...%s", (int)rf_utf8_offset(name, NAME_WIDTH / 2), name.start,
                        name.start + rf_utf8_offset(name, rf_utf8_count(name) - NAME_WIDTH / 2));
    }
}

static bool is_library(rf_time_kind kind)
{
    return kind != RF_TIME_NONE && !rf_time_is_computing(kind);
}

static bool is_part_of_caller(const rf_workload *workload, uint32_t node)
{
    uint32_t parent = workload->summary->profile.tree.nodes[node].parent;

    return is_library(workload->kinds[node]) && parent != RF_NONE &&
           workload->kinds[parent] == workload->kinds[node];
}

uint32_t rf_phrase_call_of(const rf_workload *workload, uint32_t node)
{
    while (is_part_of_caller(workload, node)) {
        node = workload->summary->profile.tree.nodes[node].parent;
    }
    return node;
}

void rf_phrase_call(const rf_workload *workload, uint32_t node, rf_buffer *out)
{
    const rf_node *nodes = workload->summary->profile.tree.nodes;
    rf_node call = nodes[rf_phrase_call_of(workload, node)];

    rf_phrase_region(workload, call.region, out);
    if (call.parent != RF_NONE) {
        rf_buffer_append_text(out, " under ");
        rf_phrase_region(workload, nodes[call.parent].region, out);
    }
}

static uint64_t key_of_call(const rf_workload *workload, uint32_t node)
{
    const rf_node *nodes = workload->summary->profile.tree.nodes;
    rf_node call = nodes[rf_phrase_call_of(workload, node)];

    return rf_map_pair(call.region, call.parent == RF_NONE ? RF_NONE : nodes[call.parent].region);
}

double rf_phrase_call_seconds(const rf_workload *workload, uint32_t node)
{
    const rf_tree *tree = &workload->summary->profile.tree;
    uint64_t key = key_of_call(workload, node);
    bool *is_in_call = rf_allocate(tree->count, sizeof *is_in_call);
    double seconds = 0;

    /* The tree is in pre-order, so a library's inner frame can take its caller's answer. */
    for (uint32_t other = 0; other < tree->count; other++) {
        is_in_call[other] = is_part_of_caller(workload, other)
                                ? is_in_call[tree->nodes[other].parent]
                                : workload->kinds[other] == workload->kinds[node] &&
                                      key_of_call(workload, other) == key;
        seconds += is_in_call[other] ? workload->node_seconds[other] : 0;
    }
    free(is_in_call);
    return seconds;
}

void rf_phrase_numbers(const char *noun, const rf_ranges *numbers, rf_buffer *out)
{
    rf_buffer_print(out, "%s%s ", noun, rf_plural(rf_ranges_size(numbers)));
    rf_ranges_print(numbers, RANGES_SHOWN, out);
    if (numbers->count > RANGES_SHOWN) {
        rf_buffer_print(out, " (%s in all)",
                        rf_units_label_count((double)rf_ranges_size(numbers)).text);
    }
}

static void print_place(const rf_workload *workload, rf_lead_words words, rf_buffer *out)
{
    if (words.region == RF_NONE) {
        rf_buffer_print(out, " %s", words.doing);
        return;
    }
    bool is_tool_timer = workload->activities->regions[words.region].spans_thread;

    rf_buffer_append_text(out, is_tool_timer ? " in uninstrumented code (" : " in ");
    rf_phrase_region(workload, words.region, out);
    rf_buffer_append_text(out, is_tool_timer ? ")" : "");
}

/* Without a sample in a region, a rank may still have run it. */
static void print_absent(const rf_workload *workload, bool is_one, rf_buffer *out)
{
    if (workload->sample_seconds > 0) {
        rf_buffer_print(out, " %s no samples there", is_one ? "has" : "have");
    } else {
        rf_buffer_print(out, " %s not run it", is_one ? "does" : "do");
    }
}

void rf_phrase_lead(const rf_workload *workload, const rf_outliers *slow, rf_lead_words words,
                    rf_buffer *out)
{
    size_t absent = words.region == RF_NONE ? 0 : slow->absent_count;
    size_t running = slow->other_count - absent;
    double theirs =
        running > 0 ? slow->others_mean * (double)slow->other_count / (double)running : 0;
    bool has_ratio = theirs > slow->mean / MAX_RATIO &&
                     theirs * (double)running >= MIN_SAMPLES * workload->sample_seconds;
    rf_label own = rf_units_label_seconds(slow->mean);

    rf_buffer_print(out, " spend%s ", words.is_singular ? "s" : "");
    if (has_ratio) {
        rf_buffer_print(out, "%.1f times as long", slow->mean / theirs);
        print_place(workload, words, out);
        rf_buffer_print(out, " as %s%s (%s against %s%s", words.others,
                        absent > 0 ? " that run it" : "", own.text,
                        rf_units_label_seconds(theirs).text, words.unit);
        if (absent > 0) {
            rf_buffer_print(out, "; %s more", rf_units_label_count((double)absent).text);
            print_absent(workload, absent == 1, out);
        }
    } else {
        rf_buffer_print(out, "%s%s", own.text, words.unit);
        print_place(workload, words, out);
        rf_buffer_print(out, " (%s", words.others);
        if (slow->others_mean > slow->mean / MAX_RATIO) {
            rf_buffer_print(out, " %s", rf_units_label_seconds(slow->others_mean).text);
        } else if (running > 0) {
            rf_buffer_append_text(out, " next to none");
        } else {
            print_absent(workload, false, out);
        }
    }
    rf_buffer_append_text(out, ")");
}
