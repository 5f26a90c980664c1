#include "formats/tau/trace/write.h"

#include "analysis/trace/rank_range.h"
#include "base/memory.h"
#include "base/sort.h"
#include "comm/alltoallv.h"
#include "comm/partition.h"
#include "formats/tau/trace/edf.h"
#include "formats/tau/trace/encode.h"
#include "io/file.h"

enum { THREADS_PER_CONTEXT = 65536 };

typedef struct {
    int64_t id;
    const char *text;
} definition;

typedef struct {
    const rf_context *context;
    rf_trace *trace;
    const char *directory;
    rf_tau_encoder *encoder;
    rf_buffer definitions; /* of the rank that was written last */
} writer;

static int compare_ids(const void *a, const void *b)
{
    return RF_COMPARE(((const definition *)a)->id, ((const definition *)b)->id);
}

/* Threads may have defined the same event. Returns the number of lines. */
static size_t print_definitions(rf_span packed, rf_buffer *out)
{
    definition *all = NULL;
    size_t capacity = 0;
    size_t count = 0;
    size_t printed = 0;

    for (; packed.length > 0; count++) {
        RF_RESERVE(all, capacity, count + 1);
        all[count].id = rf_unpack_integer(&packed);
        all[count].text = rf_unpack_text(&packed);
    }
    rf_sort(all, count, sizeof *all, compare_ids);
    for (size_t i = 0; i < count; i++) {
        if (i == 0 || all[i].id != all[i - 1].id) {
            rf_buffer_print(out, "%d %s\n", (int)all[i].id, all[i].text);
            printed++;
        }
    }
    free(all);
    return printed;
}

static bool write_edf(const writer *self, int32_t rank, rf_error *error)
{
    char *path = rf_text_format("%s/events.%d.edf", self->directory, rank);
    rf_buffer lines = {0};
    rf_buffer text = {0};
    size_t count = print_definitions(rf_buffer_span(&self->definitions), &lines);

    rf_edf_print_heading(count + RF_EDF_STANDARD_LINES, &text);
    rf_buffer_append_text(&text, RF_EDF_CONVERTED);
    rf_buffer_append(&text, lines.data, lines.length);
    for (size_t i = 0; i < RF_EDF_STANDARD_LINES; i++) {
        rf_edf_line line = rf_edf_standard_line(i);

        rf_buffer_print(&text, "%d %s %d \"%s\" %s\n", line.id, line.group.start, (int)line.tag,
                        line.name.start, line.kind.start);
    }
    bool ok = rf_file_save(path, text.data, text.length, error);

    rf_buffer_release(&lines);
    rf_buffer_release(&text);
    free(path);
    return ok;
}

static bool write_own_threads(writer *self, rf_partition threads, rf_error *error)
{
    const rf_trace *trace = self->trace;
    size_t end = RF_MIN(threads.end, trace->own_end);
    bool ok = true;

    self->definitions.length = 0;
    for (size_t i = RF_MAX(threads.first, trace->own_first); ok && i < end; i++) {
        const rf_trace_location *location = &trace->locations[i];
        rf_tau_thread_place thread = {i - threads.first, threads.end - threads.first};
        char *path = rf_text_format("%s/tautrace.%d.%d.%d.trc", self->directory, location->rank,
                                    location->thread / THREADS_PER_CONTEXT,
                                    location->thread % THREADS_PER_CONTEXT);

        ok = rf_tau_encode(self->encoder, i, thread, path, &self->definitions, error);
        free(path);
        rf_progress(self->context->log, (double)(i + 1 - trace->own_first),
                    (double)(trace->own_end - trace->own_first));
    }
    return ok;
}

/*
 * A rank's threads may belong to several processes, of which the first writes their .edf file.
 * `unfinished` is set to the rank for which this one has to hear from the others.
 */
static bool write_own_ranks(writer *self, const uint64_t *bounds, rf_alltoallv *alltoallv,
                            int32_t *unfinished, rf_error *error)
{
    const rf_trace *trace = self->trace;

    for (size_t next = trace->own_first; next < trace->own_end;) {
        rf_partition threads = rf_rank_range_around(trace, next);
        int32_t rank = trace->locations[next].rank;

        if (!write_own_threads(self, threads, error)) {
            return false;
        }
        if (threads.first < trace->own_first) {
            size_t owner = rf_partition_owner(bounds, rf_comm_size(alltoallv->comm), threads.first);

            rf_buffer_append(&alltoallv->to[owner], self->definitions.data,
                             self->definitions.length);
        } else if (threads.end > trace->own_end) {
            *unfinished = rank;
        } else if (!write_edf(self, rank, error)) {
            return false;
        }
        next = threads.end;
    }
    return true;
}

bool rf_tau_write_trace(const rf_context *context, rf_trace *trace, const char *directory,
                        rf_event_counts *event_counts, rf_error *error)
{
    writer self = {context, trace, directory, rf_tau_encoder_create(trace, event_counts)};
    uint64_t *bounds = rf_comm_offsets(context->comm, trace->own_end - trace->own_first);
    rf_alltoallv alltoallv = rf_alltoallv_create(context->comm);
    int32_t unfinished = -1;
    bool ok = write_own_ranks(&self, bounds, &alltoallv, &unfinished, error);
    rf_span arrived = rf_alltoallv_exchange(&alltoallv);

    if (ok && unfinished >= 0) {
        rf_buffer_append(&self.definitions, arrived.start, arrived.length);
        ok = write_edf(&self, unfinished, error);
    }
    rf_alltoallv_release(&alltoallv);
    free(bounds);
    rf_buffer_release(&self.definitions);
    rf_tau_encoder_destroy(self.encoder);
    return ok;
}
