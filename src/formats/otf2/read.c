#include "formats/otf2/read.h"

#include "base/memory.h"
#include "formats/common/marks.h"
#include "formats/common/overlaps.h"
#include "formats/common/sources.h"
#include "formats/otf2/decode.h"
#include "formats/otf2/extent.h"
#include "formats/otf2/otf2_format.h"
#include "formats/otf2/sandboxed.h"
#include "io/file_buffer.h"
#include "io/path.h"

#include <inttypes.h>
#include <sys/stat.h>

/* libotf2 clears a chunk for each location's definitions. That counts as reading this much. */
enum { BYTES_PER_OPEN = 65536 };

/* TAU's rank 0 runs a few timers after it has written the definitions, which then lack them. */
enum { MAX_LATE_TAU_EVENTS = 64 };

/* Kept from one pass over a location to the next. */
typedef struct {
    rf_otf2_locals definitions;
    bool is_read;
    bool is_whole;
} local_state;

typedef struct {
    rf_otf2_sandboxed archive;
    char *stem; /* the anchor's path without its extension */
    rf_otf2_anchor anchor;
    rf_otf2_catalog catalog;
    bool expects_local_definitions;
    local_state *locals; /* by own location */
    size_t own_count;
} reader;

static void close_reader(void *state)
{
    reader *self = state;

    for (size_t i = 0; i < self->own_count; i++) {
        rf_otf2_locals_release(&self->locals[i].definitions);
    }
    rf_otf2_sandboxed_close(&self->archive);
    rf_otf2_catalog_release(&self->catalog);
    free(self->locals);
    free(self->stem);
    free(self);
}

static char *location_path(const reader *self, size_t location, const char *extension)
{
    return rf_text_format("%s/%" PRIu64 ".%s", self->stem, self->catalog.location_ids[location],
                          extension);
}

static int64_t size_of(const char *path)
{
    struct stat status;

    return stat(path, &status) == 0 ? status.st_size : -1;
}

static void report(rf_trace *trace, const char *path, rf_input_state state, const char *message)
{
    rf_inputs_add(&trace->inputs,
                  (rf_input){path, rf_format_otf2.name, size_of(path), state, message});
}

static local_state *locals_of(const rf_trace *trace, size_t location)
{
    const reader *self = trace->reader;

    return &self->locals[location - trace->own_first];
}

/* False if they are damaged. */
static bool read_local_definitions(reader *self, rf_trace *trace, size_t location)
{
    static const char consequence[] = "without it this location's regions and times may be wrong";
    local_state *local = locals_of(trace, location);
    char *path = location_path(self, location, "def");
    int64_t bytes = size_of(path);

    if (bytes < 0) {
        /* Asking libotf2 for a missing file leaks a chunk. */
        local->is_whole = !self->expects_local_definitions;
    } else if (!local->is_read) {
        local->is_read = true;
        local->is_whole =
            rf_otf2_has_ending(path) &&
            rf_otf2_sandboxed_read_local(&self->archive, self->catalog.location_ids[location],
                                         &local->definitions);
    }
    if (!local->is_whole) {
        rf_input_state when_there = bytes == 0 ? RF_INPUT_EMPTY : RF_INPUT_CUT;

        report(trace, path, bytes < 0 ? RF_INPUT_MISSING : when_there, consequence);
    } else if (bytes >= 0) {
        report(trace, path, RF_INPUT_OK, NULL);
    }
    free(path);
    return local->is_whole;
}

static rf_input_state read_events(rf_trace *trace, size_t number, rf_otf2_translator *translator,
                                  rf_error *damage)
{
    reader *self = trace->reader;
    rf_trace_location *location = &trace->locations[number];
    rf_file file;

    if (!rf_file_open(&file, location->source, damage)) {
        return rf_path_exists(location->source) ? RF_INPUT_UNREADABLE : RF_INPUT_MISSING;
    }
    /* A location without events needs no definitions. */
    if (file.bytes > RF_OTF2_HEADER_BYTES + RF_OTF2_ENDING_BYTES) {
        location->complete = read_local_definitions(self, trace, number);
    }
    rf_input_state state =
        rf_otf2_decode(&file, self->anchor.event_chunk_bytes, translator, damage);

    rf_file_close(&file);
    return state;
}

static bool read_location(rf_trace *trace, size_t number, rf_event_sink sink, rf_error *error)
{
    reader *self = trace->reader;
    rf_trace_location *location = &trace->locations[number];
    rf_otf2_translator translator = {
        .catalog = &self->catalog,
        .locals = &locals_of(trace, number)->definitions,
        .trace = trace,
        .rank = location->rank,
    };
    rf_overlap_filter *filter =
        location->kind == RF_LOCATION_GPU ? rf_overlap_filter_create(trace, sink) : NULL;
    uint64_t excused = self->anchor.is_by_tau && location->rank == 0 ? MAX_LATE_TAU_EVENTS : 0;
    rf_error damage = {0};

    rf_batch_start(&translator.batch, trace, filter ? rf_overlap_filter_sink(filter) : sink, error);
    rf_input_state state = read_events(trace, number, &translator, &damage);

    if (state == RF_INPUT_OK && translator.undefined_records > excused) {
        state = RF_INPUT_CUT;
        rf_error_set(&damage, RF_FAILED, "skipped %" PRIu64 " events that refer to nothing defined",
                     translator.undefined_records);
    }
    if (state == RF_INPUT_OK && *rf_metadata_get(&location->metadata, RF_DAMAGE_MARK)) {
        state = RF_INPUT_CUT;
        rf_error_set(&damage, RF_FAILED, "was converted from a trace that was cut");
    }
    report(trace, location->source, state, damage.message);
    location->complete &= state == RF_INPUT_OK;
    location->unknown_records = translator.unknown_records + translator.undefined_records;
    location->has_newer_records = translator.has_newer_records;
    rf_otf2_translator_release(&translator);
    bool ok = rf_batch_finish(&translator.batch) && rf_sandbox_check(&self->archive.sandbox, error);

    return filter ? rf_overlap_filter_finish(filter, ok, location, error) : ok;
}

static bool find_anchor(rf_sources sources, const rf_source **anchor, rf_error *error)
{
    *anchor = NULL;
    for (size_t i = 0; i < sources.count; i++) {
        if (sources.items[i].claim.is_companion) {
            continue;
        }
        if (*anchor) {
            return rf_inputs_fail_same_metric(error, (*anchor)->path, sources.items[i].path,
                                              RF_TIME);
        }
        *anchor = &sources.items[i];
    }
    if (!*anchor || !rf_span_ends_with(rf_span_of((*anchor)->path), RF_OTF2_EXTENSION)) {
        return rf_fail(error, "%s: not the anchor of an OTF2 archive; name its .otf2 file",
                       sources.items[0].path);
    }
    return true;
}

static bool open_archive(reader *self, const rf_source *anchor, rf_error *error)
{
    rf_file_buffer content = {0};
    bool ok = rf_file_buffer_load(&content, anchor->path, error) &&
              rf_otf2_check_storage(content.bytes, anchor->path, error);
    bool is_plausible = ok && rf_otf2_holds_its_properties(content.bytes);

    rf_file_buffer_release(&content);
    if (!ok) {
        return false;
    }
    self->stem =
        rf_span_copy((rf_span){anchor->path, strlen(anchor->path) - strlen(RF_OTF2_EXTENSION)});
    char *definitions = rf_text_format("%s.def", self->stem);
    uint64_t definition_bytes = (uint64_t)RF_MAX(size_of(definitions), 0);

    free(definitions);
    if (!is_plausible ||
        !rf_otf2_sandboxed_open(&self->archive, anchor->path, definition_bytes, &self->anchor) ||
        self->anchor.event_chunk_bytes < OTF2_CHUNK_SIZE_MIN ||
        self->anchor.event_chunk_bytes > OTF2_CHUNK_SIZE_MAX) {
        return rf_fail(error, "%s: not a readable OTF2 anchor file; copy the archive again",
                       anchor->path);
    }
    return true;
}

static bool read_global_definitions(reader *self, rf_trace *trace, rf_error *error)
{
    rf_otf2_definitions *definitions = &self->catalog.definitions;
    char *path = rf_text_format("%s.def", self->stem);
    bool ok =
        rf_otf2_has_ending(path) && rf_otf2_sandboxed_read_global(&self->archive, definitions);

    if (!ok) {
        rf_error_set(error, RF_FAILED,
                     "%s: %s, and no event makes sense without it; it is written when the run ends",
                     path, rf_path_exists(path) ? "is cut or damaged" : "is missing");
    } else if (definitions->ticks_per_second == 0) {
        ok = rf_fail(error, "%s: defines no clock, so its times have no unit", path);
    } else {
        report(trace, path, RF_INPUT_OK, NULL);
        rf_otf2_resolve(&self->catalog, trace);
    }
    free(path);
    return ok;
}

/* Collective. */
static void scatter_locations(const rf_comm *comm, reader *self, rf_trace *trace)
{
    size_t count = trace->location_count;
    rf_partition share = rf_partition_evenly(comm, count);
    uint64_t *weights = rf_allocate_zeroed(count, sizeof *weights);
    uint64_t with_definitions = 0;

    for (size_t i = share.first; i < share.end; i++) {
        char *events = location_path(self, i, "evt");
        char *definitions = location_path(self, i, "def");
        int64_t bytes = size_of(events);

        weights[i] = (uint64_t)RF_MAX(bytes, 0) + BYTES_PER_OPEN;
        with_definitions += size_of(definitions) >= 0;
        free(events);
        free(definitions);
    }
    rf_comm_sum(comm, weights, count);
    rf_comm_sum(comm, &with_definitions, 1);
    /* A writer may leave these files out; one is lost only where most locations have theirs. */
    self->expects_local_definitions = 2 * with_definitions > count;
    for (size_t i = 0; i < count; i++) {
        trace->locations[i].bytes = weights[i] - BYTES_PER_OPEN;
    }
    share = rf_partition_by_weight(comm, weights, count);
    trace->own_first = share.first;
    trace->own_end = share.end;
    free(weights);
}

static void select_own_locations(reader *self, rf_trace *trace)
{
    for (size_t i = trace->own_first; i < trace->own_end; i++) {
        char *path = location_path(self, i, "evt");
        uint32_t kept = rf_strings_add(&trace->strings, rf_span_of(path));

        trace->locations[i].source = trace->strings.items[kept].start;
        free(path);
    }
    self->own_count = trace->own_end - trace->own_first;
    self->locals = rf_allocate_zeroed(self->own_count, sizeof *self->locals);
}

bool rf_otf2_open_trace(const rf_context *context, rf_sources sources, rf_trace *trace,
                        rf_error *error)
{
    reader *self = rf_allocate_zeroed(1, sizeof *self);
    const rf_source *anchor;

    trace->reader = self;
    trace->read = read_location;
    trace->close = close_reader;
    if (!find_anchor(sources, &anchor, error)) {
        return false;
    }
    bool ok = open_archive(self, anchor, error) && read_global_definitions(self, trace, error);

    if (!rf_comm_agree(context->comm, rf_sandbox_check(&self->archive.sandbox, error) && ok,
                       error)) {
        return false;
    }
    rf_source_report(anchor, RF_INPUT_OK, NULL, &trace->inputs);
    scatter_locations(context->comm, self, trace);
    select_own_locations(self, trace);
    rf_otf2_resolve_metadata(&self->catalog, trace);
    return true;
}
