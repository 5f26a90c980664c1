#include "formats/common/slice_scan.h"

#include "formats/common/slice_trace.h"

rf_slice_scan rf_slice_scan_create(rf_trace *trace)
{
    trace->ticks_per_second = 1000000000;
    return (rf_slice_scan){trace, rf_slice_trace_create_log()};
}

void rf_slice_scan_release(rf_slice_scan *scan)
{
    rf_paged_release(&scan->log);
    free(scan->contents.files);
    free(scan->contents.tracks);
}

rf_slice_track *rf_slice_scan_add_track(rf_slice_scan *scan, bool is_gpu, rf_span pid, rf_span tid)
{
    rf_slice_contents *contents = &scan->contents;

    RF_RESERVE(contents->tracks, contents->track_capacity, contents->track_count + 1);
    contents->tracks[contents->track_count] = (rf_slice_track){
        .is_gpu = is_gpu,
        .own_rank = -1,
        .first_time = INT64_MAX,
        .last_time = INT64_MIN,
        .pid = rf_strings_keep(&scan->trace->strings, pid),
        .tid = rf_strings_keep(&scan->trace->strings, tid),
        .name = "",
        .host = "",
    };
    return &contents->tracks[contents->track_count++];
}

void rf_slice_scan_add_file(rf_slice_scan *scan, const rf_slice_file *file)
{
    rf_slice_contents *contents = &scan->contents;

    RF_RESERVE(contents->files, contents->file_capacity, contents->file_count + 1);
    contents->files[contents->file_count++] = *file;
}

void rf_slice_scan_store(rf_slice_scan *scan, const rf_slice *slice)
{
    rf_slice_track *track = &scan->contents.tracks[slice->track];

    track->first_time = RF_MIN(track->first_time, slice->start);
    track->last_time = RF_MAX(track->last_time, slice->end);
    track->call_count += slice->kind != RF_SLICE_READING;
    track->reading_count += slice->kind == RF_SLICE_READING;
    *(rf_slice *)rf_paged_append(&scan->log) = *slice;
}

static void pack_contents(const rf_slice_contents *contents, rf_buffer *out)
{
    rf_pack_size(out, contents->file_count);
    rf_pack_size(out, contents->track_count);
    for (size_t i = 0; i < contents->file_count; i++) {
        rf_buffer_append(out, &contents->files[i], sizeof *contents->files);
        rf_pack_text(out, contents->files[i].host);
        rf_pack_text(out, contents->files[i].backend);
    }
    for (size_t i = 0; i < contents->track_count; i++) {
        const rf_slice_track *track = &contents->tracks[i];

        rf_buffer_append(out, track, sizeof *track);
        rf_pack_text(out, track->pid);
        rf_pack_text(out, track->tid);
        rf_pack_text(out, track->name);
        rf_pack_text(out, track->host);
    }
}

static void unpack_contents(rf_span *packed, rf_slice_contents *all, rf_strings *strings)
{
    size_t first_file = all->file_count;
    size_t file_end = first_file + rf_unpack_size(packed);
    size_t track_end = all->track_count + rf_unpack_size(packed);

    RF_RESERVE(all->files, all->file_capacity, file_end);
    RF_RESERVE(all->tracks, all->track_capacity, track_end);
    while (all->file_count < file_end) {
        rf_slice_file *file = &all->files[all->file_count++];

        rf_unpack(packed, file, sizeof *file);
        file->host = rf_strings_keep_text(strings, rf_unpack_text(packed));
        file->backend = rf_strings_keep_text(strings, rf_unpack_text(packed));
    }
    while (all->track_count < track_end) {
        rf_slice_track *track = &all->tracks[all->track_count++];

        rf_unpack(packed, track, sizeof *track);
        track->file += (uint32_t)first_file;
        track->pid = rf_strings_keep_text(strings, rf_unpack_text(packed));
        track->tid = rf_strings_keep_text(strings, rf_unpack_text(packed));
        track->name = rf_strings_keep_text(strings, rf_unpack_text(packed));
        track->host = rf_strings_keep_text(strings, rf_unpack_text(packed));
    }
}

size_t rf_slice_scan_gather(const rf_comm *comm, const rf_slice_scan *scan, rf_slice_contents *all)
{
    rf_buffer packed = {0};
    size_t first_own_track = 0;

    pack_contents(&scan->contents, &packed);
    rf_comm_allgather(comm, &packed);
    rf_span rest = rf_buffer_span(&packed);

    for (size_t process = 0; process < rf_comm_size(comm); process++) {
        first_own_track = process == rf_comm_process(comm) ? all->track_count : first_own_track;
        unpack_contents(&rest, all, &scan->trace->strings);
    }
    rf_buffer_release(&packed);
    return first_own_track;
}
