#include "formats/viewers/callgrind/callgrind.h"

#include "base/memory.h"
#include "formats/common/stacks.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>

#define MAX_CALLS 1e18

typedef struct {
    const rf_stacks *stacks;
    FILE *out;
    size_t metric_count;
    size_t *metrics;     /* in the order of the events */
    uint64_t *inclusive; /* by node and event */

    /* A name is spelled out once, and then given by its number. */
    rf_strings objects;
    rf_strings files;
    rf_strings functions;
} writer;

static void print_on_one_line(const char *text, FILE *out)
{
    for (const char *at = text; *at; at++) {
        fputc(rf_is_blank(*at) ? ' ' : *at, out);
    }
}

static void print_name(const writer *self, const char *key, rf_strings *names, const char *name)
{
    size_t known = names->count;

    name = *name ? name : "???";
    uint32_t id = rf_strings_add(names, rf_span_of(name));

    fprintf(self->out, "%s=(%u)", key, id + 1);
    if (id == known) {
        fputc(' ', self->out);
        print_on_one_line(name, self->out);
    }
    fputc('\n', self->out);
}

/* An event's name is a letter and then letters and digits, unlike any other. */
static void add_event(const rf_metric *metric, rf_strings *events)
{
    rf_buffer name = {0};

    rf_buffer_append_text(&name, isalpha((unsigned char)metric->name[0]) ? "" : "m");
    for (const char *at = metric->name; *at; at++) {
        rf_buffer_append(&name, at, isalnum((unsigned char)*at) ? 1 : 0);
    }
    while (rf_strings_find(events, rf_buffer_span(&name)) != RF_NONE) {
        rf_buffer_print(&name, "%zu", events->count);
    }
    rf_strings_add(events, rf_buffer_span(&name));
    rf_buffer_release(&name);
}

/* callgrind_annotate takes the line "events" for the end of the header. */
static void print_events(const writer *self)
{
    rf_strings events = {0};

    for (size_t event = 0; event < self->metric_count; event++) {
        const rf_metric *metric = &self->stacks->profile->metrics.items[self->metrics[event]];

        add_event(metric, &events);
        fprintf(self->out, "event: %s : ", events.items[event].start);
        print_on_one_line(metric->name, self->out);
        fputs(rf_stacks_is_in_seconds(metric) ? " (ns)\n" : "\n", self->out);
    }
    fputs("events:", self->out);
    for (size_t event = 0; event < events.count; event++) {
        fprintf(self->out, " %s", events.items[event].start);
    }
    fputc('\n', self->out);
    rf_strings_release(&events);
}

static void print_costs(const writer *self, const uint64_t *costs)
{
    for (size_t event = 0; event < self->metric_count; event++) {
        fprintf(self->out, " %" PRIu64, costs[event]);
    }
    fputc('\n', self->out);
}

static void print_header(const writer *self, const uint64_t *totals)
{
    const rf_profile *profile = self->stacks->profile;

    fputs("# callgrind format\nversion: 1\ncreator: rankfold " RANKFOLD_VERSION "\ncmd: ",
          self->out);
    print_on_one_line(profile->run_name, self->out);
    fprintf(self->out, "\ndesc: Tree: %s\n", rf_tree_kind_name(profile->tree_kind));
    fprintf(self->out, "desc: Locations: %zu\npositions: line\n",
            rf_location_table_measured_count(&self->stacks->summary->location_table));
    print_events(self);
    fputs("summary:", self->out);
    print_costs(self, totals);
}

/* The row after the last node holds the totals. */
static uint64_t *inclusive_of(const writer *self, uint32_t node)
{
    size_t row = node == RF_NONE ? self->stacks->profile->tree.count : node;

    return self->inclusive + row * self->metric_count;
}

static uint64_t own_cost(const writer *self, uint32_t node, size_t event)
{
    return (uint64_t)rf_stack_weight(self->stacks, NULL, node, self->metrics[event]);
}

/* From the rounded values, so that a call costs exactly what lies below it. */
static void sum_upwards(const writer *self)
{
    const rf_tree *tree = &self->stacks->profile->tree;

    for (uint32_t node = (uint32_t)tree->count; node-- > 0;) {
        for (size_t event = 0; event < self->metric_count; event++) {
            inclusive_of(self, node)[event] += own_cost(self, node, event);
            inclusive_of(self, tree->nodes[node].parent)[event] += inclusive_of(self, node)[event];
        }
    }
}

static void print_function(writer *self, const rf_region *region, bool is_callee)
{
    print_name(self, is_callee ? "cob" : "ob", &self->objects, region->module);
    print_name(self, is_callee ? "cfi" : "fl", &self->files, region->file);
    print_name(self, is_callee ? "cfn" : "fn", &self->functions, rf_stacks_shown_name(region));
}

/* A call that was not counted is written as one: readers take 0 calls for the caller's own cost. */
static void print_call(writer *self, uint32_t caller, uint32_t callee)
{
    double calls = fmin(fmax(self->stacks->summary->tree.sums[callee].calls, 1), MAX_CALLS);

    print_function(self, rf_stacks_region_at(self->stacks, caller), false);
    print_function(self, rf_stacks_region_at(self->stacks, callee), true);
    fprintf(self->out, "calls=%lld %d\n%d", llround(calls),
            RF_MAX(rf_stacks_region_at(self->stacks, callee)->line, 0),
            RF_MAX(rf_stacks_region_at(self->stacks, caller)->line, 0));
    print_costs(self, inclusive_of(self, callee));
}

static void print_node(writer *self, uint32_t node)
{
    const rf_region *region = rf_stacks_region_at(self->stacks, node);
    uint32_t parent = self->stacks->profile->tree.nodes[node].parent;

    fputc('\n', self->out);
    if (parent != RF_NONE) {
        print_call(self, parent, node);
    }
    print_function(self, region, false);
    fprintf(self->out, "%d", RF_MAX(region->line, 0));
    for (size_t event = 0; event < self->metric_count; event++) {
        fprintf(self->out, " %" PRIu64, own_cost(self, node, event));
    }
    fputc('\n', self->out);
}

static void print(const rf_stacks *stacks, FILE *out)
{
    const rf_profile *profile = stacks->profile;
    writer self = {stacks, out, stacks->sum_count};

    self.metrics = rf_allocate(self.metric_count, sizeof *self.metrics);
    self.inclusive =
        rf_allocate_zeroed(profile->tree.count + 1, self.metric_count * sizeof(uint64_t));
    /* Readers sort by the first event. */
    self.metrics[0] = stacks->metric;
    for (size_t i = 0, event = 1; i < stacks->sum_count; i++) {
        if (stacks->sums[i] != stacks->metric) {
            self.metrics[event++] = stacks->sums[i];
        }
    }
    sum_upwards(&self);
    print_header(&self, inclusive_of(&self, RF_NONE));
    for (uint32_t node = 0; node < profile->tree.count; node++) {
        if (rf_stacks_region_at(stacks, node)->additive) {
            print_node(&self, node);
        }
    }
    free(self.metrics);
    free(self.inclusive);
    rf_strings_release(&self.objects);
    rf_strings_release(&self.files);
    rf_strings_release(&self.functions);
}

static bool write_profile(const rf_context *context, const rf_summary *summary, const char *path,
                          rf_error *error)
{
    return rf_stacks_write(context, summary, path, print, error);
}

const rf_format rf_format_callgrind = {
    .name = "callgrind",
    .description = "a call graph for KCachegrind and callgrind_annotate",
    .usual_name = "*callgrind*",
    .output_kind = RF_OUTPUT_FILE,
    .write_profile = write_profile,
    .favours_one_metric = true,
};
