#include "formats/viewers/pprof/pprof.h"

#include "base/memory.h"
#include "base/protobuf.h"
#include "formats/common/output_limits.h"
#include "formats/common/stacks.h"

#define ZLIB_CONST
#include <zlib.h>

/* The fields of each message. */
enum {
    PROFILE_SAMPLE_TYPE = 1,
    PROFILE_SAMPLE = 2,
    PROFILE_MAPPING = 3,
    PROFILE_LOCATION = 4,
    PROFILE_FUNCTION = 5,
    PROFILE_STRING = 6,
    PROFILE_COMMENT = 13,
    PROFILE_DEFAULT_SAMPLE_TYPE = 14,
};
enum { TYPE_NAME = 1, TYPE_UNIT = 2 };
enum { SAMPLE_LOCATIONS = 1, SAMPLE_VALUES = 2, SAMPLE_LABEL = 3 };
enum { LABEL_KEY = 1, LABEL_TEXT = 2 };
enum { MAPPING_ID = 1, MAPPING_FILE = 5, MAPPING_HAS_FUNCTIONS = 7 };
enum { LOCATION_ID = 1, LOCATION_MAPPING = 2, LOCATION_LINE = 4 };
enum { LINE_FUNCTION = 1, LINE_NUMBER = 2 };
enum { FUNCTION_ID = 1, FUNCTION_NAME = 2, FUNCTION_FILE = 4, FUNCTION_START_LINE = 5 };

/* Each region is one function and one of pprof's locations, whose ids are its own plus one. */
typedef struct {
    const rf_stacks *stacks;
    rf_buffer message;
    rf_strings strings;
} writer;

static void put_string(writer *self, uint32_t field, const char *text)
{
    rf_protobuf_integer(&self->message, field, rf_strings_add(&self->strings, rf_span_of(text)));
}

static const char *unit_of(const rf_metric *metric)
{
    if (rf_stacks_is_in_seconds(metric)) {
        return "nanoseconds";
    }
    if (rf_stacks_is_in_bytes(metric)) {
        return "bytes";
    }
    return *metric->unit ? metric->unit : "count";
}

static void put_sample_types(writer *self)
{
    const rf_metrics *metrics = &self->stacks->profile->metrics;

    for (size_t i = 0; i < self->stacks->sum_count; i++) {
        const rf_metric *metric = &metrics->items[self->stacks->sums[i]];
        size_t type = rf_protobuf_begin(&self->message, PROFILE_SAMPLE_TYPE);

        put_string(self, TYPE_NAME, metric->name);
        put_string(self, TYPE_UNIT, unit_of(metric));
        rf_protobuf_end(&self->message, type);
    }
    put_string(self, PROFILE_DEFAULT_SAMPLE_TYPE, metrics->items[self->stacks->metric].name);
}

/* As text, since pprof drops a label whose number is 0. */
static void put_label(writer *self, const char *key, int32_t number)
{
    char *text = rf_text_format("%d", number);
    size_t label = rf_protobuf_begin(&self->message, SAMPLE_LABEL);

    put_string(self, LABEL_KEY, key);
    put_string(self, LABEL_TEXT, text);
    rf_protobuf_end(&self->message, label);
    free(text);
}

static void put_sample(writer *self, const rf_location *location, uint32_t leaf)
{
    const rf_profile *profile = self->stacks->profile;
    rf_buffer *out = &self->message;
    size_t sample = rf_protobuf_begin(out, PROFILE_SAMPLE);
    size_t list = rf_protobuf_begin(out, SAMPLE_LOCATIONS);

    for (uint32_t node = leaf; node != RF_NONE; node = profile->tree.nodes[node].parent) {
        rf_protobuf_varint(out, (uint64_t)profile->tree.nodes[node].region + 1);
    }
    rf_protobuf_end(out, list);
    list = rf_protobuf_begin(out, SAMPLE_VALUES);
    for (size_t i = 0; i < self->stacks->sum_count; i++) {
        rf_protobuf_varint(
            out, (uint64_t)rf_stack_weight(self->stacks, location, leaf, self->stacks->sums[i]));
    }
    rf_protobuf_end(out, list);
    if (location) {
        put_label(self, "rank", location->facts.rank);
        put_label(self, "thread", location->facts.thread);
    }
    rf_protobuf_end(out, sample);
}

static void put_samples(writer *self, const rf_location *location)
{
    const rf_profile *profile = self->stacks->profile;

    for (uint32_t node = 0; node < profile->tree.count; node++) {
        bool has_weight = false;

        for (size_t i = 0; i < self->stacks->sum_count; i++) {
            has_weight |= rf_stack_weight(self->stacks, location, node, self->stacks->sums[i]) > 0;
        }
        if (has_weight) {
            put_sample(self, location, node);
        }
    }
}

/* Returns its id. Saying that it has its functions keeps pprof from looking for the binary. */
static uint64_t put_mapping(writer *self, rf_strings *modules, const char *module)
{
    size_t known = modules->count;
    uint64_t id = (uint64_t)rf_strings_add(modules, rf_span_of(module)) + 1;

    if (modules->count > known) {
        size_t mapping = rf_protobuf_begin(&self->message, PROFILE_MAPPING);

        rf_protobuf_integer(&self->message, MAPPING_ID, id);
        put_string(self, MAPPING_FILE, module);
        rf_protobuf_integer(&self->message, MAPPING_HAS_FUNCTIONS, 1);
        rf_protobuf_end(&self->message, mapping);
    }
    return id;
}

static void put_region(writer *self, const rf_region *region, uint64_t id, uint64_t mapping)
{
    rf_buffer *out = &self->message;
    uint64_t number = (uint64_t)RF_MAX(region->line, 0);
    size_t function = rf_protobuf_begin(out, PROFILE_FUNCTION);

    rf_protobuf_integer(out, FUNCTION_ID, id);
    put_string(self, FUNCTION_NAME, rf_stacks_shown_name(region));
    put_string(self, FUNCTION_FILE, region->file);
    rf_protobuf_integer(out, FUNCTION_START_LINE, number);
    rf_protobuf_end(out, function);

    size_t location = rf_protobuf_begin(out, PROFILE_LOCATION);

    rf_protobuf_integer(out, LOCATION_ID, id);
    rf_protobuf_integer(out, LOCATION_MAPPING, mapping);
    size_t line = rf_protobuf_begin(out, LOCATION_LINE);

    rf_protobuf_integer(out, LINE_FUNCTION, id);
    rf_protobuf_integer(out, LINE_NUMBER, number);
    rf_protobuf_end(out, line);
    rf_protobuf_end(out, location);
}

static void put_regions(writer *self)
{
    const rf_regions *regions = &self->stacks->profile->regions;
    rf_strings modules = {0};

    /* pprof takes the first mapping for the program, and which that is, is not known. */
    put_mapping(self, &modules, "");
    for (size_t i = 0; i < regions->count; i++) {
        put_region(self, &regions->items[i], i + 1,
                   put_mapping(self, &modules, regions->items[i].module));
    }
    rf_strings_release(&modules);
}

static void print_gzipped(rf_span data, FILE *out)
{
    enum { GZIP_WINDOW = MAX_WBITS + 16, MEMORY_LEVEL = 8, STEP = 1 << 16 };
    z_stream stream = {.next_in = (const Bytef *)data.start, .zalloc = rf_allocate_for_zlib};
    Bytef packed[STEP];
    int status = deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, GZIP_WINDOW, MEMORY_LEVEL,
                              Z_DEFAULT_STRATEGY);

    while (status == Z_OK) {
        size_t left = data.length - stream.total_in;

        stream.avail_in = (uInt)RF_MIN(left, STEP);
        stream.next_out = packed;
        stream.avail_out = STEP;
        status = deflate(&stream, left <= STEP ? Z_FINISH : Z_NO_FLUSH);
        fwrite(packed, 1, STEP - stream.avail_out, out);
    }
    deflateEnd(&stream);
}

static void print(const rf_stacks *stacks, FILE *out)
{
    writer self = {stacks};

    rf_strings_add(&self.strings, rf_span_of(""));
    put_sample_types(&self);
    if (stacks->profile->tree_kind == RF_TREE_ESTIMATED) {
        put_string(&self, PROFILE_COMMENT, "estimated tree: whole call paths were not measured");
    }
    for (size_t i = 0; i < stacks->location_count; i++) {
        put_samples(&self, &stacks->locations[i]);
    }
    if (stacks->location_count == 0) {
        put_samples(&self, NULL);
    }
    put_regions(&self);
    for (size_t i = 0; i < self.strings.count; i++) {
        rf_protobuf_bytes(&self.message, PROFILE_STRING, self.strings.items[i]);
    }
    print_gzipped(rf_buffer_span(&self.message), out);
    rf_buffer_release(&self.message);
    rf_strings_release(&self.strings);
}

static bool write_profile(const rf_context *context, const rf_summary *summary, const char *path,
                          rf_error *error)
{
    return rf_output_limits_check_stacks(context->comm, summary, "pprof", error) &&
           rf_stacks_write(context, summary, path, print, error);
}

const rf_format rf_format_pprof = {
    .name = "pprof",
    .description = "a gzipped profile for Go's pprof",
    .usual_name = "*.pb.gz",
    .output_kind = RF_OUTPUT_FILE,
    .writes_gzip = true,
    .write_profile = write_profile,
    .favours_one_metric = true,
};
