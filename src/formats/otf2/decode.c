#include "formats/otf2/decode.h"

#include "base/memory.h"

#include <inttypes.h>

enum {
    PAGE_BYTES = 4096,
    PIECE_BYTES = 16 * PAGE_BYTES, /* stays in the cache between the read and the decoding */
    TIMESTAMP_BYTES = 9,
    LONG_PREFIX_BYTES = 10, /* a type, a mark and a length */

    /* The most that is ever looked at of a record; the rest is skipped unread. */
    LOOK_AHEAD = LONG_PREFIX_BYTES + RF_OTF2_MAX_FIELD_BYTES,

    /* Zeros after a piece, so that a prefix or a number can be loaded before it is checked. */
    PADDING = 32,
};

_Static_assert(PIECE_BYTES > PAGE_BYTES + LOOK_AHEAD, "each piece must bring progress");

typedef struct {
    const rf_file *file;
    rf_otf2_translator *translator;
    uint64_t offset; /* of the next record */

    uint64_t chunk_bytes;
    uint64_t chunk_end; /* beyond the end of the file, in the last chunk */
    bool is_big_endian;

    uint8_t *piece; /* a part of one chunk */
    uint64_t piece_start;
    uint64_t piece_end;

    rf_otf2_clock clock;
    uint64_t local_time;
    uint64_t time;

    bool is_done;
    rf_input_state state;
    rf_error *damage;
} decoder;

static void give_up(decoder *self, uint64_t offset, const char *cause)
{
    rf_error_set(self->damage, RF_FAILED, "byte %" PRIu64 ": %s; kept the events before that",
                 offset, cause);
    self->state = self->file->bytes > 0 ? RF_INPUT_CUT : RF_INPUT_EMPTY;
    self->is_done = true;
}

/* Whether the chunk and the file have that many bytes from the offset on. Gives up if not. */
static bool require(decoder *self, uint64_t bytes)
{
    if (bytes > self->chunk_end - self->offset) {
        give_up(self, self->offset, "a record runs past its chunk");
    } else if (self->offset + bytes > self->file->bytes) {
        give_up(self, self->file->bytes, "ends early");
    }
    return !self->is_done;
}

/* Makes the piece hold LOOK_AHEAD bytes from the offset on, or all that the chunk has left. */
static bool load_piece(decoder *self)
{
    uint64_t end = RF_MIN(self->chunk_end, self->file->bytes);

    if (RF_MIN(self->offset + LOOK_AHEAD, end) <= self->piece_end) {
        return true;
    }
    self->piece_start = self->offset / PAGE_BYTES * PAGE_BYTES;
    self->piece_end = RF_MIN(self->piece_start + PIECE_BYTES, end);
    size_t bytes = self->piece_end - self->piece_start;

    memset(self->piece + bytes, 0, PADDING);
    if (!rf_file_read(self->file, self->piece_start, self->piece, bytes, self->damage)) {
        self->state = RF_INPUT_UNREADABLE;
        self->is_done = true;
    }
    return !self->is_done;
}

static const uint8_t *next_bytes(const decoder *self)
{
    return self->piece + (self->offset - self->piece_start);
}

static void start_chunk(decoder *self)
{
    self->offset = self->chunk_end;
    self->chunk_end += self->chunk_bytes;
    if (!require(self, RF_OTF2_HEADER_BYTES) || !load_piece(self)) {
        return;
    }
    const uint8_t *header = next_bytes(self);

    self->is_big_endian = header[1] == RF_OTF2_BIG_ENDIAN;
    if (header[0] != RF_OTF2_CHUNK_HEADER ||
        (!self->is_big_endian && header[1] != RF_OTF2_LITTLE_ENDIAN)) {
        give_up(self, self->offset, "a chunk has no header");
    }
    self->offset += RF_OTF2_HEADER_BYTES;
}

/* Only zeros follow a chunk's last record. Anything else shows that a hole hides some records. */
static void end_chunk(decoder *self)
{
    uint64_t mark = self->offset;
    uint64_t end = RF_MIN(self->chunk_end, self->file->bytes);

    while (self->offset < end && load_piece(self) && next_bytes(self)[0] == RF_OTF2_END_OF_CHUNK) {
        self->offset++;
    }
    if (self->is_done) {
        return;
    }
    if (self->offset < end) {
        rf_error_set(self->damage, RF_FAILED,
                     "byte %" PRIu64 ": a record is blank; skipped the rest of its chunk", mark);
        self->state = RF_INPUT_CUT;
        if (end == self->file->bytes) {
            self->is_done = true;
            return;
        }
    }
    start_chunk(self);
}

/* A corrupt byte that reads as the end must not pass for a whole file. */
static void end_file(decoder *self)
{
    bool is_at_end = self->file->bytes - self->offset <= RF_OTF2_ENDING_BYTES;
    bool is_in_last_chunk = self->file->bytes <= self->chunk_end;

    if (!is_at_end && !(is_in_last_chunk && next_bytes(self)[1] == RF_OTF2_END_OF_BUFFER)) {
        give_up(self, self->offset, "an end mark comes before the end");
    }
    self->is_done = true;
}

static void set_time(decoder *self, uint64_t local_time)
{
    self->local_time = local_time;
    self->time = rf_otf2_global_time(&self->clock, local_time);
}

static void take_timestamp(decoder *self)
{
    if (require(self, TIMESTAMP_BYTES)) {
        set_time(self, rf_otf2_load(next_bytes(self) + 1, sizeof(uint64_t), self->is_big_endian));
        self->offset += TIMESTAMP_BYTES;
    }
}

/* libotf2 corrects the end of a flush too, and keeps to the clock offsets of that time. */
static void pass_flush(decoder *self, rf_otf2_fields *fields)
{
    rf_otf2_global_time(&self->clock, rf_otf2_take_fixed(fields, sizeof(uint64_t)));
    set_time(self, self->local_time);
}

/* These are one packed number, with no length before it. */
static bool is_bare(uint8_t type)
{
    switch (type) {
    case RF_OTF2_ENTER:
    case RF_OTF2_LEAVE:
    case RF_OTF2_ISEND_COMPLETE:
    case RF_OTF2_IRECV_REQUEST:
    case RF_OTF2_REQUEST_TEST:
    case RF_OTF2_REQUEST_CANCELLED:
    case RF_OTF2_OMP_FORK:
    case RF_OTF2_OMP_TASK_CREATE:
    case RF_OTF2_OMP_TASK_SWITCH:
    case RF_OTF2_OMP_TASK_COMPLETE:
        return true;
    default:
        return false;
    }
}

/* Goes by the length, so that it passes over the types and fields of later versions. */
static void take_record(decoder *self)
{
    const uint8_t *record = next_bytes(self);
    uint8_t type = record[0];
    size_t prefix = 2;
    uint64_t length = record[1];

    if (is_bare(type)) {
        prefix = 1;
        length = record[1] == RF_OTF2_ALL_ONES ? 1 : 1 + length;
    } else if (length == RF_OTF2_LONG_RECORD) {
        prefix = LONG_PREFIX_BYTES;
        length = rf_otf2_load(record + 2, sizeof(uint64_t), self->is_big_endian);
    }
    /* The cap keeps the sum from wrapping around. */
    if (!require(self, prefix + RF_MIN(length, OTF2_CHUNK_SIZE_MAX))) {
        return;
    }
    const uint8_t *start = record + prefix;
    rf_otf2_fields fields = {
        .at = start,
        .end = start + RF_MIN(length, RF_OTF2_MAX_FIELD_BYTES),
        .is_big_endian = self->is_big_endian,
    };

    if (!rf_otf2_translate(self->translator, type, &fields, self->time)) {
        give_up(self, self->offset, "a record is malformed");
    } else if (type == RF_OTF2_BUFFER_FLUSH) {
        pass_flush(self, &fields);
    }
    self->offset += prefix + length;
}

/*
 * A short cut for the bulk of a trace: enters and leaves with their timestamps. It stops at
 * anything else, and before the end of the piece.
 */
static void take_steps(decoder *self)
{
    enum { MAX_BYTES = TIMESTAMP_BYTES + 2 + sizeof(uint32_t) };
    rf_otf2_translator *translator = self->translator;
    const uint8_t *at = next_bytes(self);
    const uint8_t *end = self->piece + (self->piece_end - self->piece_start);
    bool is_big_endian = self->is_big_endian;

    while (end - at >= MAX_BYTES) {
        if (at[0] == RF_OTF2_TIMESTAMP) {
            set_time(self, rf_otf2_load(at + 1, sizeof(uint64_t), is_big_endian));
            at += TIMESTAMP_BYTES;
        }
        uint8_t type = at[0];
        unsigned size = at[1];

        if ((type != RF_OTF2_ENTER && type != RF_OTF2_LEAVE) || size > sizeof(uint32_t)) {
            break;
        }
        rf_otf2_translate_step(translator, type,
                               (uint32_t)rf_otf2_load(at + 2, size, is_big_endian), self->time);
        at += 2 + size;
    }
    self->offset = self->piece_start + (uint64_t)(at - self->piece);
}

static void take_next(decoder *self)
{
    switch (next_bytes(self)[0]) {
    case RF_OTF2_END_OF_CHUNK:
        end_chunk(self);
        break;
    case RF_OTF2_END_OF_FILE:
        end_file(self);
        break;
    case RF_OTF2_TIMESTAMP:
        take_timestamp(self);
        break;
    default:
        take_record(self);
    }
}

rf_input_state rf_otf2_decode(const rf_file *file, uint64_t chunk_bytes,
                              rf_otf2_translator *translator, rf_error *damage)
{
    decoder self = {
        .file = file,
        .translator = translator,
        .chunk_bytes = chunk_bytes,
        .piece = rf_allocate_pages(RF_MIN(file->bytes, PIECE_BYTES) + PADDING),
        .clock = rf_otf2_clock_of(translator->locals),
        .state = RF_INPUT_OK,
        .damage = damage,
    };

    set_time(&self, 0);
    start_chunk(&self);
    while (!self.is_done && translator->batch.ok && load_piece(&self)) {
        take_steps(&self);
        if (require(&self, 1) && load_piece(&self)) {
            take_next(&self);
        }
    }
    free(self.piece);
    return self.state;
}
