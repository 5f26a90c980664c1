/*
 * A gzip stream cannot be entered in the middle, so a process inflates it up to the end of its
 * share of the threads, and decodes only those. Tables grow as their items arrive, whatever count
 * the file claims.
 */
#include "formats/tau/ppk/ppk.h"

#include "base/memory.h"
#include "base/stop.h"
#include "formats/common/sources.h"
#include "formats/tau/common/tau_location.h"
#include "formats/tau/ppk/java_text.h"
#include "formats/tau/profile/columns.h"
#include "formats/tau/profile/rows.h"
#include "io/gz_reader.h"

#include <endian.h>
#include <inttypes.h>
#include <math.h>

enum { EVENT_MIN, EVENT_MAX, EVENT_MEAN, EVENT_SQUARES, EVENT_NUMBERS };

typedef struct {
    const char **items;
    size_t count;
    size_t capacity;
} name_list;

typedef struct {
    const rf_comm *comm;
    const rf_source *source;
    rf_profile *profile;
    rf_tau_rows *rows;
    rf_gz_reader input;
    const char *fault; /* the first; after it, everything reads as zero */
    uint64_t fault_offset;
    rf_buffer text;

    rf_metadata common;
    rf_buffer packed_metadata; /* each thread's, not yet decoded */
    rf_map metadata_by_location;
    rf_tau_columns columns;
    name_list groups;
    name_list events;
    uint32_t *timers; /* their ids among the rows */
    size_t timer_count;
    size_t timer_capacity;
    double *numbers; /* room for a row */
} reader;

static void require(reader *self, bool condition, const char *fault)
{
    if (!condition && !self->fault) {
        self->fault = fault;
        self->fault_offset = self->input.offset;
    }
}

static const char *take(reader *self, size_t bytes)
{
    const char *start = self->fault ? NULL : rf_gz_reader_take(&self->input, bytes);

    require(self, start, self->input.damage ? self->input.damage : "ends early");
    return start;
}

static int32_t take_integer(reader *self)
{
    const char *start = take(self, sizeof(uint32_t));
    uint32_t stored = 0;

    if (start) {
        memcpy(&stored, start, sizeof stored);
    }
    return (int32_t)be32toh(stored);
}

static size_t take_count(reader *self)
{
    int32_t count = take_integer(self);

    require(self, count >= 0, "a count is negative");
    return self->fault ? 0 : (size_t)count;
}

static size_t take_index(reader *self, size_t count)
{
    size_t index = take_count(self);

    require(self, index < count, "an index is beyond its table");
    return index;
}

static void take_reals(reader *self, double *values, size_t count)
{
    const char *start = take(self, count * sizeof *values);

    for (size_t i = 0; start && i < count; i++) {
        uint64_t bits;

        memcpy(&bits, start + i * sizeof bits, sizeof bits);
        bits = be64toh(bits);
        memcpy(&values[i], &bits, sizeof bits);
        if (isinf(values[i])) {
            values[i] = NAN;
        }
    }
}

/* These two results are valid until the next text is taken. */
static rf_span take_encoded_text(reader *self)
{
    const unsigned char *stored = (const unsigned char *)take(self, sizeof(uint16_t));
    size_t length = stored ? (size_t)stored[0] << 8 | stored[1] : 0;
    const char *start = take(self, length);

    return start ? (rf_span){start, length} : rf_span_of("");
}

static rf_span decode(reader *self, rf_span encoded)
{
    self->text.length = 0;
    rf_java_text_decode(encoded, &self->text);
    return rf_buffer_span(&self->text);
}

static const char *take_name(reader *self)
{
    return rf_strings_keep(&self->profile->strings, decode(self, take_encoded_text(self)));
}

static void take_names(reader *self, name_list *names)
{
    for (size_t left = take_count(self); left > 0 && !self->fault; left--) {
        RF_RESERVE(names->items, names->capacity, names->count + 1);
        names->items[names->count++] = take_name(self);
    }
}

static void take_metadata(reader *self, rf_metadata *metadata)
{
    for (size_t left = take_count(self); left > 0 && !self->fault; left--) {
        const char *key = take_name(self);

        rf_metadata_add(metadata, key, take_name(self));
    }
}

static rf_claim take_location(reader *self)
{
    int32_t node = take_integer(self);
    int32_t context = take_integer(self);
    int32_t thread = take_integer(self);
    rf_claim claim = {0};

    require(self, rf_tau_location(node, context, thread, &claim), "a thread's id is out of range");
    return claim;
}

static void skip(reader *self, size_t bytes)
{
    self->profile->unread |= bytes > 0 ? RF_UNREAD_TEXT : 0;
    for (; bytes > 0 && !self->fault; bytes -= RF_MIN(bytes, UINT16_MAX)) {
        take(self, RF_MIN(bytes, UINT16_MAX));
    }
}

/* Packs the length and bytes of each key and value. The threads' order is not known yet. */
static void set_metadata_aside(reader *self)
{
    rf_buffer *packed = &self->packed_metadata;
    size_t count = take_count(self);

    rf_pack_size(packed, count);
    for (size_t left = 2 * count; left > 0 && !self->fault; left--) {
        rf_span text = take_encoded_text(self);

        rf_buffer_append(packed, &(uint16_t){(uint16_t)text.length}, sizeof(uint16_t));
        rf_buffer_append(packed, text.start, text.length);
    }
    require(self, packed->length < RF_NONE, "has over 4 GB of metadata");
}

static const char *unpack_name(reader *self, rf_span *packed)
{
    uint16_t length;

    rf_unpack(packed, &length, sizeof length);
    rf_span text = {packed->start, length};

    *packed = rf_span_between(rf_span_end(text), rf_span_end(*packed));
    return rf_strings_keep(&self->profile->strings, decode(self, text));
}

static void take_all_metadata(reader *self)
{
    skip(self, take_count(self));
    take_metadata(self, &self->common);
    for (size_t left = take_count(self); left > 0 && !self->fault; left--) {
        rf_claim at = take_location(self);

        rf_map_put(&self->metadata_by_location, rf_location_key(at.rank, at.thread),
                   (uint32_t)self->packed_metadata.length);
        set_metadata_aside(self);
    }
}

static void take_header(reader *self)
{
    const char *magic = take(self, RF_PPK_MAGIC_BYTES);

    require(self, magic && memcmp(magic, RF_PPK_MAGIC, RF_PPK_MAGIC_BYTES) == 0,
            "does not start as a ppk file does");
    int32_t version = take_integer(self);

    require(self, take_integer(self) <= RF_PPK_VERSION, "needs a reader for ppk above version 2");
    size_t bytes = take_count(self);

    if (version >= RF_PPK_VERSION) {
        take_all_metadata(self);
    } else {
        skip(self, bytes);
    }
}

static void take_timer(reader *self, rf_buffer *groups)
{
    rf_span name = decode(self, take_encoded_text(self));

    groups->length = 0;
    for (size_t left = take_count(self); left > 0 && !self->fault; left--) {
        size_t group = take_index(self, self->groups.count);

        if (!self->fault) {
            rf_buffer_append_text(groups, self->groups.items[group]);
            rf_buffer_append_text(groups, "|");
        }
    }
    RF_RESERVE(self->timers, self->timer_capacity, self->timer_count + 1);
    self->timers[self->timer_count++] =
        rf_tau_rows_define(self->rows, name, rf_buffer_span(groups));
}

static void take_definitions(reader *self)
{
    name_list metrics = {0};
    rf_buffer groups = {0};

    take_names(self, &metrics);
    if (!self->fault) {
        require(self,
                rf_tau_columns_define(&self->columns, self->profile, metrics.items, metrics.count),
                "names a metric twice");
    }
    require(self, metrics.count > 0, "has no metric");
    self->numbers = rf_allocate_zeroed(RF_TAU_ROW_WIDTH(metrics.count), sizeof *self->numbers);
    take_names(self, &self->groups);
    for (size_t left = take_count(self); left > 0 && !self->fault; left--) {
        take_timer(self, &groups);
    }
    take_names(self, &self->events);
    rf_buffer_release(&groups);
    free(metrics.items);
}

/* `location` is NULL for the thread of another process. */
static void take_values(reader *self, rf_location *location)
{
    for (size_t left = take_count(self); left > 0 && !self->fault; left--) {
        size_t timer = take_index(self, self->timer_count);

        if (!location) {
            take(self, RF_TAU_ROW_WIDTH(self->columns.count) * sizeof(double));
            continue;
        }
        take_reals(self, self->numbers, RF_TAU_ROW_WIDTH(self->columns.count));
        if (!self->fault) {
            rf_tau_columns_store(&self->columns, self->numbers,
                                 rf_tau_rows_cells(self->rows, self->timers[timer]));
        }
    }
    for (size_t left = take_count(self); left > 0 && !self->fault; left--) {
        size_t event = take_index(self, self->events.count);
        int32_t count = take_integer(self);
        double numbers[EVENT_NUMBERS] = {0};

        take_reals(self, numbers, EVENT_NUMBERS);
        if (location && !self->fault && count > 0) {
            rf_location_add_counter(location,
                                    rf_tau_counter(self->events.items[event], count,
                                                   numbers[EVENT_MIN], numbers[EVENT_MAX],
                                                   numbers[EVENT_MEAN], numbers[EVENT_SQUARES]));
        }
    }
}

static void take_own_thread(reader *self, rf_claim at)
{
    rf_location *location =
        rf_profile_add_location(self->profile, at.rank, at.thread, self->source->path,
                                self->columns.ids, self->columns.count);
    uint32_t offset = rf_map_get(&self->metadata_by_location, rf_location_key(at.rank, at.thread));

    if (offset != RF_NONE) {
        rf_span packed = {self->packed_metadata.data + offset,
                          self->packed_metadata.length - offset};

        for (size_t left = rf_unpack_size(&packed); left > 0; left--) {
            const char *key = unpack_name(self, &packed);

            rf_metadata_add(&location->metadata, key, unpack_name(self, &packed));
        }
    }
    rf_metadata_inherit(&location->metadata, &self->common);
    rf_tau_rows_begin(self->rows, self->columns.count);
    take_values(self, location);
    location->facts.complete = !self->fault;
    rf_tau_rows_finish(self->rows, location);
}

static void report(const reader *self, size_t whole_threads, size_t thread_count)
{
    rf_inputs *inputs = &self->profile->inputs;
    rf_error damage;

    if (self->source->bytes == 0) {
        rf_source_report(self->source, RF_INPUT_EMPTY, "pack the profile again", inputs);
    } else if (!self->fault) {
        rf_source_report(self->source, RF_INPUT_OK, NULL, inputs);
    } else if (thread_count == 0) {
        rf_error_set(&damage, RF_FAILED, "inflated byte %" PRIu64 ": %s", self->fault_offset,
                     self->fault);
        rf_source_report(self->source, RF_INPUT_UNREADABLE, damage.message, inputs);
    } else {
        rf_error_set(&damage, RF_FAILED, "inflated byte %" PRIu64 ": %s; read %zu of %zu threads",
                     self->fault_offset, self->fault, whole_threads, thread_count);
        rf_source_report(self->source, RF_INPUT_CUT, damage.message, inputs);
    }
}

static bool take_threads(reader *self, rf_log *log, rf_error *error)
{
    size_t count = take_count(self);
    rf_partition share = rf_partition_evenly(self->comm, count);
    size_t done = 0;

    for (; done < share.end && !self->fault; done += !self->fault) {
        rf_claim at = take_location(self);

        if (!rf_stop_may_continue(error)) {
            return false;
        }
        if (!self->fault && done >= share.first) {
            take_own_thread(self, at);
        } else {
            take_values(self, NULL);
        }
        rf_progress(log, (double)done, (double)share.end);
    }
    /* The last process sees any later damage, and the worst report of a file counts. */
    if (!self->fault && done == count) {
        rf_gz_reader_drain(&self->input);
        require(self, !self->input.damage, self->input.damage);
    }
    report(self, done, count);
    return true;
}

static void release_reader(reader *self)
{
    rf_tau_rows_destroy(self->rows);
    rf_gz_reader_close(&self->input);
    rf_buffer_release(&self->text);
    rf_metadata_release(&self->common);
    rf_buffer_release(&self->packed_metadata);
    rf_map_release(&self->metadata_by_location);
    rf_tau_columns_release(&self->columns);
    free(self->groups.items);
    free(self->events.items);
    free(self->timers);
    free(self->numbers);
}

bool rf_ppk_read(const rf_context *context, rf_sources sources, rf_profile *profile,
                 rf_error *error)
{
    bool ok = true;

    for (size_t i = 0; ok && i < sources.count; i++) {
        reader self = {context->comm, &sources.items[i], profile, rf_tau_rows_create(profile)};
        rf_error damage;

        if (rf_gz_reader_open(&self.input, self.source->path, &damage)) {
            take_header(&self);
            take_definitions(&self);
            ok = take_threads(&self, context->log, error);
        } else {
            rf_source_report(self.source, RF_INPUT_UNREADABLE, damage.message, &profile->inputs);
        }
        release_reader(&self);
    }
    return ok;
}
