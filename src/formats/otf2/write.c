#include "formats/otf2/write.h"

#include "base/memory.h"
#include "base/stop.h"
#include "comm/partition.h"
#include "formats/otf2/write_definitions.h"

typedef struct {
    const rf_context *context;
    rf_trace *trace;
    rf_otf2_archive archive;
    rf_otf2_event_writer events;
    uint64_t *record_counts; /* of the own locations */

    /* The own locations, then this process's share of those that stand in for absent ranks. */
    OTF2_LocationRef *ids;
    size_t id_count;
} writer;

static bool agree(writer *self, bool ok, rf_error *error)
{
    return rf_comm_agree(self->context->comm, ok && rf_otf2_archive_is_sound(&self->archive, error),
                         error);
}

static size_t own_count(const writer *self)
{
    return self->trace->own_end - self->trace->own_first;
}

/* Collective. Ticks may not fit a signed integer, but their distance from the start does. */
static void unify_usage(writer *self)
{
    const rf_comm *comm = self->context->comm;
    const rf_trace *trace = self->trace;
    rf_otf2_usage *usage = &self->events.usage;
    int64_t lead = (int64_t)(trace->start_time - usage->earliest);
    int64_t length = (int64_t)(RF_MAX(usage->latest, trace->start_time) - trace->start_time);

    rf_comm_max(comm, &lead, 1);
    rf_comm_max(comm, &length, 1);
    rf_comm_max(comm, &usage->world_size, 1);
    rf_comm_max(comm, usage->uses_communicator, trace->communicator_count + 1);
    rf_comm_max(comm, usage->counter_types, trace->counters.count);
    usage->earliest = trace->start_time - (uint64_t)lead;
    usage->latest = trace->start_time + (uint64_t)length;
    for (size_t i = 0; i < trace->communicator_count; i++) {
        const rf_communicator *communicator = &trace->communicators[i];

        for (size_t j = 0; usage->uses_communicator[i] && j < communicator->member_count; j++) {
            usage->world_size = RF_MAX(usage->world_size, (int64_t)communicator->members[j] + 1);
        }
    }
    for (size_t i = 0; i < trace->group_count; i++) {
        for (size_t j = 0; j < trace->groups[i].member_count; j++) {
            usage->world_size = RF_MAX(usage->world_size, (int64_t)trace->groups[i].members[j] + 1);
        }
    }
}

/* OTF2 numbers ranks by their place in a list of locations, so an absent one needs a stand-in. */
static void list_locations(writer *self)
{
    const rf_trace *trace = self->trace;
    rf_partition share =
        rf_partition_evenly(self->context->comm, (size_t)self->events.usage.world_size);
    size_t next = 0;

    self->ids = rf_allocate(own_count(self) + share.end - share.first, sizeof *self->ids);
    for (size_t i = trace->own_first; i < trace->own_end; i++) {
        self->ids[self->id_count++] =
            rf_otf2_location_id(trace->locations[i].rank, trace->locations[i].thread);
    }
    for (int32_t rank = (int32_t)share.first; (size_t)rank < share.end; rank++) {
        while (next < trace->location_count && trace->locations[next].rank < rank) {
            next++;
        }
        if (next == trace->location_count || trace->locations[next].rank != rank) {
            self->ids[self->id_count++] = rf_otf2_location_id(rank, 0);
        }
    }
}

static bool may_go_on(const writer *self, rf_error *error)
{
    return rf_otf2_archive_is_sound(&self->archive, error) && rf_stop_may_continue(error);
}

/* Collective. */
static bool write_events(writer *self, rf_error *error)
{
    rf_otf2_archive *archive = &self->archive;
    bool ok = true;

    rf_otf2_check(archive, OTF2_Archive_OpenEvtFiles(archive->handle));
    for (size_t i = 0; ok && i < own_count(self); i++) {
        ok = rf_otf2_write_events(&self->events, self->trace->own_first + i,
                                  &self->record_counts[i], error);
        rf_progress(self->context->log, (double)(i + 1), (double)own_count(self));
    }
    if (!agree(self, ok, error)) {
        return false;
    }
    unify_usage(self);
    list_locations(self);
    for (size_t i = own_count(self); i < self->id_count && may_go_on(self, error); i++) {
        rf_otf2_close_events(archive, rf_otf2_open_events(archive, self->ids[i]));
    }
    rf_otf2_check(archive, OTF2_Archive_CloseEvtFiles(archive->handle));
    return agree(self, true, error);
}

/* Events have the trace's ids, which skip unused communicators. NULL if they skip none. */
static OTF2_IdMap *map_communicators(const writer *self)
{
    OTF2_IdMap *map = NULL;
    uint64_t next = 0;

    for (size_t i = 0; i <= self->trace->communicator_count; i++) {
        if (!self->events.usage.uses_communicator[i]) {
            continue;
        }
        if (i != next) {
            map = map ? map : OTF2_IdMap_Create(OTF2_ID_MAP_SPARSE, 1);
            OTF2_IdMap_AddIdPair(map, i, next);
        }
        next++;
    }
    return map;
}

/* Collective. */
static void size_definition_chunks(writer *self)
{
    uint64_t needed = rf_otf2_longest_definition(self->trace, &self->events.usage);
    int64_t bytes = OTF2_CHUNK_SIZE_MIN;

    while ((uint64_t)bytes < RF_MIN(needed, OTF2_CHUNK_SIZE_MAX)) {
        bytes *= 2;
    }

    rf_comm_max(self->context->comm, &bytes, 1);
    rf_otf2_check(&self->archive, OTF2_Archive_SetDefChunkSize(self->archive.handle,
                                                               rf_comm_is_root(self->context->comm)
                                                                   ? (uint64_t)bytes
                                                                   : OTF2_UNDEFINED_UINT64));
}

/* Collective. Readers want a file for each location, even with nothing in it. */
static bool write_local_definitions(writer *self, rf_error *error)
{
    rf_otf2_archive *archive = &self->archive;
    OTF2_IdMap *communicators = map_communicators(self);

    size_definition_chunks(self);
    rf_otf2_check(archive, OTF2_Archive_OpenDefFiles(archive->handle));
    for (size_t i = 0; i < self->id_count && may_go_on(self, error); i++) {
        OTF2_DefWriter *out = OTF2_Archive_GetDefWriter(archive->handle, self->ids[i]);

        if (communicators) {
            rf_otf2_check(archive,
                          OTF2_DefWriter_WriteMappingTable(out, OTF2_MAPPING_COMM, communicators));
        }
        rf_otf2_close_definitions(archive, out);
    }
    rf_otf2_check(archive, OTF2_Archive_CloseDefFiles(archive->handle));
    OTF2_IdMap_Free(communicators);
    return agree(self, true, error);
}

bool rf_otf2_write_trace(const rf_context *context, rf_trace *trace, const char *path,
                         rf_event_counts *event_counts, rf_error *error)
{
    writer self = {context, trace};

    self.events = rf_otf2_event_writer_create(&self.archive, trace, event_counts);
    self.record_counts = rf_allocate(own_count(&self), sizeof *self.record_counts);
    bool ok = rf_otf2_archive_open(&self.archive, context->comm, path, error) &&
              write_events(&self, error) && write_local_definitions(&self, error);

    if (ok) {
        rf_otf2_write_definitions(&self.archive, trace, &self.events.usage, self.record_counts);
    }
    ok = rf_otf2_archive_close(&self.archive, ok, error);
    rf_event_counts_note_change(event_counts,
                                "messages and collectives put on \"unknown communicator\"",
                                self.events.strayed);
    rf_otf2_event_writer_release(&self.events);
    free(self.record_counts);
    free(self.ids);
    return ok;
}

bool rf_otf2_writes_file(const char *name)
{
    rf_span rest = rf_span_of(name);

    if (!rf_span_skip(&rest, RF_OTF2_ARCHIVE_NAME)) {
        return false;
    }
    if (!rf_span_skip(&rest, "/")) {
        return rf_span_is(rest, ".otf2") || rf_span_is(rest, ".def");
    }
    const char *extension = rest.start + strspn(rest.start, "0123456789");

    return extension > rest.start &&
           (strcmp(extension, ".evt") == 0 || strcmp(extension, ".def") == 0);
}
