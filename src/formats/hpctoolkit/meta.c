#include "formats/hpctoolkit/meta.h"

#include "base/limits.h"
#include "formats/hpctoolkit/layout.h"
#include "io/path.h"

enum { SECTION_GENERAL, SECTION_ID_NAMES, SECTION_METRICS, SECTION_CONTEXTS };
enum { SCOPE_EXECUTION = 2, RELATION_LEXICAL = 0 };
enum { HAS_FUNCTION = 1, HAS_SOURCE = 2, HAS_ADDRESS = 4 };

/* The least that each structure takes. A later minor version may add to them. */
enum { METRIC_BYTES = 0x1A, INSTANCE_BYTES = 0x0A, CONTEXT_BYTES = 0x20, FUNCTION_BYTES = 0x24 };

/* Contexts that lie one after another, and the node of the frame above them. */
typedef struct {
    uint64_t offset;
    uint64_t end;
    uint32_t parent;
} siblings;

typedef struct {
    rf_hpctoolkit_meta *meta;
    rf_span bytes;
    rf_profile *profile;
    rf_map region_of_function;
    rf_map seen; /* the ids of contexts, so that a damaged pointer cannot lead in a circle */
    siblings *pending;
    size_t pending_count;
    size_t pending_capacity;
} parser;

static uint64_t number_at(const parser *self, uint64_t offset, size_t size)
{
    return rf_hpctoolkit_number(self->bytes, offset, size);
}

static uint64_t pointer_at(const parser *self, uint64_t offset)
{
    return number_at(self, offset, sizeof(uint64_t));
}

/* Whether the array lies in the file. If not, the file is damaged. */
static bool check_array(parser *self, uint64_t offset, uint64_t count, uint64_t size,
                        uint64_t least_size)
{
    bool fits = count == 0 || (size >= least_size && offset > 0 &&
                               rf_hpctoolkit_fits(self->bytes.length, offset, count, size));

    self->meta->has_lost_parts |= !fits;
    return fits;
}

/* The string to which the pointer at `offset` leads, or an empty one. */
static rf_span text_at(parser *self, uint64_t offset)
{
    uint64_t start = pointer_at(self, offset);

    if (start == 0 || !check_array(self, start, 1, 1, 1)) {
        return rf_span_of("");
    }
    const char *text = self->bytes.start + start;
    const char *end = memchr(text, '\0', RF_MIN(self->bytes.length - start, RF_LONGEST_NAME));

    self->meta->has_lost_parts |= !end;
    return end ? rf_span_between(text, end) : rf_span_of("");
}

/* The path of the module or the source file to which the pointer at `offset` leads. */
static rf_span path_at(parser *self, uint64_t offset)
{
    uint64_t entry = pointer_at(self, offset);

    return entry > 0 && check_array(self, entry, 1, 16, 16) ? text_at(self, entry + 8)
                                                            : rf_span_of("");
}

static void read_id_names(parser *self)
{
    uint64_t section = rf_hpctoolkit_section(self->bytes, SECTION_ID_NAMES);
    uint64_t names = pointer_at(self, section);
    uint64_t count = number_at(self, section + 8, 1);
    bool fits = check_array(self, section, 1, 9, 9) && check_array(self, names, count, 8, 8);

    for (size_t i = 0; i < RF_COUNT_OF(self->meta->id_names); i++) {
        self->meta->id_names[i] = fits && i < count ? text_at(self, names + 8 * i) : rf_span_of("");
    }
}

static void read_metrics(parser *self)
{
    rf_hpctoolkit_meta *meta = self->meta;
    uint64_t section = rf_hpctoolkit_section(self->bytes, SECTION_METRICS);
    uint64_t first = pointer_at(self, section);
    uint64_t count = number_at(self, section + 8, 4);
    uint64_t size = number_at(self, section + 0xC, 1);
    uint64_t instance_size = number_at(self, section + 0xD, 1);
    uint64_t all_instances = 0;

    if (!check_array(self, first, count, size, METRIC_BYTES)) {
        return;
    }
    meta->metric_names = rf_allocate(count, sizeof *meta->metric_names);
    for (uint64_t metric = first; meta->metric_count < count; metric += size) {
        uint64_t instance = pointer_at(self, metric + 8);
        uint64_t left = number_at(self, metric + 0x18, 2);

        all_instances += left;
        if (!check_array(self, instance, left, instance_size, INSTANCE_BYTES) ||
            !check_array(self, 1, all_instances, instance_size, 0)) {
            return;
        }
        for (; left > 0; left--, instance += instance_size) {
            if (number_at(self, pointer_at(self, instance) + 8, 1) == SCOPE_EXECUTION) {
                rf_map_put(&meta->metric_of_id, number_at(self, instance + 8, 2),
                           (uint32_t)meta->metric_count);
                break;
            }
        }
        meta->metric_names[meta->metric_count++] = text_at(self, metric);
    }
}

/* Returns RF_NONE if the function has no name. */
static uint32_t region_of_function(parser *self, uint64_t function)
{
    rf_regions *regions = &self->profile->regions;
    uint32_t region = rf_map_get(&self->region_of_function, function);

    if (region != RF_NONE || function == 0 || !check_array(self, function, 1, FUNCTION_BYTES, 0)) {
        return region;
    }
    rf_span name = text_at(self, function);
    rf_span file = path_at(self, function + 0x18);
    uint64_t line = number_at(self, function + 0x20, 4);

    if (name.length == 0) {
        return RF_NONE;
    }
    region = rf_regions_add_in_module(regions, name, path_at(self, function + 8));
    if (file.length > 0) {
        rf_regions_set_source(regions, region, file,
                              line > 0 && line <= INT32_MAX ? (int32_t)line : -1);
    }
    rf_map_put(&self->region_of_function, function, region);
    return region;
}

static uint32_t region_of_context(parser *self, uint64_t context)
{
    uint64_t flags = number_at(self, context + 0x14, 1);
    uint64_t words = context + CONTEXT_BYTES;
    uint64_t address = words + (flags & HAS_FUNCTION ? 8 : 0) + (flags & HAS_SOURCE ? 16 : 0);
    uint32_t region =
        flags & HAS_FUNCTION ? region_of_function(self, pointer_at(self, words)) : RF_NONE;

    if (region != RF_NONE) {
        return region;
    }
    rf_span module = flags & HAS_ADDRESS ? path_at(self, address) : rf_span_of("");
    char *name = module.length > 0
                     ? rf_text_format("%s+0x%llx", rf_path_base(module.start),
                                      (unsigned long long)pointer_at(self, address + 8))
                     : rf_text_copy("<unknown procedure>");

    region = rf_regions_add_in_module(&self->profile->regions, rf_span_of(name), module);
    free(name);
    return region;
}

/* Takes a context or an entry point. Its `region` is RF_NONE if it is a part of the frame above. */
static bool add_context(parser *self, uint64_t context, uint32_t parent, uint32_t region)
{
    uint64_t id = number_at(self, context + 0x10, 4);
    uint64_t bytes = pointer_at(self, context);
    uint64_t children = pointer_at(self, context + 8);

    if (rf_map_get(&self->seen, id) != RF_NONE) {
        self->meta->has_lost_parts = true;
        return false;
    }
    rf_map_put(&self->seen, id, 0);
    if (region != RF_NONE) {
        parent = rf_tree_child(&self->profile->tree, parent, region);
        rf_map_put(&self->meta->node_of_context, id, parent);
    }
    if (bytes > 0 && check_array(self, children, bytes, 1, 1)) {
        RF_RESERVE(self->pending, self->pending_capacity, self->pending_count + 1);
        self->pending[self->pending_count++] = (siblings){children, children + bytes, parent};
    }
    return true;
}

static void read_siblings(parser *self, siblings range)
{
    while (range.offset < range.end) {
        uint64_t size = CONTEXT_BYTES + 8 * number_at(self, range.offset + 0x17, 1);
        bool is_frame = number_at(self, range.offset + 0x15, 1) != RELATION_LEXICAL;

        if (size > range.end - range.offset ||
            !add_context(self, range.offset, range.parent,
                         is_frame ? region_of_context(self, range.offset) : RF_NONE)) {
            self->meta->has_lost_parts = true;
            return;
        }
        range.offset += size;
    }
}

static void read_contexts(parser *self)
{
    uint64_t section = rf_hpctoolkit_section(self->bytes, SECTION_CONTEXTS);
    uint64_t entry = pointer_at(self, section);
    uint64_t left = number_at(self, section + 8, 2);
    uint64_t size = number_at(self, section + 0xA, 1);

    if (!check_array(self, entry, left, size, CONTEXT_BYTES)) {
        return;
    }
    for (; left > 0; left--, entry += size) {
        add_context(self, entry, RF_NONE,
                    rf_regions_add(&self->profile->regions, text_at(self, entry + 0x18)));
    }
    while (self->pending_count > 0) {
        read_siblings(self, self->pending[--self->pending_count]);
    }
}

bool rf_hpctoolkit_meta_load(rf_hpctoolkit_meta *meta, const char *path, rf_profile *profile,
                             rf_error *damage)
{
    if (!rf_file_buffer_load(&meta->content, path, damage) ||
        !rf_hpctoolkit_check_header(meta->content.bytes, "meta", damage)) {
        return false;
    }
    parser self = {meta, meta->content.bytes, profile};

    meta->has_footer = rf_span_ends_with(self.bytes, "_meta.db");
    meta->title = text_at(&self, rf_hpctoolkit_section(self.bytes, SECTION_GENERAL));
    read_id_names(&self);
    read_metrics(&self);
    read_contexts(&self);
    rf_map_release(&self.region_of_function);
    rf_map_release(&self.seen);
    free(self.pending);
    return (meta->metric_of_id.count > 0 && meta->node_of_context.count > 0) ||
           rf_fail(damage, "%s; copy it again, or run hpcprof again",
                   meta->has_footer ? "lists no metrics or no calling contexts"
                                    : "ends before its metrics and calling contexts do");
}

void rf_hpctoolkit_meta_release(rf_hpctoolkit_meta *meta)
{
    rf_file_buffer_release(&meta->content);
    free(meta->metric_names);
    rf_map_release(&meta->metric_of_id);
    rf_map_release(&meta->node_of_context);
}
