#include "formats/samples/folded/folded.h"

#include "base/memory.h"
#include "base/sort.h"
#include "formats/common/output_limits.h"
#include "formats/common/stacks.h"
#include "formats/samples/common/sample_tally.h"

/* Regions of one name in several modules make one frame, so paths are added up in a new tree. */
typedef struct {
    rf_regions frames;
    rf_tree tree;
    double *weights;
} folding;

static uint32_t add_frame(rf_regions *frames, const rf_region *region)
{
    char *name = rf_text_copy(rf_stacks_shown_name(region));
    bool is_command = strcmp(region->group, RF_COMMAND_GROUP) == 0;

    for (char *at = name; *at; at++) {
        if (*at == ';') {
            *at = ':';
        } else if (rf_is_blank(*at)) {
            *at = is_command ? '_' : ' '; /* as other folding tools spell a command */
        }
    }
    uint32_t id = rf_regions_add(frames, rf_span_of(name));

    free(name);
    return id;
}

static double weight_of(const rf_stacks *stacks, uint32_t node)
{
    return rf_stacks_is_in_seconds(&stacks->profile->metrics.items[stacks->metric])
               ? (double)rf_stack_weight(stacks, NULL, node, stacks->metric)
               : rf_stack_value(stacks, NULL, node, stacks->metric);
}

static folding fold(const rf_stacks *stacks)
{
    const rf_profile *profile = stacks->profile;
    folding folded = {.weights = rf_allocate_zeroed(profile->tree.count, sizeof(double))};
    uint32_t *frames = rf_allocate_ids(profile->regions.count);
    uint32_t *nodes = rf_allocate_ids(profile->tree.count);

    for (size_t i = 0; i < profile->regions.count; i++) {
        frames[i] = add_frame(&folded.frames, &profile->regions.items[i]);
    }
    for (uint32_t i = 0; i < profile->tree.count; i++) {
        rf_node node = profile->tree.nodes[i];

        nodes[i] =
            rf_tree_child(&folded.tree, node.parent == RF_NONE ? RF_NONE : nodes[node.parent],
                          frames[node.region]);
        folded.weights[nodes[i]] += weight_of(stacks, i);
    }
    free(frames);
    free(nodes);
    return folded;
}

/* Never with an exponent, which flamegraph.pl does not read. */
static void print_weight(double weight, FILE *out)
{
    enum { DECIMALS = 9 };
    char *text = rf_text_format("%.*f", DECIMALS, weight);
    size_t length = strlen(text);

    while (text[length - 1] == '0') {
        length--;
    }
    length -= text[length - 1] == '.';
    fprintf(out, " %.*s\n", (int)length, text);
    free(text);
}

typedef struct {
    char *stack;
    double weight;
} line;

static int compare_lines(const void *a, const void *b)
{
    return strcmp(((const line *)a)->stack, ((const line *)b)->stack);
}

static void print(const rf_stacks *stacks, FILE *out)
{
    folding folded = fold(stacks);
    line *lines = rf_allocate(folded.tree.count, sizeof *lines);
    rf_buffer path = {0};
    size_t count = 0;

    for (uint32_t node = 0; node < folded.tree.count; node++) {
        if (folded.weights[node] > 0) {
            path.length = 0;
            rf_tree_print_path(&folded.tree, &folded.frames, node, ";", &path);
            lines[count++] = (line){rf_span_copy(rf_buffer_span(&path)), folded.weights[node]};
        }
    }
    rf_sort(lines, count, sizeof *lines, compare_lines);
    for (size_t i = 0; i < count; i++) {
        fputs(stacks->profile->tree_kind == RF_TREE_ESTIMATED ? RF_FOLDED_ESTIMATE_MARK : "", out);
        fputs(lines[i].stack, out);
        print_weight(lines[i].weight, out);
        free(lines[i].stack);
    }
    free(lines);
    rf_buffer_release(&path);
    rf_regions_release(&folded.frames);
    rf_tree_release(&folded.tree);
    free(folded.weights);
}

bool rf_folded_write(const rf_context *context, const rf_summary *summary, const char *path,
                     rf_error *error)
{
    return rf_output_limits_check_stacks(context->comm, summary, "folded", error) &&
           rf_stacks_write(context, summary, path, print, error);
}
