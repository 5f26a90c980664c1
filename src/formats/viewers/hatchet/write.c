/* Hatchet expects a row for each node on each location, so those without calls are written too. */
#include "formats/viewers/hatchet/hatchet.h"

#include "base/number.h"
#include "comm/shared_file.h"
#include "formats/common/output_limits.h"
#include "formats/common/stacks.h"
#include "io/json.h"

#include <math.h>

enum { PIECE_BYTES = 1 << 16 };

typedef struct {
    const rf_profile *profile;
    bool has_calls;
    bool has_threads; /* beside the first of each rank */
    bool has_rows;    /* on this process or an earlier one */
    rf_buffer keys; /* packed JSON strings: of each metric, the exclusive and the inclusive name */
    rf_shared_file *file;
    rf_buffer text;
} writer;

static const rf_region *region_at(const rf_profile *profile, size_t node)
{
    return &profile->regions.items[profile->tree.nodes[node].region];
}

static void print_frame(const rf_region *region, rf_buffer *text)
{
    rf_buffer_append_text(text, "{\"type\":\"function\",\"name\":");
    rf_json_print_text(rf_stacks_shown_name(region), text);
    if (*region->module) {
        rf_buffer_append_text(text, ",\"module\":");
        rf_json_print_text(region->module, text);
    }
    rf_buffer_append_text(text, "}");
}

/* A node that is not additive is left out, and its children move up. */
static void print_graph(const rf_profile *profile, rf_buffer *text)
{
    const rf_tree *tree = &profile->tree;
    uint32_t *parents = rf_allocate_ids(tree->count);
    uint32_t *first_children = rf_allocate_ids(tree->count);
    uint32_t *siblings = rf_allocate_ids(tree->count);
    const char *separator = "";

    for (size_t node = 0; node < tree->count; node++) {
        uint32_t parent = tree->nodes[node].parent;

        parents[node] =
            parent == RF_NONE || region_at(profile, parent)->additive ? parent : parents[parent];
    }
    for (size_t node = tree->count; node-- > 0;) {
        if (parents[node] != RF_NONE && region_at(profile, node)->additive) {
            siblings[node] = first_children[parents[node]];
            first_children[parents[node]] = (uint32_t)node;
        }
    }
    rf_buffer_append_text(text, "\"graph\":[{");
    for (size_t node = 0; node < tree->count; node++) {
        if (!region_at(profile, node)->additive) {
            continue;
        }
        rf_buffer_print(text, "%s\n\"%zu\":{\"data\":", separator, node);
        print_frame(region_at(profile, node), text);
        rf_buffer_append_text(text, ",\"children\":[");
        for (uint32_t child = first_children[node]; child != RF_NONE; child = siblings[child]) {
            rf_buffer_print(text, "%s%u", child == first_children[node] ? "" : ",", child);
        }
        rf_buffer_append_text(text, "]}");
        separator = ",";
    }
    rf_buffer_append_text(text, "}]");
    free(parents);
    free(first_children);
    free(siblings);
}

/* A metric must not take the place of a column that Hatchet or rankfold defines. */
static void name_metrics(writer *self)
{
    static const char *const taken[] = {"node", "name", "rank", "thread", "calls", NULL};
    const rf_metrics *metrics = &self->profile->metrics;

    for (size_t i = 0; i < 2 * metrics->count; i++) {
        const char *name = metrics->items[i / 2].name;
        char *key = rf_text_format("%s%s%s", name, rf_text_is_among(name, taken) ? " (metric)" : "",
                                   i % 2 ? " (inc)" : "");

        rf_json_print_text(key, &self->text);
        rf_pack_text(&self->keys, rf_buffer_text(&self->text));
        self->text.length = 0;
        free(key);
    }
}

static void print_metric_list(writer *self, bool is_inclusive)
{
    const char *separator = "";

    rf_buffer_print(&self->text, "\"%s_metrics\":[", is_inclusive ? "inclusive" : "exclusive");
    for (rf_span keys = rf_buffer_span(&self->keys); keys.length > 0; separator = ",") {
        const char *exclusive = rf_unpack_text(&keys);
        const char *inclusive = rf_unpack_text(&keys);

        rf_buffer_print(&self->text, "%s%s", separator, is_inclusive ? inclusive : exclusive);
    }
    if (self->has_calls && !is_inclusive) {
        rf_buffer_print(&self->text, "%s\"calls\"", separator);
    }
    rf_buffer_append_text(&self->text, "],\n");
}

static void print_head(writer *self)
{
    rf_buffer_print(&self->text, "{\"dataframe_indices\":[\"node\",\"rank\"%s],\n",
                    self->has_threads ? ",\"thread\"" : "");
    print_metric_list(self, false);
    print_metric_list(self, true);
    print_graph(self->profile, &self->text);
    rf_buffer_append_text(&self->text, ",\n\"dataframe\":[");
}

static void print_value(const char *key, double value, rf_buffer *text)
{
    rf_buffer_print(text, ",%s:", key);
    if (isfinite(value)) {
        rf_number_print_real(text, value);
    } else {
        rf_buffer_append_text(text, "null");
    }
}

static void print_row(writer *self, const rf_location *location, uint32_t node)
{
    const rf_profile *profile = self->profile;
    const double *cells = rf_values_find(&location->tree, node);
    rf_span keys = rf_buffer_span(&self->keys);
    rf_buffer *text = &self->text;

    rf_buffer_print(text, "%s\n{\"node\":%u,\"rank\":%d", self->has_rows ? "," : "", node,
                    location->facts.rank);
    self->has_rows = true;
    if (self->has_threads) {
        rf_buffer_print(text, ",\"thread\":%d", location->facts.thread);
    }
    rf_buffer_append_text(text, ",\"name\":");
    rf_json_print_text(rf_stacks_shown_name(region_at(profile, node)), text);
    for (size_t metric = 0; metric < profile->metrics.count; metric++) {
        double absent = rf_metric_is_sum(&profile->metrics.items[metric]) ? 0 : NAN;

        print_value(rf_unpack_text(&keys), cells ? cells[RF_EXCLUSIVE(metric)] : absent, text);
        print_value(rf_unpack_text(&keys), cells ? cells[RF_INCLUSIVE(metric)] : absent, text);
    }
    if (self->has_calls) {
        print_value("\"calls\"", cells ? cells[RF_CALLS] : 0, text);
    }
    rf_buffer_append_text(text,
                          profile->tree_kind == RF_TREE_ESTIMATED ? ",\"estimated tree\":1}" : "}");
}

static void add_location(writer *self, const rf_location *location)
{
    for (uint32_t node = 0; node < self->profile->tree.count; node++) {
        if (region_at(self->profile, node)->additive) {
            print_row(self, location, node);
        }
        if (self->text.length >= PIECE_BYTES) {
            rf_shared_file_add(self->file, &self->text);
        }
    }
    rf_shared_file_add(self->file, &self->text);
}

/* Collective. */
static void survey_locations(const rf_comm *comm, writer *self)
{
    uint64_t count = 0;

    for (size_t i = 0; i < self->profile->location_count; i++) {
        const rf_location_facts *facts = &self->profile->locations[i].facts;

        count += facts->kind != RF_LOCATION_METRICS;
        self->has_threads |= facts->kind != RF_LOCATION_METRICS && facts->thread > 0;
    }
    uint64_t *offsets = rf_comm_offsets(comm, count);

    self->has_rows = offsets[rf_comm_process(comm)] > 0;
    self->has_threads = rf_comm_any(comm, self->has_threads);
    free(offsets);
}

static bool write_profile(const rf_context *context, const rf_summary *summary, const char *path,
                          rf_error *error)
{
    const rf_comm *comm = context->comm;
    const rf_profile *profile = &summary->profile;
    writer self = {profile,
                   rf_comm_any(comm, rf_comm_is_root(comm) && summary->tree.total_calls > 0)};

    if (!rf_output_limits_check_matrix(comm, summary, "hatchet", error)) {
        return false;
    }
    survey_locations(comm, &self);
    name_metrics(&self);
    self.file = rf_shared_file_create(comm, path, RF_SHARED_FILE_PLAIN);
    if (rf_comm_is_root(comm)) {
        print_head(&self);
        rf_shared_file_add(self.file, &self.text);
    }
    for (size_t i = 0; i < profile->location_count && rf_shared_file_is_sound(self.file, error);
         i++) {
        if (profile->locations[i].facts.kind != RF_LOCATION_METRICS) {
            add_location(&self, &profile->locations[i]);
        }
        rf_progress(context->log, (double)(i + 1), (double)profile->location_count);
    }
    rf_shared_file_end_section(self.file);
    rf_buffer_append_text(&self.text, "]}\n");
    rf_shared_file_add_shared(self.file, &self.text);
    rf_buffer_release(&self.keys);
    rf_buffer_release(&self.text);
    return rf_shared_file_finish(self.file, error);
}

const rf_format rf_format_hatchet = {
    .name = "hatchet",
    .description = "JSON for Hatchet's GraphFrame.from_json(), with every rank",
    .output_kind = RF_OUTPUT_FILE,
    .write_profile = write_profile,
};
