#include "formats/papi/papi.h"

#include "base/memory.h"
#include "base/number.h"
#include "base/sort.h"
#include "formats/common/messy_json.h"
#include "formats/common/rank_names.h"
#include "formats/common/readings.h"

#define OUTPUT_FOLDER "papi_hl_output"

typedef struct {
    rf_readings *readings;
    const json_t *definitions;
    uint32_t location;
    rf_map entries; /* by the id of a region, in this thread */
} reader;

static bool recognises(rf_span text)
{
    return rf_span_find(text, "\"papi_version\"") && rf_span_find(text, "\"cpu_info\"");
}

static void add_value(reader *self, uint32_t entry, const char *event, const json_t *json)
{
    rf_readings *readings = self->readings;
    bool is_time = strcmp(event, "real_time_nsec") == 0;
    double value;

    /* After PAPI_hl_read(), the readings from the middle of the region are there as well. */
    if (!rf_json_real(json_is_object(json) ? json_object_get(json, "region_value") : json,
                      &value)) {
        rf_readings_report(readings, RF_INPUT_CUT, NULL, "a value of %s is no number", event);
        return;
    }
    uint32_t metric =
        rf_readings_metric(readings, rf_span_of(is_time ? RF_TIME : event), is_time ? "s" : "");

    if (rf_span_is(rf_json_member_text(json_object_get(self->definitions, event), "type"),
                   "instant")) {
        rf_readings_raise(readings, entry, metric, value);
    } else {
        rf_readings_add(readings, entry, metric, is_time ? value / 1e9 : value);
    }
}

/* One pair of begin and end. Its parent began earlier. */
static void add_instance(reader *self, int32_t id, json_t *instance)
{
    double parent_id = -1;
    const char *key;
    json_t *value;

    rf_json_real(json_object_get(instance, "parent_region_id"), &parent_id);
    uint32_t parent = parent_id >= 0 && parent_id <= INT32_MAX
                          ? rf_map_get(&self->entries, (uint64_t)parent_id)
                          : RF_NONE;
    uint32_t entry = rf_readings_named_entry(self->readings, self->location, parent,
                                             rf_json_member_text(instance, "name"));

    rf_map_put(&self->entries, (uint64_t)id, entry);
    rf_readings_add_calls(self->readings, entry, 1);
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
        count += rf_parse_index(rf_span_of(key), &ids[count]);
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

static void parse(rf_readings *readings, rf_passage passage)
{
    static const char *const facts[] = {"papi_version", "cpu_info", "max_cpu_rate_mhz"};
    rf_error damage;
    json_t *root = rf_json_find_object(passage.text, &damage);
    reader self = {readings, json_object_get(root, "event_definitions")};
    int32_t position = 0;
    const char *key;
    json_t *thread;

    if (!root) {
        rf_readings_report(readings, RF_INPUT_UNREADABLE, NULL, "%s", damage.message);
        return;
    }
    rf_profile_raise_tree_kind(rf_readings_profile(readings), RF_TREE_EXACT);
    json_object_foreach(json_object_get(root, "threads"), key, thread)
    {
        int32_t number = position++;

        rf_parse_index(rf_span_of(key), &number);
        self.location = rf_readings_location(readings, passage.rank, number);
        add_thread(&self, json_object_get(thread, "regions"));
        for (size_t i = 0; i < RF_COUNT_OF(facts); i++) {
            rf_readings_describe(readings, self.location, facts[i],
                                 rf_json_member_text(root, facts[i]));
        }
    }
    json_decref(root);
}

static const rf_readings_parser parser = {
    .recognises = recognises,
    .parse = parse,
    .expected = "regions as PAPI 7 writes them, in rank_N.json",
    .tool = "papi",
};

/* By name, so that a killed rank's empty file is reported. */
static rf_claim claim_name(const char *path)
{
    rf_span whole = rf_span_of(path);
    int32_t rank = rf_rank_from_name(path);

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
    return rf_claim_readings(&parser, path, start);
}

static bool read_profile(const rf_context *context, rf_sources sources, rf_profile *profile,
                         rf_error *error)
{
    return rf_read_readings(&parser, context, sources, profile, error);
}

const rf_format rf_format_papi = {
    .name = "papi",
    .description = "PAPI's high-level API: papi_hl_output/rank_N.json",
    .claim_content = claim_content,
    .recognises = recognises,
    .claim_name = claim_name,
    .claims_subdirectory = claims_subdirectory,
    .read_profile = read_profile,
};
