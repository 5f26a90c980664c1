#include "formats/otf2/read.h"

#include "base/content.h"
#include "base/memory.h"
#include "base/path.h"
#include "formats/common/sources.h"
#include "formats/otf2/events.h"
#include "formats/otf2/extent.h"
#include "formats/otf2/library.h"
#include "formats/otf2/otf2_format.h"

#include <inttypes.h>
#include <sys/stat.h>

/* Opening a location clears a chunk, which takes about as long as reading this much. */
enum { BYTES_PER_OPEN = 65536 };

/* What a location's own definitions hold. libotf2 refuses to take them twice. */
typedef struct {
    bool is_read;
    bool has_mappings;
    bool has_clock_offsets;
} local_state;

typedef struct {
    OTF2_Reader *archive;
    char *stem; /* the anchor's path without its extension */
    uint64_t chunk_bytes;
    rf_otf2_catalog catalog;
    OTF2_EvtReaderCallbacks *callbacks;
    bool expects_local_definitions;
    local_state *locals; /* by location */
} reader;

static void close_reader(void *state)
{
    reader *self = state;

    if (self->callbacks) {
        OTF2_EvtReaderCallbacks_Delete(self->callbacks);
        OTF2_Reader_CloseDefFiles(self->archive);
        OTF2_Reader_CloseEvtFiles(self->archive);
    }
    if (self->archive) {
        OTF2_Reader_Close(self->archive);
    }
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

static OTF2_CallbackCode on_mapping(void *state, OTF2_MappingType type, const OTF2_IdMap *map)
{
    (void)type;
    (void)map;
    ((local_state *)state)->has_mappings = true;
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_clock_offset(void *state, OTF2_TimeStamp time, int64_t offset,
                                         double deviation)
{
    (void)time;
    (void)deviation;
    ((local_state *)state)->has_clock_offsets |= offset != 0;
    return OTF2_CALLBACK_SUCCESS;
}

static bool load_mappings(reader *self, size_t location)
{
    OTF2_DefReader *definitions =
        OTF2_Reader_GetDefReader(self->archive, self->catalog.location_ids[location]);
    uint64_t count;

    if (!definitions) {
        return false;
    }
    OTF2_DefReaderCallbacks *callbacks = OTF2_DefReaderCallbacks_New();

    OTF2_DefReaderCallbacks_SetMappingTableCallback(callbacks, on_mapping);
    OTF2_DefReaderCallbacks_SetClockOffsetCallback(callbacks, on_clock_offset);
    OTF2_Reader_RegisterDefCallbacks(self->archive, definitions, callbacks,
                                     &self->locals[location]);
    OTF2_DefReaderCallbacks_Delete(callbacks);
    bool ok =
        OTF2_Reader_ReadAllLocalDefinitions(self->archive, definitions, &count) == OTF2_SUCCESS;

    OTF2_Reader_CloseDefReader(self->archive, definitions);
    return ok;
}

/* These turn on the mapping of ids and the correction of the clock. False if they are damaged. */
static bool read_local_definitions(reader *self, rf_trace *trace, size_t location)
{
    static const char consequence[] = "without it this location's regions and times may be wrong";
    char *path = location_path(self, location, "def");
    int64_t bytes = size_of(path);
    bool ok;

    /* Asking libotf2 for a missing file leaks a chunk. */
    if (bytes < 0) {
        ok = !self->expects_local_definitions;
    } else {
        ok = self->locals[location].is_read ||
             (rf_otf2_has_ending(path) && load_mappings(self, location));
        self->locals[location].is_read = ok;
    }
    if (!ok) {
        rf_input_state when_there = bytes == 0 ? RF_INPUT_EMPTY : RF_INPUT_CUT;

        report(trace, path, bytes < 0 ? RF_INPUT_MISSING : when_there, consequence);
    } else if (bytes >= 0) {
        report(trace, path, RF_INPUT_OK, NULL);
    }
    free(path);
    return ok;
}

static bool read_events(reader *self, size_t location, uint64_t count,
                        rf_otf2_translator *translator, uint64_t *records)
{
    OTF2_EvtReader *events =
        OTF2_Reader_GetEvtReader(self->archive, self->catalog.location_ids[location]);

    if (!events) {
        return false;
    }
    /* Even with nothing to apply, looking costs a sixth of the time. */
    OTF2_EvtReader_ApplyMappingTables(events, self->locals[location].has_mappings);
    OTF2_EvtReader_ApplyClockOffsets(events, self->locals[location].has_clock_offsets);
    OTF2_Reader_RegisterEvtCallbacks(self->archive, events, self->callbacks, translator);
    bool ok = OTF2_Reader_ReadLocalEvents(self->archive, events, count, records) == OTF2_SUCCESS;

    OTF2_Reader_CloseEvtReader(self->archive, events);
    return ok;
}

static rf_input_state measure(const reader *self, const char *path, rf_otf2_extent *extent,
                              rf_error *damage)
{
    rf_file file;
    bool ok = rf_file_open(&file, path, damage) &&
              rf_otf2_measure_events(&file, self->chunk_bytes, extent, damage);
    uint64_t bytes = file.bytes;

    rf_file_close(&file);
    if (!ok) {
        return rf_path_exists(path) ? RF_INPUT_UNREADABLE : RF_INPUT_MISSING;
    }
    if (extent->is_whole) {
        return RF_INPUT_OK;
    }
    rf_error_set(damage, RF_FAILED, "byte %" PRIu64 ": ends early; kept the events before that",
                 bytes);
    return bytes > 0 ? RF_INPUT_CUT : RF_INPUT_EMPTY;
}

static bool read_location(rf_trace *trace, size_t number, rf_event_sink sink, rf_error *error)
{
    reader *self = trace->reader;
    rf_trace_location *location = &trace->locations[number];
    rf_otf2_translator translator = {
        .catalog = &self->catalog, .trace = trace, .rank = location->rank};
    rf_otf2_extent extent = {0};
    rf_error damage = {0};
    uint64_t records = 0;
    rf_input_state state = measure(self, location->source, &extent, &damage);

    rf_otf2_capture_errors();
    rf_batch_start(&translator.batch, trace, sink, error);
    if (extent.event_count > 0) {
        /* A whole file is read to its end, whatever its last chunk's header claims. */
        uint64_t most = extent.is_whole ? location->bytes / 2 : extent.event_count;

        location->complete = read_local_definitions(self, trace, number);
        if (!read_events(self, number, most, &translator, &records) && translator.batch.ok) {
            state = RF_INPUT_CUT;
            rf_error_set(&damage, RF_FAILED, "event %" PRIu64 ": %s; kept the events before that",
                         records + 1, rf_otf2_complaint());
        } else if (state == RF_INPUT_OK && translator.undefined_records > 0) {
            state = RF_INPUT_CUT;
            rf_error_set(&damage, RF_FAILED,
                         "skipped %" PRIu64 " events that refer to nothing defined",
                         translator.undefined_records);
        }
    }
    report(trace, location->source, state, damage.message);
    location->complete &= state == RF_INPUT_OK;
    location->unknown_records =
        records - RF_MIN(records, translator.known_records) + translator.undefined_records;
    rf_otf2_translator_release(&translator);
    return rf_batch_finish(&translator.batch);
}

static bool find_anchor(rf_sources sources, const rf_source **anchor, rf_error *error)
{
    *anchor = NULL;
    for (size_t i = 0; i < sources.count; i++) {
        if (sources.items[i].claim.is_companion) {
            continue;
        }
        if (*anchor) {
            return rf_fail_same_metric(error, (*anchor)->path, sources.items[i].path, RF_TIME);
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
    uint64_t definition_chunk_bytes;
    rf_content content = {0};
    bool is_loaded = rf_content_load(&content, anchor->path, error);
    bool is_plausible = is_loaded && rf_otf2_holds_its_properties(content.bytes);

    rf_content_release(&content);
    if (!is_loaded) {
        return false;
    }
    rf_otf2_capture_errors();
    self->stem =
        rf_span_copy((rf_span){anchor->path, strlen(anchor->path) - strlen(RF_OTF2_EXTENSION)});
    self->archive = is_plausible ? OTF2_Reader_Open(anchor->path) : NULL;
    if (!self->archive || OTF2_Reader_SetSerialCollectiveCallbacks(self->archive) != OTF2_SUCCESS ||
        OTF2_Reader_GetChunkSize(self->archive, &self->chunk_bytes, &definition_chunk_bytes) !=
            OTF2_SUCCESS ||
        self->chunk_bytes < OTF2_CHUNK_SIZE_MIN || self->chunk_bytes > OTF2_CHUNK_SIZE_MAX) {
        return rf_fail(error, "%s: not a readable OTF2 anchor file; copy the archive again",
                       anchor->path);
    }
    return true;
}

static bool read_global_definitions(reader *self, rf_trace *trace, rf_error *error)
{
    rf_otf2_definitions *definitions = &self->catalog.definitions;
    char *path = rf_text_format("%s.def", self->stem);
    bool ok = rf_otf2_has_ending(path) && rf_otf2_definitions_read(definitions, self->archive);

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
    rf_share share = rf_share_evenly(comm, count);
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
    share = rf_share_by_weight(comm, weights, count);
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
        OTF2_Reader_SelectLocation(self->archive, self->catalog.location_ids[i]);
        free(path);
    }
    self->locals = rf_allocate_zeroed(trace->location_count, sizeof *self->locals);
    self->callbacks = rf_otf2_create_callbacks();
    OTF2_Reader_OpenDefFiles(self->archive);
    OTF2_Reader_OpenEvtFiles(self->archive);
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

    if (!rf_comm_agree(context->comm, ok, error)) {
        return false;
    }
    rf_source_report(anchor, RF_INPUT_OK, NULL, &trace->inputs);
    scatter_locations(context->comm, self, trace);
    select_own_locations(self, trace);
    return true;
}
