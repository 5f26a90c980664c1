#include "formats/llvm_stats/llvm_stats.h"

#include "base/memory.h"
#include "base/number.h"
#include "formats/common/messy_json.h"
#include "formats/common/readings.h"

#include <fnmatch.h>

#define HEADING "... Statistics Collected ..."
#define DISABLED "Statistics are disabled."
#define GROUP "LLVM"

/* Keys are "component.Variable", and variables are named in CamelCase. */
static bool starts_like_json(rf_span text)
{
    for (rf_span line; rf_span_next_line(&text, &line);) {
        rf_span rest = rf_span_trim(rf_span_between(line.start, rf_span_end(text)));
        rf_span key;

        if (rf_span_skip(&rest, "{")) {
            rest = rf_span_trim(rest);
            if (!rf_span_skip(&rest, "\"") || !rf_span_next_field(&rest, "\":", &key) ||
                !rest.start) {
                return false;
            }
            const char *dot = rf_span_find(key, ".");

            rest = rf_span_trim(rest);
            return dot && rest.length > 0 && rf_is_digit(rest.start[0]) &&
                   ((dot[1] >= 'A' && dot[1] <= 'Z') || rf_span_starts_with(key, "time."));
        }
    }
    return false;
}

static bool recognises(rf_span text)
{
    return rf_span_find(text, HEADING) || rf_span_find(text, DISABLED) || starts_like_json(text);
}

static void add_statistic(rf_readings *readings, int32_t rank, rf_span component, rf_span name,
                          double value)
{
    rf_regions *regions = &rf_readings_profile(readings)->regions;
    bool is_timer = rf_span_is(component, "time");
    bool is_seconds =
        is_timer && (rf_span_ends_with(name, ".wall") || rf_span_ends_with(name, ".user") ||
                     rf_span_ends_with(name, ".sys"));
    uint32_t region = rf_regions_add_in_module(regions, name, component);
    uint32_t entry =
        rf_readings_entry(readings, rf_readings_location(readings, rank, 0), RF_NONE, region);

    rf_regions_set_group(regions, region, rf_span_of(GROUP));
    rf_readings_add_calls(readings, entry, 1);
    rf_readings_add(readings, entry,
                    rf_readings_metric(readings, rf_span_of(is_seconds ? "timer" : "count"),
                                       is_seconds ? "s" : ""),
                    value);
}

static void parse_json(rf_readings *readings, rf_passage passage)
{
    rf_error damage;
    json_t *root = rf_json_find_object(passage.text, &damage);
    const char *key;
    json_t *value;

    if (!root) {
        rf_readings_report(readings, RF_INPUT_UNREADABLE, NULL, "%s", damage.message);
    }
    json_object_foreach(root, key, value)
    {
        const char *dot = strchr(key, '.');
        double number;

        if (dot && rf_json_real(value, &number)) {
            add_statistic(readings, passage.rank, rf_span_between(key, dot), rf_span_of(dot + 1),
                          number);
        } else {
            rf_readings_report(readings, RF_INPUT_CUT, NULL, "'%s' is no statistic", key);
        }
    }
    json_decref(root);
}

/* "VALUE COMPONENT - DESCRIPTION" */
static bool parse_row(rf_readings *readings, int32_t rank, rf_span line)
{
    rf_span number;
    rf_span component;
    double value;

    if (!rf_span_next_word(&line, &number) || !rf_parse_real(number, &value) ||
        !rf_span_next_field(&line, " - ", &component) || !line.start) {
        return false;
    }
    add_statistic(readings, rank, component, line, value);
    return true;
}

/* A build's log has a table for each file that was compiled. They add up. */
static void parse_text(rf_readings *readings, rf_passage passage)
{
    bool is_in_table = false;

    for (rf_span rest = passage.text, line; rf_span_next_line(&rest, &line);) {
        line = rf_span_trim(line);
        if (rf_span_find(line, HEADING)) {
            is_in_table = true;
        } else if (is_in_table && line.length > 0 && !rf_span_starts_with(line, "===-")) {
            is_in_table = parse_row(readings, passage.rank, line);
        }
    }
}

static void parse(rf_readings *readings, rf_passage passage)
{
    if (rf_span_find(passage.text, HEADING)) {
        parse_text(readings, passage);
    } else if (rf_span_find(passage.text, DISABLED)) {
        rf_readings_report(readings, RF_INPUT_EMPTY, NULL,
                           "this compiler was built without statistics; use -save-stats, or a "
                           "build with LLVM_FORCE_ENABLE_STATS");
    } else {
        parse_json(readings, passage);
    }
}

static bool matches_any(const char *patterns, const char *name)
{
    rf_span rest = rf_span_of(patterns ? patterns : "*");
    bool matches = rf_span_is(rest, name);

    for (rf_span field; !matches && rf_span_next_field(&rest, ",", &field);) {
        char *pattern = rf_span_copy(field);

        matches = fnmatch(pattern, name, 0) == 0;
        free(pattern);
    }
    return matches;
}

/* `tree` is NULL if the entries are regions. */
static size_t keep_wanted(rf_values *values, const rf_tree *tree, const bool *is_wanted)
{
    size_t kept = 0;

    for (size_t entry = 0; entry < values->count; entry++) {
        uint32_t index = values->index[entry];

        if (is_wanted[tree ? tree->nodes[index].region : index]) {
            memmove(rf_values_cells(values, kept), rf_values_cells(values, entry),
                    rf_values_width(values) * sizeof(double));
            values->index[kept++] = index;
        }
    }
    return values->count = kept;
}

size_t rf_select_llvm_stats(rf_profile *profile, const char *components, const char *names)
{
    bool *is_wanted = rf_allocate(profile->regions.count, sizeof *is_wanted);
    size_t total = 0;

    for (size_t i = 0; i < profile->regions.count; i++) {
        const rf_region *region = &profile->regions.items[i];

        is_wanted[i] = strcmp(region->group, GROUP) == 0 &&
                       matches_any(components, region->module) && matches_any(names, region->name);
    }
    for (size_t i = 0; i < profile->location_count; i++) {
        rf_location *location = &profile->locations[i];

        total += keep_wanted(&location->tree, &profile->tree, is_wanted);
        keep_wanted(&location->flat, NULL, is_wanted);
    }
    free(is_wanted);
    return total;
}

static const rf_readings_parser parser = {
    .recognises = recognises,
    .parse = parse,
    .expected = "LLVM's table of statistics, or their JSON",
    .tool = "llvm",
    .numbers_its_files = true,
};

static rf_claim claim_content(const char *path, rf_span start)
{
    return rf_claim_readings(&parser, path, start);
}

static bool read_profile(const rf_context *context, rf_sources sources, rf_profile *profile,
                         rf_error *error)
{
    return rf_read_readings(&parser, context, sources, profile, error);
}

const rf_format rf_format_llvm_stats = {
    .name = "llvm-stats",
    .description = "LLVM statistics: the text of -stats, or NAME.stats",
    .claim_content = claim_content,
    .recognises = recognises,
    .lies_in_logs = true,
    .read_profile = read_profile,
};
