#include "formats/cubex/describe.h"

#include "base/memory.h"
#include "formats/common/marks.h"
#include "formats/common/xml_text.h"
#include "formats/cubex/anchor.h"
#include "formats/cubex/cubex.h"
#include "model/region_role.h"

#include <strings.h>

#define ADDED_ROOT "(all)"

static bool adds_root(const rf_cube_layout *layout)
{
    return layout->nodes[0] == RF_NONE;
}

static void print_attribute(const char *key, const char *value, rf_buffer *out)
{
    rf_buffer_append_text(out, "<attr key=\"");
    rf_xml_append_text(out, key);
    rf_buffer_append_text(out, "\" value=\"");
    rf_xml_append_text(out, value);
    rf_buffer_append_text(out, "\"/>\n");
}

/* Such keys, from an input, would tell Cube how to read that file, not this one. */
static bool is_about_the_file(const char *key)
{
    return strncasecmp(key, "cube", strlen("cube")) == 0 ||
           rf_span_starts_with(rf_span_of(key), "CLUSTER");
}

static void print_attributes(const rf_profile *profile, const rf_cube_layout *layout,
                             rf_buffer *out)
{
    print_attribute(RF_TREE_MARK, rf_tree_kind_name(profile->tree_kind), out);
    if (profile->overhead.method != RF_OVERHEAD_NONE) {
        print_attribute(RF_OVERHEAD_MARK, rf_overhead_method_name(profile->overhead.method), out);
    }
    if (adds_root(layout)) {
        print_attribute(RF_ROOT_MARK, ADDED_ROOT, out);
    }
    for (size_t i = 0; i < profile->metadata.count; i++) {
        rf_setting setting = profile->metadata.items[i];

        if (!is_about_the_file(setting.key)) {
            print_attribute(setting.key, setting.value, out);
        }
    }
}

static void print_metric(rf_cube_metric metric, rf_tree_kind kind, rf_buffer *out)
{
    rf_buffer_print(out, "<metric id=\"%d\" type=\"%s\">\n<disp_name>", metric.id, metric.type);
    rf_xml_append_text(out, metric.name);
    rf_buffer_append_text(out, kind == RF_TREE_ESTIMATED ? " (estimated call tree)" : "");
    rf_buffer_append_text(out, "</disp_name>\n");
    rf_xml_append_element(out, "uniq_name", metric.name);
    rf_xml_append_element(out, "dtype", metric.data_type);
    rf_xml_append_element(out, "uom", metric.unit);
    rf_buffer_append_text(out, "<url></url><descr></descr>\n</metric>\n");
}

static const char *data_type_of(const rf_metric *metric)
{
    if (metric->aggregation == RF_AGGREGATION_MIN) {
        return "MINDOUBLE";
    }
    return metric->aggregation == RF_AGGREGATION_MAX ? "MAXDOUBLE" : "DOUBLE";
}

static void print_metrics(const rf_profile *profile, const rf_cube_layout *layout, rf_buffer *out)
{
    const char *visits_type = layout->has_whole_visits ? "UINT64" : "DOUBLE";

    rf_buffer_append_text(out, "<metrics>\n");
    print_metric((rf_cube_metric){0, RF_CUBE_VISITS, "occ", "EXCLUSIVE", visits_type},
                 profile->tree_kind, out);
    for (size_t i = 0; i < profile->metrics.count; i++) {
        const rf_metric *metric = &profile->metrics.items[i];
        const char *unit = strcmp(metric->unit, "s") == 0 ? "sec" : metric->unit;

        print_metric((rf_cube_metric){(int32_t)i + 1, metric->name, *unit ? unit : "occ",
                                      "EXCLUSIVE", data_type_of(metric)},
                     profile->tree_kind, out);
    }
    rf_buffer_append_text(out, "</metrics>\n");
}

static void print_region(size_t id, const rf_region *region, const char *role, rf_buffer *out)
{
    rf_buffer_print(out, "<region id=\"%zu\" mod=\"", id);
    rf_xml_append_text(out, region->file);
    rf_buffer_print(out, "\" begin=\"%d\" end=\"-1\">\n", region->line);
    rf_xml_append_element(out, "name", region->name);
    rf_xml_append_element(out, "mangled_name", region->name);
    rf_xml_append_element(out, "paradigm", rf_cubex_paradigm_of(region->group));
    rf_xml_append_element(out, "role", role);
    rf_xml_append_element(out, "url", "");
    rf_xml_append_element(out, "descr", region->group);
    rf_buffer_append_text(out, "\n</region>\n");
}

static void print_regions(const rf_regions *regions, const rf_cube_layout *layout, rf_buffer *out)
{
    rf_buffer name = {0};

    for (uint32_t id = 0; id < regions->count; id++) {
        rf_region region = regions->items[id];
        const char *role = rf_region_role_name(region.role);

        name.length = 0;
        rf_regions_print_unique_name(regions, id, &name);
        /* Cube tells namesakes apart by their files, but knows no binaries. */
        if (strcmp(region.module, region.file) != 0) {
            region.name = rf_buffer_text(&name);
        }
        print_region(id, &region, *role ? role : "function", out);
    }
    if (adds_root(layout)) {
        print_region(regions->count, &(rf_region){ADDED_ROOT, "", "", "", -1}, "artificial", out);
    }
    rf_buffer_release(&name);
}

static void close_nodes(size_t count, rf_buffer *out)
{
    for (size_t i = 0; i < count; i++) {
        rf_buffer_append_text(out, "</cnode>\n");
    }
}

static void print_nodes(const rf_profile *profile, const rf_cube_layout *layout, rf_buffer *out)
{
    uint32_t *depths = rf_tree_depths(&profile->tree);
    size_t open = 0;

    for (size_t row = 0; row < layout->row_count; row++) {
        uint32_t node = layout->nodes[row];
        size_t depth = node == RF_NONE ? 0 : (size_t)depths[node] + adds_root(layout);
        size_t region = node == RF_NONE ? profile->regions.count : profile->tree.nodes[node].region;

        close_nodes(open - depth, out);
        rf_buffer_print(out, "<cnode id=\"%zu\" calleeId=\"%zu\">\n", row, region);
        open = depth + 1;
    }
    close_nodes(open, out);
    free(depths);
}

static void print_location(const rf_location_facts *facts, size_t id, rf_buffer *out)
{
    static const char *const types[] = {
        [RF_LOCATION_MAIN] = "thread",
        [RF_LOCATION_THREAD] = "thread",
        [RF_LOCATION_GPU] = "gpu",
        [RF_LOCATION_METRICS] = "metric",
    };

    rf_buffer_print(out, "<location Id=\"%zu\"><name>", id);
    if (*facts->name) {
        rf_xml_append_text(out, facts->name);
    } else {
        rf_buffer_print(out, "%s %d", rf_location_kind_title(facts->kind), facts->thread);
    }
    rf_buffer_print(out, "</name><rank>%d</rank><type>%s</type></location>\n", facts->thread,
                    types[facts->kind]);
}

/* Returns the end of the rank's locations. */
static size_t print_process(const rf_location_table *location_table, size_t first, size_t id,
                            rf_buffer *out)
{
    int32_t rank = location_table->locations[first].rank;
    size_t end = first;

    rf_buffer_print(out,
                    "<locationgroup Id=\"%zu\"><name>Rank %d</name><rank>%d</rank>"
                    "<type>process</type>\n",
                    id, rank, rank);
    for (; end < location_table->count && location_table->locations[end].rank == rank; end++) {
        print_location(&location_table->locations[end], end, out);
    }
    rf_buffer_append_text(out, "</locationgroup>\n");
    return end;
}

/* Some readers take the columns in document order, so a host appears once for each run of ranks. */
static void print_system(const rf_location_table *location_table, rf_buffer *out)
{
    size_t host_count = 0;
    size_t process_count = 0;

    rf_buffer_append_text(out, "<system>\n<systemtreenode Id=\"0\"><name>machine</name>"
                               "<class>machine</class>\n");
    for (size_t i = 0; i < location_table->count;) {
        const char *host = location_table->locations[i].host;

        rf_buffer_print(out, "<systemtreenode Id=\"%zu\">", ++host_count);
        rf_xml_append_element(out, "name", host);
        rf_buffer_append_text(out, "<class>node</class>\n");
        while (i < location_table->count && strcmp(location_table->locations[i].host, host) == 0) {
            i = print_process(location_table, i, process_count++, out);
        }
        rf_buffer_append_text(out, "</systemtreenode>\n");
    }
    rf_buffer_append_text(out, "</systemtreenode>\n<topologies>\n</topologies>\n</system>\n");
}

void rf_cubex_describe(const rf_summary *summary, const rf_cube_layout *layout, rf_buffer *out)
{
    const rf_profile *profile = &summary->profile;

    rf_buffer_append_text(out, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n\n"
                               "<cube version=\"4.4\">\n");
    print_attributes(profile, layout, out);
    rf_buffer_append_text(out, "<doc>\n<mirrors>\n</mirrors>\n</doc>\n");
    print_metrics(profile, layout, out);
    rf_buffer_append_text(out, "<program>\n");
    print_regions(&profile->regions, layout, out);
    print_nodes(profile, layout, out);
    rf_buffer_append_text(out, "</program>\n");
    print_system(&summary->location_table, out);
    rf_buffer_append_text(out, "</cube>\n");
}
