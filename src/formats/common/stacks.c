#include "formats/common/stacks.h"

#include "base/memory.h"

#include <math.h>

#define NANOSECONDS_PER_SECOND 1e9

/* Just below what an int64_t holds. */
#define HEAVIEST 9.2e18

static void gather_locations(const rf_comm *comm, rf_stacks *stacks)
{
    rf_buffer packed = {0};

    if (stacks->summary->location_table.count > RF_MAX_SEPARATE_LOCATIONS) {
        return;
    }
    for (size_t i = 0; i < stacks->profile->location_count; i++) {
        if (stacks->profile->locations[i].facts.kind != RF_LOCATION_METRICS) {
            rf_location_pack(&stacks->profile->locations[i], &packed);
        }
    }
    rf_comm_gather(comm, &packed);
    stacks->locations =
        rf_allocate(stacks->summary->location_table.count, sizeof *stacks->locations);
    for (rf_span rest = rf_buffer_span(&packed); rest.length > 0;) {
        stacks->locations[stacks->location_count++] = rf_location_unpack(&rest, &stacks->strings);
    }
    rf_buffer_release(&packed);
}

static bool print_to_file(const rf_stacks *stacks, const char *path, rf_stack_printer *print,
                          rf_error *error)
{
    FILE *out = fopen(path, "wbe");

    if (!out) {
        return rf_fail_system(error, path, "write");
    }
    print(stacks, out);
    bool ok = (fflush(out) == 0 && !ferror(out)) || rf_fail_system(error, path, "write");

    return (fclose(out) == 0 || !ok || rf_fail_system(error, path, "write")) && ok;
}

static bool write_call_tree(const rf_context *context, const rf_summary *summary, const char *path,
                            rf_stack_printer *print, rf_error *error)
{
    rf_stacks stacks = {summary, &summary->profile, summary->shown_metric};
    const rf_metrics *metrics = &summary->profile.metrics;

    stacks.sums = rf_allocate(metrics->count, sizeof *stacks.sums);
    for (size_t metric = 0; metric < metrics->count; metric++) {
        if (rf_metric_is_sum(&metrics->items[metric])) {
            stacks.sums[stacks.sum_count++] = metric;
        }
    }
    gather_locations(context->comm, &stacks);
    bool ok = !rf_comm_is_root(context->comm) || print_to_file(&stacks, path, print, error);

    for (size_t i = 0; i < stacks.location_count; i++) {
        rf_location_release(&stacks.locations[i]);
    }
    free(stacks.locations);
    free(stacks.sums);
    rf_strings_release(&stacks.strings);
    return ok;
}

bool rf_stacks_write(const rf_context *context, const rf_summary *summary, const char *path,
                     rf_stack_printer *print, rf_error *error)
{
    const rf_metric *chosen = &summary->profile.metrics.items[summary->shown_metric];

    return rf_aggregation_require_sum(chosen->aggregation, chosen->name, error) &&
           write_call_tree(context, summary, path, print, error);
}

double rf_stack_value(const rf_stacks *stacks, const rf_location *location, uint32_t node,
                      size_t metric)
{
    double value = rf_exclusive_of(&stacks->summary->tree, node, metric)->sum;

    if (location) {
        const double *cells = rf_values_find(&location->tree, node);

        value = cells ? cells[RF_EXCLUSIVE(metric)] : 0;
    }
    return rf_stacks_region_at(stacks, node)->additive && isfinite(value) && value > 0 ? value : 0;
}

int64_t rf_stack_weight(const rf_stacks *stacks, const rf_location *location, uint32_t node,
                        size_t metric)
{
    double value = rf_stack_value(stacks, location, node, metric);

    if (rf_stacks_is_in_seconds(&stacks->profile->metrics.items[metric])) {
        value *= NANOSECONDS_PER_SECOND;
    }
    return llround(fmin(value, HEAVIEST));
}

bool rf_stacks_is_in_seconds(const rf_metric *metric)
{
    return strcmp(metric->unit, "s") == 0;
}

bool rf_stacks_is_in_bytes(const rf_metric *metric)
{
    return strcmp(metric->unit, "B") == 0 || strcmp(metric->unit, "bytes") == 0;
}

void rf_stack_path_visit(rf_stack_path *path, const rf_tree *tree, uint32_t node)
{
    while (path->depth > 0 && path->nodes[path->depth - 1] != tree->nodes[node].parent) {
        path->depth--;
    }
    RF_RESERVE(path->nodes, path->capacity, path->depth + 1);
    path->nodes[path->depth++] = node;
}

void rf_stacks_flush(rf_buffer *buffer, FILE *out)
{
    if (buffer->length > 0) {
        fwrite(buffer->data, 1, buffer->length, out);
    }
    buffer->length = 0;
}
