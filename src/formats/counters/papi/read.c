#include "formats/counters/papi/papi.h"

#include "base/memory.h"
#include "base/number.h"
#include "base/sort.h"
#include "formats/common/json_report.h"
#include "formats/common/rank_names.h"
#include "formats/counters/common/counter_report.h"

#define OUTPUT_FOLDER "papi_hl_output"

typedef struct {
    rf_counter_report *counter_report;
    const json_t *definitions;
    uint32_t location;
    rf_map entries; /* by the id of a region, in this thread */
} reader;

static bool recognises(rf_span text)
{
    return (rf_span_find(text, "\"papi_version\"") && rf_span_find(text, "\"cpu_info\"")) ||
           (rf_span_find(text, "\"cpu in mhz\"") && rf_span_find(text, "\"threads\""));
}

static void add_value(reader *self, uint32_t entry, const char *event, const json_t *json)
{
    rf_counter_report *counter_report = self->counter_report;
    bool is_time = strcmp(event, "real_time_nsec") == 0;
    double value;

    /* After PAPI_hl_read(), the readings from the middle of the region are there as well. */
    if (!rf_json_report_real(json_object_get(json, "region_value"), &value) &&
        !rf_json_report_real(json_object_get(json, "total"), &value) &&
        !rf_json_report_real(json, &value)) {
        rf_counter_report_damage(counter_report, RF_INPUT_CUT, NULL, "a value of %s is no number",
                                 event);
        return;
    }
    uint32_t metric = rf_counter_report_metric(
        counter_report, rf_span_of(is_time ? RF_TIME : event), is_time ? "s" : "");

    if (rf_span_is(rf_json_report_member_text(json_object_get(self->definitions, event), "type"),
                   "instant")) {
        rf_counter_report_raise(counter_report, entry, metric, value);
    } else {
        rf_counter_report_add(counter_report, entry, metric, is_time ? value / 1e9 : value);
    }
}

/* One pair of begin and end. Its parent began earlier. */
static void add_instance(reader *self, int32_t id, json_t *instance)
{
    double parent_id = -1;
    const char *key;
    json_t *value;

    rf_json_report_real(json_object_get(instance, "parent_region_id"), &parent_id);
    uint32_t parent = parent_id >= 0 && parent_id <= INT32_MAX
                          ? rf_map_get(&self->entries, (uint64_t)parent_id)
                          : RF_NONE;
    uint32_t entry = rf_counter_report_named_entry(self->counter_report, self->location, parent,
                                                   rf_json_report_member_text(instance, "name"));

    rf_map_put(&self->entries, (uint64_t)id, entry);
    rf_counter_report_add_calls(self->counter_report, entry, 1);
    json_object_foreach(instance, key, value)
    {
        if (strcmp(key, "name") != 0 && strcmp(key, "parent_region_id") != 0) {
            add_value(self, entry, key, value);
        }
    }
}

static int compare_ids(const void *a, const void *b)
{
    return RF_COMPARE(*(const int32_t *)a, *(const int32_t *)b);
}

/* By id: a tool that sorts keys as text puts children before their parents. */
static void add_thread(reader *self, json_t *instances)
{
    int32_t *ids = rf_allocate(json_object_size(instances), sizeof *ids);
    size_t count = 0;
    const char *key;
    json_t *instance;

    json_object_foreach(instances, key, instance)
    {
        count += rf_number_parse_index(rf_span_of(key), &ids[count]);
    }
    rf_sort(ids, count, sizeof *ids, compare_ids);
    for (size_t i = 0; i < count; i++) {
        char id[16];

        snprintf(id, sizeof id, "%d", ids[i]);
        add_instance(self, ids[i], json_object_get(instances, id));
    }
    rf_map_release(&self->entries);
    free(ids);
}

/* PAPI 6 has added up the instances of a region, and does not record how regions nest. */
static void add_region_totals(reader *self, const char *name, json_t *totals)
{
    uint32_t entry = rf_counter_report_named_entry(self->counter_report, self->location, RF_NONE,
                                                   rf_span_of(name));
    double calls = 1;
    const char *key;
    json_t *value;

    rf_json_report_real(json_object_get(totals, "region_count"), &calls);
    rf_counter_report_add_calls(self->counter_report, entry, calls);
    json_object_foreach(totals, key, value)
    {
        if (strcmp(key, "region_count") != 0) {
            add_value(self, entry, key, value);
        }
    }
}

static void add_thread_totals(reader *self, const json_t *regions)
{
    const char *name;
    json_t *totals;

    for (size_t i = 0; i < json_array_size(regions); i++) {
        json_object_foreach(json_array_get(regions, i), name, totals)
        {
            add_region_totals(self, name, totals);
        }
    }
}

static void begin_thread(reader *self, const json_t *root, int32_t rank, int32_t number)
{
    static const char *const facts[][2] = {{"papi_version", "papi_version"},
                                           {"cpu_info", "cpu_info"},
                                           {"max_cpu_rate_mhz", "max_cpu_rate_mhz"},
                                           {"max_cpu_rate_mhz", "cpu in mhz"}};

    self->location = rf_counter_report_location(self->counter_report, rank, number);
    for (size_t i = 0; i < RF_COUNT_OF(facts); i++) {
        rf_counter_report_describe(self->counter_report, self->location, facts[i][0],
                                   rf_json_report_member_text(root, facts[i][1]));
    }
}

static void parse(rf_counter_report *counter_report, rf_rank_text rank_text)
{
    rf_error damage;
    json_t *root = rf_json_report_find_object(rank_text.text, &damage);
    reader self = {counter_report, json_object_get(root, "event_definitions")};
    json_t *threads = json_object_get(root, "threads");
    int32_t position = 0;
    const char *key;
    json_t *thread;

    if (!root) {
        rf_counter_report_damage(counter_report, RF_INPUT_UNREADABLE, NULL, "%s", damage.message);
        return;
    }
    /* PAPI 6 lists the threads, under the system's ids. PAPI 7 numbers them. */
    for (size_t i = 0; i < json_array_size(threads); i++) {
        thread = json_array_get(threads, i);
        begin_thread(&self, root, rank_text.rank, position++);
        rf_counter_report_describe(counter_report, self.location, "tid",
                                   rf_json_report_member_text(thread, "id"));
        add_thread_totals(&self, json_object_get(thread, "regions"));
    }
    json_object_foreach(threads, key, thread)
    {
        int32_t number = position++;

        rf_number_parse_index(rf_span_of(key), &number);
        rf_profile_raise_tree_kind(rf_counter_report_profile(counter_report), RF_TREE_EXACT);
        begin_thread(&self, root, rank_text.rank, number);
        add_thread(&self, json_object_get(thread, "regions"));
    }
    json_decref(root);
}

static const rf_counter_report_parser parser = {
    .recognises = recognises,
    .parse = parse,
    .expected = "regions as PAPI's high-level API writes them",
    .tool = "papi",
};

/* By name, so that a killed rank's empty file is reported. */
static rf_claim claim_name(const char *path)
{
    rf_span whole = rf_span_of(path);
    int32_t rank = rf_rank_names_find(path);

    return rank >= 0 && rf_span_find(whole, OUTPUT_FOLDER "/rank_")
               ? (rf_claim){RF_PREFER_PROFILES, false, rank, 0}
               : (rf_claim){0};
}

static bool claims_subdirectory(const char *name)
{
    return strcmp(name, OUTPUT_FOLDER) == 0;
}

static rf_claim claim_content(const char *path, rf_span start)
{
    return rf_counter_report_claim(&parser, path, start);
}

static bool read_profile(const rf_context *context, rf_sources sources, rf_profile *profile,
                         rf_error *error)
{
    return rf_counter_report_read(&parser, context, sources, profile, error);
}

const rf_format rf_format_papi = {
    .name = "papi",
    .description = "PAPI's high-level API: papi_hl_output/rank_N[.json]",
    .claim_content = claim_content,
    .recognises = recognises,
    .claim_name = claim_name,
    .claims_subdirectory = claims_subdirectory,
    .read_profile = read_profile,
};
