#include "formats/counters/llvm_stats/llvm_stats.h"

#include "base/memory.h"
#include "base/number.h"
#include "formats/common/json_report.h"
#include "formats/counters/common/counter_report.h"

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

static void add_statistic(rf_counter_report *counter_report, int32_t rank, rf_span component,
                          rf_span name, double value)
{
    rf_regions *regions = &rf_counter_report_profile(counter_report)->regions;
    bool is_timer = rf_span_is(component, "time");
    bool is_seconds =
        is_timer && (rf_span_ends_with(name, ".wall") || rf_span_ends_with(name, ".user") ||
                     rf_span_ends_with(name, ".sys"));
    uint32_t region = rf_regions_add_in_module(regions, name, component);
    uint32_t entry = rf_counter_report_entry(
        counter_report, rf_counter_report_location(counter_report, rank, 0), RF_NONE, region);

    rf_regions_set_group(regions, region, rf_span_of(GROUP));
    rf_counter_report_add_calls(counter_report, entry, 1);
    rf_counter_report_add(counter_report, entry,
                          rf_counter_report_metric(counter_report,
                                                   rf_span_of(is_seconds ? "timer" : "count"),
                                                   is_seconds ? "s" : ""),
                          value);
}

static void parse_json(rf_counter_report *counter_report, rf_rank_text rank_text)
{
    rf_error damage;
    json_t *root = rf_json_report_find_object(rank_text.text, &damage);
    const char *key;
    json_t *value;

    if (!root) {
        rf_counter_report_damage(counter_report, RF_INPUT_UNREADABLE, NULL, "%s", damage.message);
    }
    json_object_foreach(root, key, value)
    {
        const char *dot = strchr(key, '.');
        double number;

        if (dot && rf_json_report_real(value, &number)) {
            add_statistic(counter_report, rank_text.rank, rf_span_between(key, dot),
                          rf_span_of(dot + 1), number);
        } else {
            rf_counter_report_damage(counter_report, RF_INPUT_CUT, NULL, "'%s' is no statistic",
                                     key);
        }
    }
    json_decref(root);
}

/* "VALUE COMPONENT - DESCRIPTION" */
static bool parse_row(rf_counter_report *counter_report, int32_t rank, rf_span line)
{
    rf_span number;
    rf_span component;
    double value;

    if (!rf_span_next_word(&line, &number) || !rf_number_parse_real(number, &value) ||
        !rf_span_next_field(&line, " - ", &component) || !line.start) {
        return false;
    }
    add_statistic(counter_report, rank, component, line, value);
    return true;
}

/* A build's log has a table for each file that was compiled. They add up. */
static void parse_text(rf_counter_report *counter_report, rf_rank_text rank_text)
{
    bool is_in_table = false;

    for (rf_span rest = rank_text.text, line; rf_span_next_line(&rest, &line);) {
        line = rf_span_trim(line);
        if (rf_span_find(line, HEADING)) {
            is_in_table = true;
        } else if (is_in_table && line.length > 0 && !rf_span_starts_with(line, "===-")) {
            is_in_table = parse_row(counter_report, rank_text.rank, line);
        }
    }
}

static void parse(rf_counter_report *counter_report, rf_rank_text rank_text)
{
    if (rf_span_find(rank_text.text, HEADING)) {
        parse_text(counter_report, rank_text);
    } else if (rf_span_find(rank_text.text, DISABLED)) {
        rf_counter_report_damage(
            counter_report, RF_INPUT_EMPTY, NULL,
            "this compiler was built without statistics; use -save-stats, or a "
            "build with LLVM_FORCE_ENABLE_STATS");
    } else {
        parse_json(counter_report, rank_text);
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

static bool select_statistics(const rf_comm *comm, const rf_metadata *options, const char *run,
                              rf_profile *profile, rf_error *error)
{
    const char *components = rf_metadata_last(options, "component");
    const char *names = rf_metadata_last(options, "statistic");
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
    return rf_comm_any(comm, total > 0) ||
           rf_fail(error,
                   "%s: no LLVM statistic matches; 'rankfold show' without --component and "
                   "--statistic lists them",
                   run);
}

const rf_format_options rf_llvm_stats_options = {
    .names = (const char *const[]){"component", "statistic", NULL},
    .apply = select_statistics,
};

static const rf_counter_report_parser parser = {
    .recognises = recognises,
    .parse = parse,
    .expected = "LLVM's table of statistics, or their JSON",
    .tool = "llvm",
    .numbers_its_files = true,
};

static rf_claim claim_content(const char *path, rf_span start)
{
    return rf_counter_report_claim(&parser, path, start);
}

static bool read_profile(const rf_context *context, rf_sources sources, rf_profile *profile,
                         rf_error *error)
{
    return rf_counter_report_read(&parser, context, sources, profile, error);
}

const rf_format rf_format_llvm_stats = {
    .name = "llvm-stats",
    .description = "LLVM statistics: the text of -stats, or NAME.stats",
    .claim_content = claim_content,
    .recognises = recognises,
    .lies_in_logs = true,
    .read_profile = read_profile,
};
