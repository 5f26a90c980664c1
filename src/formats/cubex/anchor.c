#include "formats/cubex/anchor.h"

#include "base/limits.h"
#include "base/memory.h"
#include "base/number.h"
#include "base/sort.h"
#include "formats/common/marks.h"
#include "formats/common/namesakes.h"
#include "formats/common/xml_text.h"
#include "formats/cubex/cubex.h"
#include "model/region_role.h"

#include <limits.h>

/* A region's group, as in OTF2 traces, and its paradigm in Cube. */
static const struct {
    const char *group;
    const char *paradigm;
} paradigms[] = {
    {"MPI", "mpi"},           {"OPENMP", "openmp"},
    {"PTHREAD", "pthread"},   {"CUDA", "cuda"},
    {"HIP", "hip"},           {"OPENCL", "opencl"},
    {"SHMEM", "shmem"},       {"OPENACC", "openacc"},
    {"KOKKOS", "kokkos"},     {"IO", "io"},
    {"USER", "user"},         {"COMPILER", "compiler"},
    {"SAMPLING", "sampling"}, {"MEASUREMENT", "measurement"},
};

typedef enum { OTHER, CUBE, METRIC, REGION, NODE, HOST, PROCESS, THREAD } element_kind;

/* An element that is still open. */
typedef struct {
    element_kind kind;
    uint32_t item; /* its place among the anchor's metrics, nodes or locations */
    int32_t rank;  /* these two are handed down */
    const char *host;
    const char *name; /* these two are of a process */
    const char *creator;
} frame;

typedef struct {
    int32_t id;
    int32_t line;
    const char *file;
    const char *name;
    const char *paradigm;
    const char *role;
    const char *description;
} region_fields;

typedef struct {
    rf_cube_anchor *anchor;
    rf_profile *profile;
    XML_Parser parser;
    frame *frames;
    size_t depth;
    size_t frame_capacity;
    rf_buffer text;
    region_fields region;
    region_fields *defined; /* until all are known, nodes name their regions by these */
    size_t defined_count;
    size_t defined_capacity;
    rf_map regions; /* the place in `defined`, by Cube's id */
    rf_map ranks;   /* by the id of a process's name among the profile's strings */
    const char *fault;
} reader;

rf_location_kind rf_cubex_location_kind(const rf_cube_location *location)
{
    if (rf_text_is_among(location->type,
                         (const char *const[]){"gpu", "accelerator stream", NULL})) {
        return RF_LOCATION_GPU;
    }
    return strcmp(location->type, "metric") == 0 ? RF_LOCATION_METRICS
                                                 : rf_location_kind_of_thread(location->thread);
}

const char *rf_cubex_paradigm_of(const char *groups)
{
    rf_span rest = rf_span_of(groups);

    for (rf_span group; rf_span_next_field(&rest, "|", &group);) {
        for (size_t i = 0; i < RF_COUNT_OF(paradigms); i++) {
            if (rf_span_is(group, paradigms[i].group)) {
                return paradigms[i].paradigm;
            }
        }
    }
    return "unknown";
}

/* Old files name the paradigm in the description, and rankfold puts all groups there. */
static const char *group_of(const reader *self, const region_fields *region)
{
    const char *paradigm = *region->paradigm ? region->paradigm : region->description;

    if (*rf_metadata_get(&self->anchor->attributes, RF_TREE_MARK)) {
        return region->description;
    }
    for (size_t i = 0; i < RF_COUNT_OF(paradigms); i++) {
        if (strcmp(paradigm, paradigms[i].paradigm) == 0) {
            return paradigms[i].group;
        }
    }
    return "";
}

static void require(reader *self, bool condition, const char *fault)
{
    if (!condition && !self->fault) {
        self->fault = fault;
        XML_StopParser(self->parser, XML_FALSE);
    }
}

static const char *keep(reader *self, const char *text)
{
    return rf_strings_keep_text(&self->profile->strings, text);
}

static int32_t index_in(const char *text)
{
    int32_t index;

    return rf_number_parse_index(rf_span_trim(rf_span_of(text)), &index) ? index : -1;
}

/* Syntax 4.0 has other names for the parts of the system. */
static element_kind kind_of(const char *element)
{
    static const struct {
        const char *name;
        element_kind kind;
    } kinds[] = {
        {"cube", CUBE},       {"metric", METRIC},         {"region", REGION},
        {"cnode", NODE},      {"systemtreenode", HOST},   {"node", HOST},
        {"process", PROCESS}, {"locationgroup", PROCESS}, {"location", THREAD},
        {"thread", THREAD},
    };

    for (size_t i = 0; i < RF_COUNT_OF(kinds); i++) {
        if (strcmp(element, kinds[i].name) == 0) {
            return kinds[i].kind;
        }
    }
    return OTHER;
}

static uint32_t add_metric(reader *self, const char **attributes)
{
    rf_cube_anchor *anchor = self->anchor;
    const char *type = rf_xml_attribute(attributes, "type");
    int32_t id = index_in(rf_xml_attribute(attributes, "id"));

    require(self, id >= 0, "a metric has no id");
    RF_RESERVE(anchor->metrics, anchor->metric_capacity, anchor->metric_count + 1);
    anchor->metrics[anchor->metric_count] =
        (rf_cube_metric){id, "", "", *type ? keep(self, type) : "EXCLUSIVE", ""};
    return (uint32_t)(anchor->metric_count++);
}

static uint32_t add_node(reader *self, const frame *above, const char **attributes)
{
    rf_cube_anchor *anchor = self->anchor;
    int32_t callee = index_in(rf_xml_attribute(attributes, "calleeId"));
    uint32_t region = callee < 0 ? RF_NONE : rf_map_get(&self->regions, (uint64_t)callee);

    require(self, region != RF_NONE, "a call path names a region that is not defined");
    RF_RESERVE(anchor->nodes, anchor->node_capacity, anchor->node_count + 1);
    anchor->nodes[anchor->node_count] =
        (rf_node){above->kind == NODE ? above->item : RF_NONE, region};
    return (uint32_t)(anchor->node_count++);
}

static uint32_t add_location(reader *self, const frame *above, const char **attributes)
{
    rf_cube_anchor *anchor = self->anchor;

    RF_RESERVE(anchor->locations, anchor->location_capacity, anchor->location_count + 1);
    anchor->locations[anchor->location_count] =
        (rf_cube_location){index_in(rf_xml_attribute(attributes, "Id")),
                           above->rank,
                           0,
                           above->host,
                           "",
                           "",
                           above->creator};
    return (uint32_t)(anchor->location_count++);
}

static void on_start(void *state, const char *element, const char **attributes)
{
    reader *self = state;
    frame above = self->frames[self->depth - 1];
    frame opened = {kind_of(element), RF_NONE, above.rank, above.host, "", ""};

    if (opened.kind == METRIC) {
        opened.item = add_metric(self, attributes);
    } else if (opened.kind == NODE) {
        opened.item = add_node(self, &above, attributes);
    } else if (opened.kind == THREAD) {
        opened.item = add_location(self, &above, attributes);
    } else if (opened.kind == REGION) {
        self->region = (region_fields){.id = index_in(rf_xml_attribute(attributes, "id")),
                                       .line = index_in(rf_xml_attribute(attributes, "begin")),
                                       .file = keep(self, rf_xml_attribute(attributes, "mod")),
                                       .name = "",
                                       .paradigm = "",
                                       .role = "",
                                       .description = ""};
    } else if (above.kind == PROCESS && strcmp(element, "attr") == 0 &&
               strcmp(rf_xml_attribute(attributes, "key"), "Creating location group") == 0) {
        self->frames[self->depth - 1].creator = keep(self, rf_xml_attribute(attributes, "value"));
    } else if (above.kind == CUBE && strcmp(element, "attr") == 0) {
        rf_metadata_add(&self->anchor->attributes, keep(self, rf_xml_attribute(attributes, "key")),
                        keep(self, rf_xml_attribute(attributes, "value")));
    }
    RF_RESERVE(self->frames, self->frame_capacity, self->depth + 1);
    self->frames[self->depth++] = opened;
    self->text.length = 0;
}

static void on_text(void *state, const char *text, int length)
{
    reader *self = state;

    rf_buffer_append(&self->text, text, (size_t)length);
}

static void define_region(reader *self)
{
    if (self->region.id >= 0) {
        rf_map_put(&self->regions, (uint64_t)self->region.id, (uint32_t)self->defined_count);
    }
    RF_RESERVE(self->defined, self->defined_capacity, self->defined_count + 1);
    self->defined[self->defined_count++] = self->region;
}

static void add_regions(reader *self)
{
    rf_regions *regions = &self->profile->regions;
    uint32_t *ids = rf_allocate_ids(self->defined_count);
    rf_namesakes namesakes = {0};

    for (size_t i = 0; i < self->defined_count; i++) {
        rf_namesakes_note(&namesakes, rf_span_of(self->defined[i].name), self->defined[i].file);
    }
    for (size_t i = 0; i < self->defined_count; i++) {
        const region_fields *region = &self->defined[i];
        rf_span name = rf_span_of(region->name);

        ids[i] = rf_regions_add_in_module(regions, name,
                                          rf_namesakes_module(&namesakes, name, region->file));
        rf_regions_set_group(regions, ids[i], rf_span_of(group_of(self, region)));
        rf_regions_set_role(regions, ids[i], rf_region_role_from_name(region->role));
        rf_regions_set_source(regions, ids[i], rf_span_of(region->file), region->line);
    }
    for (size_t i = 0; i < self->anchor->node_count; i++) {
        self->anchor->nodes[i].region = ids[self->anchor->nodes[i].region];
    }
    rf_namesakes_release(&namesakes);
    free(ids);
}

/* Where the text of `element` belongs, or NULL. */
static const char **text_field(reader *self, frame *owner, rf_span element)
{
    if (owner->kind == METRIC) {
        rf_cube_metric *metric = &self->anchor->metrics[owner->item];

        return rf_span_is(element, "uniq_name") ? &metric->name
               : rf_span_is(element, "uom")     ? &metric->unit
               : rf_span_is(element, "dtype")   ? &metric->data_type
                                                : NULL;
    }
    if (owner->kind == REGION) {
        return rf_span_is(element, "name")       ? &self->region.name
               : rf_span_is(element, "paradigm") ? &self->region.paradigm
               : rf_span_is(element, "role")     ? &self->region.role
               : rf_span_is(element, "descr")    ? &self->region.description
                                                 : NULL;
    }
    if (owner->kind == THREAD) {
        rf_cube_location *location = &self->anchor->locations[owner->item];

        return rf_span_is(element, "name")   ? &location->name
               : rf_span_is(element, "type") ? &location->type
                                             : NULL;
    }
    if (owner->kind == PROCESS) {
        return rf_span_is(element, "name") ? &owner->name : NULL;
    }
    return owner->kind == HOST && rf_span_is(element, "name") ? &owner->host : NULL;
}

static void set_rank(reader *self, frame *owner)
{
    int32_t rank = index_in(rf_buffer_text(&self->text));

    require(self, rank >= 0 && rank < RF_MAX_RANKS, "a rank is out of range");
    if (owner->kind == PROCESS) {
        owner->rank = rank;
    } else {
        self->anchor->locations[owner->item].thread = rank;
    }
}

static uint32_t id_of(reader *self, const char *text)
{
    return rf_strings_add(&self->profile->strings, rf_span_of(text));
}

/* Score-P gives a GPU's streams a group of their own, whose number is no MPI rank. */
static void join_creators(reader *self)
{
    for (size_t i = 0; i < self->anchor->location_count; i++) {
        rf_cube_location *location = &self->anchor->locations[i];
        uint32_t rank = rf_map_get(&self->ranks, id_of(self, location->creator));

        if (*location->creator && rank != RF_NONE) {
            location->rank = (int32_t)rank;
        }
    }
}

static void on_end(void *state, const char *element)
{
    reader *self = state;
    element_kind closed = self->frames[--self->depth].kind;
    frame *owner = &self->frames[self->depth - 1];
    const char **field = text_field(self, owner, rf_span_of(element));

    if (closed == REGION) {
        define_region(self);
    } else if (closed == PROCESS) {
        rf_map_put(&self->ranks, id_of(self, owner[1].name), (uint32_t)owner[1].rank);
    } else if (field) {
        rf_span text = rf_span_trim(rf_buffer_span(&self->text));

        if (owner->kind == HOST) {
            rf_span_skip(&text, "node "); /* Score-P's prefix */
        }
        *field = rf_strings_keep(&self->profile->strings, text);
    } else if ((owner->kind == PROCESS || owner->kind == THREAD) && strcmp(element, "rank") == 0) {
        set_rank(self, owner);
    }
}

static bool parse_xml(rf_cube_anchor *anchor, rf_span xml, rf_profile *profile, rf_error *error)
{
    reader self = {anchor, profile, XML_ParserCreate("UTF-8")};

    RF_RESERVE(self.frames, self.frame_capacity, 1);
    self.frames[self.depth++] = (frame){OTHER, RF_NONE, 0, "", "", ""};
    XML_SetUserData(self.parser, &self);
    XML_SetElementHandler(self.parser, on_start, on_end);
    XML_SetCharacterDataHandler(self.parser, on_text);
    bool ok = rf_xml_parse_leniently(self.parser, xml) ||
              rf_fail(error, RF_CUBE_ANCHOR ", line %zu: %s",
                      (size_t)XML_GetCurrentLineNumber(self.parser),
                      self.fault ? self.fault : XML_ErrorString(XML_GetErrorCode(self.parser)));

    if (ok) {
        add_regions(&self);
        join_creators(&self);
    }
    XML_ParserFree(self.parser);
    free(self.defined);
    free(self.frames);
    rf_buffer_release(&self.text);
    rf_map_release(&self.regions);
    rf_map_release(&self.ranks);
    return ok;
}

static int compare_columns(const void *a, const void *b)
{
    return RF_COMPARE(((const rf_cube_location *)a)->column, ((const rf_cube_location *)b)->column);
}

/* A GPU's streams may repeat the numbers of their process's threads. They go after those. */
static void separate_threads(rf_cube_anchor *anchor)
{
    rf_map next_free = {0};
    rf_map taken = {0};

    for (size_t i = 0; i < anchor->location_count; i++) {
        rf_cube_location location = anchor->locations[i];
        uint32_t next = rf_map_get(&next_free, (uint64_t)location.rank);

        if (next == RF_NONE || next <= (uint32_t)location.thread) {
            rf_map_put(&next_free, (uint64_t)location.rank, (uint32_t)location.thread + 1);
        }
    }
    /* The threads choose first, wherever they stand in the file. */
    for (size_t i = 0; i < 2 * anchor->location_count; i++) {
        rf_cube_location *location = &anchor->locations[i % anchor->location_count];

        if (rf_location_kind_is_cpu(rf_cubex_location_kind(location)) !=
            (i < anchor->location_count)) {
            continue;
        }
        if (rf_map_get(&taken, rf_location_key(location->rank, location->thread)) != RF_NONE) {
            location->thread = (int32_t)rf_map_get(&next_free, (uint64_t)location->rank);
            rf_map_put(&next_free, (uint64_t)location->rank, (uint32_t)location->thread + 1);
        }
        rf_map_put(&taken, rf_location_key(location->rank, location->thread), 0);
    }
    rf_map_release(&next_free);
    rf_map_release(&taken);
}

static bool order_locations(rf_cube_anchor *anchor, rf_error *error)
{
    rf_sort(anchor->locations, anchor->location_count, sizeof *anchor->locations, compare_columns);
    for (size_t i = 0; i < anchor->location_count; i++) {
        if (anchor->locations[i].column != (int32_t)i) {
            return rf_fail(error, RF_CUBE_ANCHOR ": the locations are not numbered from 0 to %zu",
                           anchor->location_count - 1);
        }
    }
    separate_threads(anchor);
    return (anchor->location_count > 0 && anchor->node_count > 0) ||
           rf_fail(error, RF_CUBE_ANCHOR ": defines no locations or no call paths");
}

bool rf_cubex_anchor_parse(rf_cube_anchor *anchor, rf_span xml, rf_profile *profile,
                           rf_error *error)
{
    return parse_xml(anchor, xml, profile, error) && order_locations(anchor, error);
}

void rf_cubex_anchor_release(rf_cube_anchor *anchor)
{
    rf_metadata_release(&anchor->attributes);
    free(anchor->metrics);
    free(anchor->nodes);
    free(anchor->locations);
    *anchor = (rf_cube_anchor){0};
}
