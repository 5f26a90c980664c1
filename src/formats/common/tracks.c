#include "formats/common/tracks.h"

#include "base/hash.h"
#include "comm/shared_file.h"

typedef struct {
    rf_tracks *tracks;
    rf_shared_file *file;
    uint64_t early_events;
} writer;

static bool flush(writer *self, rf_error *error)
{
    rf_tracks *tracks = self->tracks;

    if (tracks->out.length > 0) {
        rf_shared_file_append(self->file,
                              tracks->pack ? tracks->pack(tracks) : rf_buffer_span(&tracks->out));
    }
    tracks->out.length = 0;
    return rf_shared_file_is_sound(self->file, error);
}

static bool take(void *state, const rf_event *events, size_t count, rf_error *error)
{
    writer *self = state;
    rf_tracks *tracks = self->tracks;

    for (size_t i = 0; i < count && events[i].time < tracks->trace->start_time; i++) {
        self->early_events++;
    }
    tracks->encode(tracks, events, count);
    return tracks->out.length < RF_TRACKS_PIECE_BYTES || flush(self, error);
}

static bool write_location(writer *self, size_t location, rf_error *error)
{
    rf_tracks *tracks = self->tracks;

    tracks->location = location;
    tracks->begin(tracks);
    if (!rf_trace_read(tracks->trace, location, (rf_event_sink){take, self}, error)) {
        return false;
    }
    tracks->end(tracks);
    return flush(self, error);
}

static bool write_part(const rf_context *context, writer *self, rf_error *error)
{
    const rf_tracks *tracks = self->tracks;
    const rf_trace *trace = tracks->trace;
    bool is_last = rf_comm_process(context->comm) + 1 == rf_comm_size(context->comm);
    bool ok = rf_shared_file_is_sound(self->file, error);

    if (rf_comm_is_root(context->comm)) {
        rf_shared_file_append(self->file, rf_span_of(tracks->opening));
    }
    for (size_t i = trace->own_first; ok && i < trace->own_end; i++) {
        ok = write_location(self, i, error);
        rf_progress(context->log, (double)(i + 1), (double)trace->own_end);
    }
    if (is_last) {
        rf_shared_file_append(self->file, rf_span_of(tracks->closing));
    }
    return ok;
}

bool rf_tracks_write(const rf_context *context, rf_tracks *tracks, const char *path,
                     rf_error *error)
{
    writer self = {tracks};

    self.file = rf_shared_file_create(context->comm, path, RF_SHARED_FILE_PLAIN);
    bool ok = rf_comm_agree(context->comm, write_part(context, &self, error), error);

    rf_event_counts_note_change(
        tracks->event_counts, "events moved to time 0, as they were before it", self.early_events);
    rf_buffer_release(&tracks->out);
    return ok ? rf_shared_file_finish(self.file, error)
              : rf_shared_file_close(self.file, ok, error);
}

static const rf_trace_location *location_of(const rf_tracks *tracks)
{
    return &tracks->trace->locations[tracks->location];
}

bool rf_tracks_is_first_of_rank(const rf_tracks *tracks)
{
    const rf_trace_location *location = location_of(tracks);

    return tracks->location == 0 || location[-1].rank != location->rank;
}

uint64_t rf_tracks_process_id(const rf_tracks *tracks)
{
    return (uint64_t)location_of(tracks)->rank + 1;
}

uint64_t rf_tracks_thread_id(const rf_tracks *tracks)
{
    const rf_trace *trace = tracks->trace;
    uint64_t last_process_id = (uint64_t)trace->locations[trace->location_count - 1].rank + 1;

    return rf_tracks_is_first_of_rank(tracks) ? rf_tracks_process_id(tracks)
                                              : last_process_id + tracks->location;
}

char *rf_tracks_process_name(const rf_tracks *tracks)
{
    const rf_trace_location *location = location_of(tracks);

    return rf_text_format("Rank %d%s%s", location->rank, *location->host ? " on " : "",
                          location->host);
}

char *rf_tracks_thread_name(const rf_tracks *tracks)
{
    const rf_trace_location *location = location_of(tracks);

    if (*location->name) {
        return rf_text_copy(location->name);
    }
    return rf_text_format("%s %d", rf_location_kind_title(location->kind), location->thread);
}

uint64_t rf_tracks_launch_id(const rf_tracks *tracks, const rf_event *event)
{
    uint64_t key[] = {rf_tracks_process_id(tracks), event->work.correlation};

    return rf_hash(key, sizeof key, 0) | UINT64_C(1) << 63;
}
