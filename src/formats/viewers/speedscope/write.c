#include "formats/viewers/speedscope/speedscope.h"

#include "base/memory.h"
#include "base/number.h"
#include "formats/common/output_limits.h"
#include "formats/common/stacks.h"
#include "io/json.h"

typedef struct {
    const rf_stacks *stacks;
    FILE *out;
    rf_buffer text;
} writer;

static void print_frames(writer *self)
{
    const rf_regions *regions = &self->stacks->profile->regions;

    for (size_t i = 0; i < regions->count; i++) {
        const rf_region *region = &regions->items[i];

        rf_buffer_append_text(&self->text, i > 0 ? ",\n{\"name\":" : "\n{\"name\":");
        rf_json_print_text(rf_stacks_shown_name(region), &self->text);
        if (*region->file || *region->module) {
            rf_buffer_append_text(&self->text, ",\"file\":");
            rf_json_print_text(*region->file ? region->file : region->module, &self->text);
        }
        if (*region->file && region->line >= 0) {
            rf_buffer_print(&self->text, ",\"line\":%d", region->line);
        }
        rf_buffer_append_text(&self->text, "}");
        rf_stacks_flush(&self->text, self->out);
    }
}

static void print_samples(writer *self, const rf_location *location, size_t metric)
{
    const rf_tree *tree = &self->stacks->profile->tree;
    const char *separator = "\n";
    rf_stack_path path = {0};

    for (uint32_t node = 0; node < tree->count; node++) {
        rf_stack_path_visit(&path, tree, node);
        if (rf_stack_value(self->stacks, location, node, metric) == 0) {
            continue;
        }
        rf_buffer_append_text(&self->text, separator);
        for (size_t level = 0; level < path.depth; level++) {
            rf_buffer_print(&self->text, "%s%u", level > 0 ? "," : "[",
                            tree->nodes[path.nodes[level]].region);
        }
        rf_buffer_append_text(&self->text, "]");
        rf_stacks_flush(&self->text, self->out);
        separator = ",\n";
    }
    free(path.nodes);
}

/* Returns their sum. */
static double print_weights(writer *self, const rf_location *location, size_t metric)
{
    double total = 0;

    for (uint32_t node = 0; node < self->stacks->profile->tree.count; node++) {
        double value = rf_stack_value(self->stacks, location, node, metric);

        if (value > 0) {
            rf_buffer_append_text(&self->text, total > 0 ? "," : "");
            rf_number_print_real(&self->text, value);
            total += value;
        }
    }
    return total;
}

static void print_name(writer *self, const rf_location *location, const rf_metric *metric)
{
    size_t count = rf_location_table_measured_count(&self->stacks->summary->location_table);
    rf_buffer name = {0};

    if (location) {
        rf_buffer_print(&name, "%s, rank %d, thread %d", metric->name, location->facts.rank,
                        location->facts.thread);
    } else {
        rf_buffer_print(&name, "%s, sum of %zu location%s", metric->name, count, rf_plural(count));
    }
    if (self->stacks->profile->tree_kind == RF_TREE_ESTIMATED) {
        rf_buffer_append_text(&name, " (estimated tree)");
    }
    rf_json_print_text(rf_buffer_text(&name), &self->text);
    rf_buffer_release(&name);
}

static const char *unit_of(const rf_metric *metric)
{
    if (rf_stacks_is_in_seconds(metric)) {
        return "seconds";
    }
    return rf_stacks_is_in_bytes(metric) ? "bytes" : "none";
}

static void print_profile(writer *self, const rf_location *location, size_t metric)
{
    const rf_metric *measured = &self->stacks->profile->metrics.items[metric];

    rf_buffer_append_text(&self->text, "\n{\"type\":\"sampled\",\"name\":");
    print_name(self, location, measured);
    rf_buffer_print(&self->text, ",\"unit\":\"%s\",\"samples\":[", unit_of(measured));
    print_samples(self, location, metric);
    rf_buffer_append_text(&self->text, "],\n\"weights\":[");
    double total = print_weights(self, location, metric);

    rf_buffer_append_text(&self->text, "],\"startValue\":0,\"endValue\":");
    rf_number_print_real(&self->text, total);
    rf_buffer_append_text(&self->text, "}");
}

static void print(const rf_stacks *stacks, FILE *out)
{
    writer self = {stacks, out};
    size_t active = 0;

    while (stacks->sums[active] != stacks->metric) {
        active++;
    }
    rf_buffer_append_text(&self.text,
                          "{\"$schema\":\"https://www.speedscope.app/file-format-schema.json\",\n"
                          "\"exporter\":\"rankfold " RANKFOLD_VERSION "\",\"name\":");
    rf_json_print_text(stacks->profile->run_name, &self.text);
    rf_buffer_print(&self.text, ",\"activeProfileIndex\":%zu,\n\"shared\":{\"frames\":[", active);
    print_frames(&self);
    rf_buffer_append_text(&self.text, "]},\n\"profiles\":[");
    for (size_t i = 0; i < stacks->sum_count; i++) {
        rf_buffer_append_text(&self.text, i > 0 ? "," : "");
        print_profile(&self, NULL, stacks->sums[i]);
    }
    for (size_t i = 0; stacks->location_count > 1 && i < stacks->location_count; i++) {
        rf_buffer_append_text(&self.text, ",");
        print_profile(&self, &stacks->locations[i], stacks->metric);
    }
    rf_buffer_append_text(&self.text, "]}\n");
    rf_stacks_flush(&self.text, out);
    rf_buffer_release(&self.text);
}

static bool write_profile(const rf_context *context, const rf_summary *summary, const char *path,
                          rf_error *error)
{
    return rf_output_limits_check_stacks(context->comm, summary, "speedscope", error) &&
           rf_stacks_write(context, summary, path, print, error);
}

const rf_format rf_format_speedscope = {
    .name = "speedscope",
    .description = "JSON for the speedscope viewer",
    .usual_name = "*.speedscope.json",
    .output_kind = RF_OUTPUT_FILE,
    .write_profile = write_profile,
    .favours_one_metric = true,
};
