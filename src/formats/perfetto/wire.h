/*
 * The numbers of Perfetto's protobuf fields, and how to write them. Unlike base/protobuf.h, this
 * is inline and checks no room, since a trace has millions of packets of some 20 bytes.
 */
#ifndef RF_FORMATS_PERFETTO_WIRE_H
#define RF_FORMATS_PERFETTO_WIRE_H

#include "base/text.h"

#include <stdint.h>

/* clang-format off */
enum { TRACE_PACKET = 1 };
enum {
    PACKET_TIME = 8, PACKET_SEQUENCE = 10, PACKET_EVENT = 11, PACKET_INTERNED = 12,
    PACKET_FLAGS = 13, PACKET_COMPRESSED = 50, PACKET_DEFAULTS = 59, PACKET_TRACK = 60,
};
enum { CLEARS_STATE = 1, NEEDS_STATE = 2 };
enum { DEFAULTS_OF_EVENTS = 11 };
enum {
    TRACK_UUID = 1, TRACK_NAME = 2, TRACK_PROCESS = 3, TRACK_THREAD = 4, TRACK_PARENT = 5,
    TRACK_COUNTER = 8,
};
enum { PROCESS_ID = 1, THREAD_ID = 2, THREAD_NAME = 5, PROCESS_NAME = 6 };
enum { COUNTER_UNIT = 6 };
enum {
    EVENT_CATEGORY = 3, EVENT_ANNOTATION = 4, EVENT_TYPE = 9, EVENT_NAME = 10, EVENT_TRACK = 11,
    EVENT_INTEGER = 30, EVENT_REAL = 44, EVENT_FLOW = 47,
};
enum { TYPE_BEGIN = 1, TYPE_END = 2, TYPE_INSTANT = 3, TYPE_COUNTER = 4 };
enum { INTERNED_CATEGORY = 1, INTERNED_EVENT_NAME = 2, INTERNED_ANNOTATION_NAME = 3 };
enum { ENTRY_ID = 1, ENTRY_TEXT = 2 };
enum { ANNOTATION_NAME = 1, ANNOTATION_UNSIGNED = 3, ANNOTATION_SIGNED = 4 };
enum { WIRE_VARINT = 0, WIRE_EIGHT_BYTES = 1, WIRE_LENGTH = 2 };
/* clang-format on */

/* Each returns where its bytes end. */

static inline uint8_t *put_varint(uint8_t *at, uint64_t value)
{
    for (; value >= 0x80; value >>= 7) {
        *at++ = (uint8_t)(value | 0x80);
    }
    *at++ = (uint8_t)value;
    return at;
}

static inline uint8_t *put_number(uint8_t *at, unsigned field, uint64_t value)
{
    return put_varint(put_varint(at, field << 3 | WIRE_VARINT), value);
}

static inline uint8_t *put_eight_bytes(uint8_t *at, unsigned field, uint64_t bits)
{
    at = put_varint(at, field << 3 | WIRE_EIGHT_BYTES);
    for (unsigned shift = 0; shift < 64; shift += 8) {
        *at++ = (uint8_t)(bits >> shift);
    }
    return at;
}

static inline uint8_t *put_bytes(uint8_t *at, unsigned field, rf_span bytes)
{
    at = put_varint(put_varint(at, field << 3 | WIRE_LENGTH), bytes.length);
    memcpy(at, bytes.start, bytes.length);
    return at + bytes.length;
}

/* Leaves one byte for the length, which close_message() fills in. */
static inline uint8_t *open_message(uint8_t *at, unsigned field)
{
    return put_varint(at, field << 3 | WIRE_LENGTH) + 1;
}

/* `start` is what open_message() returned. */
static inline uint8_t *close_message(uint8_t *start, uint8_t *end)
{
    size_t length = (size_t)(end - start);
    size_t shift = 0;

    for (size_t rest = length; rest >= 0x80; rest >>= 7) {
        shift++;
    }
    if (shift > 0) {
        memmove(start + shift, start, length);
    }
    put_varint(start - 1, length);
    return end + shift;
}

#endif
