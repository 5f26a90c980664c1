#include "formats/filters/exclusions.h"

#include "analysis/activity/region_class.h"
#include "analysis/overhead/overhead.h"
#include "io/file.h"
#include "model/row_stats.h"
#include "model/selection_record.h"

typedef struct {
    const rf_summary *summary;
    const rf_exclusions_syntax *syntax;
    bool *is_advised; /* by region */
} selection;

static rf_span unthrottled_name(const rf_region *region)
{
    rf_span name = rf_span_of(region->name);

    rf_span_drop_suffix(&name, RF_THROTTLED_SUFFIX);
    return name;
}

/* The tools compare a function's name before TAU adds its place in the source. */
static rf_span function_name(const rf_region *region)
{
    rf_span name = unthrottled_name(region);
    const char *place = rf_span_ends_with(name, "}]") ? rf_span_find_last(name, " [{") : NULL;

    return rf_span_trim(place ? rf_span_between(name.start, place) : name);
}

static bool rule_matches(const rf_exclusions_syntax *syntax, rf_span rule, rf_span name)
{
    bool matches = rule.length == name.length;

    for (size_t i = 0; matches && i < rule.length; i++) {
        matches = rule.start[i] == name.start[i] || syntax->needs_wildcard(rule.start[i]);
    }
    return matches;
}

/* Few regions can each cost a hundredth of the run, so they can be compared with all others. */
static bool hits_another_region(const selection *self, const rf_region *region)
{
    const rf_regions *regions = &self->summary->profile.regions;
    rf_span rule = function_name(region);
    rf_span whole = unthrottled_name(region);

    for (size_t i = 0; i < regions->count; i++) {
        rf_span other = unthrottled_name(&regions->items[i]);
        bool is_same_timer = other.length == whole.length &&
                             strcmp(regions->items[i].module, region->module) == 0 &&
                             memcmp(other.start, whole.start, whole.length) == 0;

        if (!self->is_advised[i] && !is_same_timer &&
            rule_matches(self->syntax, rule, function_name(&regions->items[i]))) {
            return true;
        }
    }
    return false;
}

/* Returns why the region can have no rule, or NULL. */
static const char *find_obstacle(const selection *self, uint32_t id)
{
    const rf_region *region = &self->summary->profile.regions.items[id];
    rf_region_class class = rf_region_class_of(region, false);
    size_t length = function_name(region).length;

    if (class.is_mpi || class.is_openmp || class.spans_thread ||
        rf_row_stats_device(&self->summary->regions.sums[id]) == RF_DEVICE_GPU) {
        return "it belongs to MPI, OpenMP, a GPU or the tool itself";
    }
    if (length == 0 || length > self->syntax->max_name_bytes) {
        return "the tool cannot read a name of this length";
    }
    return hits_another_region(self, region)
               ? "its rule would also match a region that is worth measuring"
               : NULL;
}

/* Returns the number of regions that are better left uninstrumented. */
static size_t print_rules(rf_log *log, const rf_summary *summary,
                          const rf_exclusions_syntax *syntax, rf_buffer *out)
{
    const rf_regions *regions = &summary->profile.regions;
    selection self = {summary, syntax, rf_allocate(regions->count, sizeof(bool))};
    double total = rf_summary_total(summary, 0);
    rf_strings written = {0};
    size_t count = 0;

    for (uint32_t id = 0; id < regions->count; id++) {
        self.is_advised[id] = rf_overhead_is_better_unmeasured(summary, id, total);
        count += self.is_advised[id];
    }
    for (uint32_t id = 0; id < regions->count; id++) {
        if (!self.is_advised[id]) {
            continue;
        }
        rf_span name = function_name(&regions->items[id]);
        const char *obstacle = find_obstacle(&self, id);

        if (obstacle) {
            rf_warn(log, "wrote no rule for %s: %s", regions->items[id].name, obstacle);
        } else if (rf_strings_find(&written, name) == RF_NONE) {
            rf_strings_add(&written, name);
            syntax->print_rule(name, out);
        }
    }
    rf_strings_release(&written);
    free(self.is_advised);
    return count;
}

bool rf_exclusions_write(const rf_context *context, const rf_summary *summary,
                         const rf_exclusions_syntax *syntax, const char *path, rf_error *error)
{
    rf_buffer text = {0};
    rf_file file;

    if (!rf_comm_is_root(context->comm)) {
        return true;
    }
    if (strstr(rf_selection_record_options(&summary->profile), "--rename")) {
        return rf_fail(error, "a filter must name functions as they were measured; give the run's "
                              "own files, without --rename");
    }
    rf_buffer_append_text(&text, "# Measuring these regions costs more than they take.\n");
    rf_buffer_append_text(&text, syntax->head);
    if (summary->profile.overhead.method <= RF_OVERHEAD_COMPENSATED) {
        rf_warn(context->log, "the output excludes nothing, as the cost of measuring is not known; "
                              "give --overhead, --calibration or --baseline-time");
    } else if (print_rules(context->log, summary, syntax, &text) == 0) {
        rf_note(context->log,
                "the output excludes nothing, as no region%s is better left uninstrumented",
                *rf_selection_record_options(&summary->profile) ? " that the selection keeps" : "");
    }
    rf_buffer_append_text(&text, syntax->tail);
    bool ok = rf_file_open_for_writing(&file, path, error) &&
              rf_file_write(&file, 0, text.data, text.length, error) &&
              rf_file_finish(&file, error);

    rf_file_close(&file);
    rf_buffer_release(&text);
    return ok;
}
