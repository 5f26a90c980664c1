#include "formats/counters/perun/perun.h"

#include "base/memory.h"

#include "formats/counters/common/counter_report.h"
#include "formats/counters/perun/resources.h"

#include <math.h>

typedef struct {
    rf_counter_report *counter_report;
    uint32_t location;
    const json_t *header;
    rf_span collector;
} reader;

typedef struct {
    uint32_t metric;
    double divisor;
} scale;

static bool recognises(rf_span text)
{
    return rf_span_find(text, "\"resource_type_map\"") ||
           rf_span_find(text, "\"collector_info\"") ||
           (rf_span_find(text, "\"resources\"") && rf_span_find(text, "\"amount\""));
}

/* Units are listed under "TYPE", "TYPE(SUBTYPE)" or "TYPE (SUBTYPE)". */
static rf_span find_unit(const reader *self, const char *type, const char *subtype)
{
    rf_span found = rf_span_of("");
    const char *key;
    json_t *unit;

    json_object_foreach(json_object_get(self->header, "units"), key, unit)
    {
        rf_span rest = rf_span_of(key);

        if (!rf_span_skip(&rest, type)) {
            continue;
        }
        if (*subtype && rf_span_find(rest, subtype)) {
            return rf_json_report_text(unit);
        }
        found = rest.length == 0 || found.length == 0 ? rf_json_report_text(unit) : found;
    }
    return found;
}

static double units_per_second(rf_span unit)
{
    static const char *const units[] = {"s", "ms", "us", "ns"};
    double per_second = 1;

    for (size_t i = 0; i < RF_COUNT_OF(units); i++, per_second *= 1000) {
        if (rf_span_is(unit, units[i])) {
            return per_second;
        }
    }
    return NAN;
}

static scale scale_of(const reader *self, const rf_perun_resource *resource)
{
    const char *type =
        *resource->type ? resource->type : rf_json_report_member_text(self->header, "type").start;
    rf_span unit = find_unit(self, type, resource->subtype);
    bool is_seconds = resource->is_in_seconds || (unit.length == 0 && strcmp(type, "time") == 0);
    double per_second = is_seconds ? 1 : units_per_second(unit);

    if (!isnan(per_second)) {
        return (scale){rf_counter_report_metric(self->counter_report, rf_span_of(RF_TIME), "s"),
                       per_second};
    }
    if (rf_span_is(unit, "sample")) {
        return (scale){rf_counter_report_metric(self->counter_report, rf_span_of("samples"), ""),
                       1};
    }
    const char *name = strcmp(type, "mixed") == 0 && *resource->subtype ? resource->subtype : type;

    /* Only seconds may be called time. */
    if (!*name || strcmp(name, RF_TIME) == 0) {
        name = "amount";
    }
    return (scale){rf_counter_report_metric(self->counter_report, rf_span_of(name), unit.start), 1};
}

/* Sampled profiles list each sample's callers, outermost first. Returns the innermost. */
static uint32_t add_callers(reader *self, const rf_perun_resource *resource, uint32_t metric,
                            double amount)
{
    uint32_t entry = RF_NONE;

    for (size_t i = 0; i < json_array_size(resource->trace); i++) {
        rf_span name = rf_json_report_member_text(json_array_get(resource->trace, i), "func");

        if (name.length > 0) {
            entry =
                rf_counter_report_named_entry(self->counter_report, self->location, entry, name);
            rf_counter_report_add(self->counter_report, entry, metric, amount);
            rf_profile_raise_tree_kind(rf_counter_report_profile(self->counter_report),
                                       RF_TREE_EXACT);
        }
    }
    return entry;
}

static void add_resource(reader *self, const rf_perun_resource *resource)
{
    rf_regions *regions = &rf_counter_report_profile(self->counter_report)->regions;
    uint32_t region = rf_regions_add(regions, rf_span_of(resource->uid));
    scale to = scale_of(self, resource);
    double amount = resource->amount / to.divisor;
    uint32_t parent = rf_span_is(self->collector, "kperf")
                          ? add_callers(self, resource, to.metric, amount)
                          : RF_NONE;
    uint32_t entry = rf_counter_report_entry(self->counter_report, self->location, parent, region);

    rf_counter_report_add_calls(self->counter_report, entry, 1);
    rf_counter_report_add(self->counter_report, entry, to.metric, amount);
    if (!isnan(resource->exclusive)) {
        rf_counter_report_exclude(self->counter_report, entry, to.metric,
                                  amount - resource->exclusive / to.divisor);
    }
    if (*resource->subtype) {
        rf_regions_set_group(regions, region, rf_span_of(resource->subtype));
    }
    /* The time collector's user and sys are parts of its real. */
    if (rf_span_is(self->collector, "time") && strcmp(resource->uid, "real") != 0) {
        regions->items[region].additive = false;
    }
}

static void describe(reader *self, const json_t *root)
{
    static const char *const keys[][2] = {{"cmd", "command"},
                                          {"args", "arguments"},
                                          {"params", "arguments"},
                                          {"param", "arguments"},
                                          {"workload", "workload"}};

    for (size_t i = 0; i < RF_COUNT_OF(keys); i++) {
        rf_counter_report_describe(self->counter_report, self->location, keys[i][1],
                                   rf_json_report_member_text(self->header, keys[i][0]));
    }
    rf_counter_report_describe(self->counter_report, self->location, "collector", self->collector);
    rf_counter_report_describe(self->counter_report, self->location, "commit",
                               rf_json_report_member_text(root, "origin"));
    rf_counter_report_set_host(
        self->counter_report, self->location,
        rf_json_report_member_text(json_object_get(root, "machine"), "host"));
}

/* The earliest files have no header, and another name for the collector. */
static const json_t *member_or(const json_t *object, const char *key, const json_t *otherwise)
{
    return json_object_get(object, key) ? json_object_get(object, key) : otherwise;
}

static void parse(rf_counter_report *counter_report, rf_rank_text rank_text)
{
    rf_perun_resources resources;
    rf_error damage;

    if (!rf_perun_parse(rank_text.text, &resources, &damage)) {
        rf_counter_report_damage(counter_report, RF_INPUT_UNREADABLE, NULL, "%s", damage.message);
        rf_perun_release(&resources);
        return;
    }
    const json_t *root = resources.root;
    const json_t *collector = member_or(root, "collector_info", json_object_get(root, "collector"));
    reader self = {counter_report, rf_counter_report_location(counter_report, rank_text.rank, 0),
                   member_or(root, "header", root), rf_json_report_member_text(collector, "name")};

    describe(&self, root);
    for (size_t i = 0; i < resources.count; i++) {
        add_resource(&self, &resources.items[i]);
    }
    if (resources.unusable > 0) {
        rf_counter_report_damage(counter_report, RF_INPUT_CUT, NULL,
                                 "skipped %zu resource%s without a uid or a numeric amount",
                                 resources.unusable, rf_plural(resources.unusable));
    }
    rf_perun_release(&resources);
}

static const rf_counter_report_parser parser = {
    .recognises = recognises,
    .parse = parse,
    .expected = "a Perun profile with at least one resource",
    .tool = "perun",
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

const rf_format rf_format_perun = {
    .name = "perun",
    .description = "Perun profiles: NAME.perf, in the old or the new layout",
    .claim_content = claim_content,
    .read_profile = read_profile,
};
