/* Encodes fields in the wire format of protocol buffers. */
#ifndef RF_BASE_PROTOBUF_H
#define RF_BASE_PROTOBUF_H

#include "base/buffer.h"

/*
 * Appends a varint without a field number, as inside a packed field. Cast a negative number to
 * uint64_t.
 */
void rf_protobuf_varint(rf_buffer *out, uint64_t value);

void rf_protobuf_integer(rf_buffer *out, uint32_t field, uint64_t value);

/* Appends a field that holds a string, or a message that is encoded already. */
void rf_protobuf_bytes(rf_buffer *out, uint32_t field, rf_span bytes);

/* What is appended between these two becomes a nested message, or a packed field. */
size_t rf_protobuf_begin(rf_buffer *out, uint32_t field);
void rf_protobuf_end(rf_buffer *out, size_t begun);

enum { RF_PROTOBUF_VARINT = 0, RF_PROTOBUF_FIXED64 = 1, RF_PROTOBUF_DELIMITED = 2 };

/*
 * The encoder itself, for a writer of millions of small messages that has made room already. Each
 * function returns where its bytes end.
 */

static inline uint8_t *rf_protobuf_put_varint(uint8_t *at, uint64_t value)
{
    for (; value >= 0x80; value >>= 7) {
        *at++ = (uint8_t)(value | 0x80);
    }
    *at++ = (uint8_t)value;
    return at;
}

static inline uint8_t *rf_protobuf_put_integer(uint8_t *at, unsigned field, uint64_t value)
{
    return rf_protobuf_put_varint(rf_protobuf_put_varint(at, field << 3 | RF_PROTOBUF_VARINT),
                                  value);
}

static inline uint8_t *rf_protobuf_put_fixed64(uint8_t *at, unsigned field, uint64_t bits)
{
    at = rf_protobuf_put_varint(at, field << 3 | RF_PROTOBUF_FIXED64);
    for (unsigned shift = 0; shift < 64; shift += 8) {
        *at++ = (uint8_t)(bits >> shift);
    }
    return at;
}

static inline uint8_t *rf_protobuf_put_bytes(uint8_t *at, unsigned field, rf_span bytes)
{
    at = rf_protobuf_put_varint(rf_protobuf_put_varint(at, field << 3 | RF_PROTOBUF_DELIMITED),
                                bytes.length);
    memcpy(at, bytes.start, bytes.length);
    return at + bytes.length;
}

/* Leaves one byte for the length, which rf_protobuf_put_end() fills in. */
static inline uint8_t *rf_protobuf_put_begin(uint8_t *at, unsigned field)
{
    return rf_protobuf_put_varint(at, field << 3 | RF_PROTOBUF_DELIMITED) + 1;
}

/* `start` is what rf_protobuf_put_begin() returned. */
static inline uint8_t *rf_protobuf_put_end(uint8_t *start, uint8_t *end)
{
    size_t length = (size_t)(end - start);
    size_t shift = 0;

    for (size_t rest = length; rest >= 0x80; rest >>= 7) {
        shift++;
    }
    if (shift > 0) {
        memmove(start + shift, start, length);
    }
    rf_protobuf_put_varint(start - 1, length);
    return end + shift;
}

#endif
