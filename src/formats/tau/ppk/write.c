#include "formats/tau/ppk/ppk.h"

#include "base/memory.h"
#include "comm/shared_file.h"
#include "formats/common/output_limits.h"
#include "formats/tau/ppk/java_text.h"
#include "formats/tau/profile/export.h"

#include <endian.h>
#include <math.h>

enum { OLDEST_READER = 1 };

typedef struct {
    rf_tau_export export;
    rf_tau_thread thread;
    size_t thread_count; /* of the whole run */
    rf_shared_file *file;
    rf_buffer piece;
    const char *too_long; /* the first text that did not fit */
} writer;

static void put_integer(writer *self, size_t value)
{
    uint32_t stored = htobe32((uint32_t)value);

    rf_buffer_append(&self->piece, &stored, sizeof stored);
}

static void put_reals(writer *self, const double *values, size_t count)
{
    char *room = rf_buffer_extend(&self->piece, count * sizeof *values);

    for (size_t i = 0; i < count; i++) {
        uint64_t bits;

        memcpy(&bits, &values[i], sizeof bits);
        bits = htobe64(bits);
        memcpy(room + i * sizeof bits, &bits, sizeof bits);
    }
}

static void put_text(writer *self, const char *text)
{
    size_t start = self->piece.length;

    rf_buffer_extend(&self->piece, sizeof(uint16_t));
    rf_java_text_encode(text, &self->piece);
    size_t length = self->piece.length - start - sizeof(uint16_t);
    uint16_t stored = htobe16((uint16_t)length);

    memcpy(self->piece.data + start, &stored, sizeof stored);
    if (length > UINT16_MAX && !self->too_long) {
        self->too_long = text;
    }
}

static void put_metadata(writer *self, const rf_metadata *metadata)
{
    put_integer(self, metadata->count);
    for (size_t i = 0; i < metadata->count; i++) {
        put_text(self, metadata->items[i].key);
        put_text(self, metadata->items[i].value);
    }
}

static void put_thread_ids(writer *self)
{
    put_integer(self, (size_t)self->thread.node);
    put_integer(self, (size_t)self->thread.context);
    put_integer(self, (size_t)self->thread.thread);
}

static void put_start_of_header(writer *self)
{
    put_integer(self, 0); /* reserved bytes */
    put_metadata(self, &self->export.common);
    put_integer(self, self->thread_count);
}

static void put_thread_metadata(writer *self, const rf_location *location)
{
    rf_tau_thread_describe(&self->thread, &self->export, location);
    put_thread_ids(self);
    put_metadata(self, &self->thread.metadata);
}

/* Collective. */
static uint64_t measure_header(const rf_comm *comm, writer *self)
{
    const rf_profile *profile = self->export.profile;

    if (rf_comm_is_root(comm)) {
        put_start_of_header(self);
    }
    for (size_t i = 0; i < profile->location_count; i++) {
        put_thread_metadata(self, &profile->locations[i]);
    }
    uint64_t bytes = self->piece.length;

    self->piece.length = 0;
    rf_comm_sum(comm, &bytes, 1);
    return bytes;
}

static void add_header(writer *self, uint64_t bytes)
{
    const rf_profile *profile = self->export.profile;

    rf_buffer_append(&self->piece, RF_PPK_MAGIC, RF_PPK_MAGIC_BYTES);
    put_integer(self, RF_PPK_VERSION);
    put_integer(self, OLDEST_READER);
    put_integer(self, bytes);
    put_start_of_header(self);
    rf_shared_file_add_shared(self->file, &self->piece);
    for (size_t i = 0; i < profile->location_count; i++) {
        put_thread_metadata(self, &profile->locations[i]);
        rf_shared_file_add(self->file, &self->piece);
    }
}

/* Adds the timer's groups to `groups`, and their numbers to `ids`. Returns how many it has. */
static size_t number_groups(rf_tau_timer timer, rf_strings *groups, rf_buffer *ids)
{
    rf_span rest = rf_span_of(timer.groups);
    size_t count = 0;

    for (rf_span group; rf_span_next_field(&rest, "|", &group);) {
        if (group.length > 0) {
            rf_pack_size(ids, rf_strings_add(groups, group));
            count++;
        }
    }
    return count;
}

static void put_groups_and_timers(writer *self, rf_strings *groups)
{
    const rf_tau_export *export = &self->export;
    size_t *counts = rf_allocate_zeroed(export->timer_count, sizeof *counts);
    rf_buffer ids = {0};

    for (size_t i = 0; i < export->timer_count; i++) {
        counts[i] = number_groups(export->timers[i], groups, &ids);
    }
    put_integer(self, groups->count);
    for (size_t i = 0; i < groups->count; i++) {
        put_text(self, groups->items[i].start);
    }
    rf_span rest = rf_buffer_span(&ids);

    put_integer(self, export->timer_count);
    for (size_t i = 0; i < export->timer_count; i++) {
        put_text(self, export->timers[i].name);
        put_integer(self, counts[i]);
        for (size_t group = 0; group < counts[i]; group++) {
            put_integer(self, rf_unpack_size(&rest));
        }
    }
    rf_buffer_release(&ids);
    free(counts);
}

static void add_definitions(writer *self, rf_strings *groups)
{
    const rf_tau_export *export = &self->export;

    put_integer(self, export->profile->metrics.count);
    for (size_t i = 0; i < export->profile->metrics.count; i++) {
        put_text(self, export->metrics[i]);
    }
    put_groups_and_timers(self, groups);
    put_integer(self, export->events.count);
    for (size_t i = 0; i < export->events.count; i++) {
        put_text(self, export->events.items[i].name);
    }
    put_integer(self, self->thread_count);
    rf_shared_file_add_shared(self->file, &self->piece);
}

static void add_thread(writer *self, const rf_location *location)
{
    const rf_tau_thread *thread = &self->thread;

    rf_tau_thread_fill(&self->thread, &self->export, location);
    put_thread_ids(self);
    put_integer(self, thread->rows.count);
    for (size_t entry = 0; entry < thread->rows.count; entry++) {
        put_integer(self, thread->rows.index[entry]);
        put_reals(self, rf_values_cells(&thread->rows, entry), rf_values_width(&thread->rows));
    }
    put_integer(self, thread->event_count);
    for (size_t i = 0; i < thread->event_count; i++) {
        const rf_tau_event *event = &thread->events[i];
        double numbers[] = {event->min, event->max, event->mean, event->sum_of_squares};

        put_integer(self, event->id);
        put_integer(self, (size_t)fmin(fmax(event->count, 0), INT32_MAX));
        put_reals(self, numbers, RF_COUNT_OF(numbers));
    }
    rf_shared_file_add(self->file, &self->piece);
}

/* Collective. */
static void warn_about_counts(const rf_context *context, const rf_profile *profile)
{
    bool exceeds = false;

    for (size_t i = 0; i < profile->location_count; i++) {
        for (size_t counter = 0; counter < profile->locations[i].counter_count; counter++) {
            exceeds |= profile->locations[i].counters[counter].count > INT32_MAX;
        }
    }
    if (rf_comm_any(context->comm, exceeds)) {
        rf_warn(context->log, "ppk cannot count over 2,147,483,647 readings of a user event, so "
                              "some counts are cut to that; tau-xml keeps them");
    }
}

static bool check_limits(const writer *self, const char *path, uint64_t header_bytes,
                         rf_error *error)
{
    if (self->too_long) {
        return rf_fail(error,
                       "%s: ppk cannot hold a call path or text of over 65,535 bytes, as is "
                       "'%.40s...'; write tau-xml or cubex instead",
                       path, self->too_long);
    }
    return header_bytes <= INT32_MAX ||
           rf_fail(error, "%s: ppk cannot hold over 2 GB of metadata; write tau-xml instead", path);
}

bool rf_ppk_write(const rf_context *context, const rf_summary *summary, const char *path,
                  rf_error *error)
{
    const rf_profile *profile = &summary->profile;
    writer self = {.thread_count = summary->location_table.count};
    rf_strings groups = {0};

    if (!rf_output_limits_check_paths(context->comm, summary, "ppk", false, error)) {
        return false;
    }
    rf_tau_export_begin(&self.export, context->comm, profile);
    warn_about_counts(context, profile);
    uint64_t header_bytes = measure_header(context->comm, &self);

    self.file = rf_shared_file_create(context->comm, path, RF_SHARED_FILE_GZIP_NUMBERS);
    add_header(&self, header_bytes);
    rf_shared_file_end_section(self.file);
    add_definitions(&self, &groups);
    for (size_t i = 0; i < profile->location_count; i++) {
        add_thread(&self, &profile->locations[i]);
        rf_progress(context->log, (double)(i + 1), (double)profile->location_count);
    }
    bool ok =
        rf_shared_file_finish(self.file, error) && check_limits(&self, path, header_bytes, error);

    rf_strings_release(&groups);
    rf_buffer_release(&self.piece);
    rf_tau_thread_release(&self.thread);
    rf_tau_export_release(&self.export);
    return ok;
}
